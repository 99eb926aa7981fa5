//! The small functions that a file gains where its code cannot take version 6's form directly.
//!
//! In their text, `«…»` is for TypeScript only, `[[Name]]` is another adapter, and `[[module name]]` an import.
//! They use no `?.` or `??`, which the compilers of many projects on version 5 cannot parse.

use recoat_sdk::prelude::*;

use crate::draft::{Edit, imported, step};
use crate::plan::Plan;

#[derive(Clone, Copy, PartialEq)]
pub enum Adapter {
    History,
    Props,
    PropsType,
    Route,
    RouteType,
    With,
    Redirect,
    Router,
    Path,
    Ordered,
    Location,
    Navigate,
    Target,
    Generate,
    Once,
}

const ALL: [(Adapter, &str, &str); 15] = [
    (
        Adapter::History,
        "useLegacyHistory",
        "/** The navigation methods of React Router 5's `history`. */
function [[useLegacyHistory]]() {
  const current = {
    navigate: [[router useNavigate]](),
    location: [[useLegacyLocation]](),
    action: [[router useNavigationType]](),
  };
  const latest = [[react useRef]](current);
  latest.current = current;
  // Version 6 ignores navigation until this component has mounted.
  const waiting = [[react useRef]]«<(() => void)[] | null>»([]);
  [[react useEffect]](() => {
    const early = waiting.current || [];
    waiting.current = null;
    early.forEach((run) => run());
  }, []);
  return [[react useMemo]](() => {
    const go = (to«: any», options = {}) => {
      if (waiting.current) waiting.current.push(() => go(to, options));
      else latest.current.navigate(to, options);
    };
    const visit = (to«: any», given«: unknown», replace«: boolean») => {
      const { state = given } = to;
      const target = [[resolveLegacyTarget]](to, latest.current.location);
      latest.current.location = { ...latest.current.location, ...target, state };
      go(target, { state, replace });
    };
    return {
      get location() {
        return latest.current.location;
      },
      get action() {
        return latest.current.action;
      },
      push: (to«: any», state«?: unknown») => visit(to, state, false),
      replace: (to«: any», state«?: unknown») => visit(to, state, true),
      go: (delta«: number») => go(delta),
      goBack: () => go(-1),
      goForward: () => go(1),
    };
  }, []);
}",
    ),
    (
        Adapter::Props,
        "useLegacyRouteProps",
        "/** The props that React Router 5 gave a route's component. */
function [[useLegacyRouteProps]]() {
  const history = [[useLegacyHistory]]();
  const params = [[router useParams]]();
  const url = decodeURI([[router useResolvedPath]]('./.').pathname);
  const isExact = decodeURI([[router useResolvedPath]]('.').pathname) === history.location.pathname;
  return { history, location: history.location, match: { params, url, path: url, isExact } };
}",
    ),
    (
        Adapter::PropsType,
        "LegacyRouteProps",
        "interface [[LegacyRouteProps]]<Params = {}> {
  history: Record<'push' | 'replace', (to: any, state?: unknown) => void> &
    Record<'goBack' | 'goForward', () => void> & { go(delta: number): void; location: any; action: string };
  location: ReturnType<typeof [[router useLocation]]>;
  match: { params: Params; url: string; path: string; isExact: boolean };
}",
    ),
    (
        Adapter::Route,
        "LegacyRoute",
        "/** Renders a route's content with the props of React Router 5. */
function [[LegacyRoute]]({ component, render, children }«: [[LegacyRouteContent]]») {
  const props = [[useLegacyRouteProps]]();
  if (children) return <>{children}</>;
  return component ? [[react createElement]](component, props) : <>{render && render(props)}</>;
}",
    ),
    (
        Adapter::RouteType,
        "LegacyRouteContent",
        "interface [[LegacyRouteContent]] {
  path?: string | string[];
  exact?: boolean;
  component?: [[type ComponentType]]<any>;
  render?: (props: any) => [[type ReactNode]];
  children?: [[type ReactNode]];
}",
    ),
    (
        Adapter::With,
        "withRouteProps",
        "/** Stands in for `withRouter`, around a component that cannot call hooks. */
function [[withRouteProps]]«<Props extends object>»(Component«: [[type ComponentType]]<Props>») {
  return function WithRouteProps(props«: Omit<Props, 'history' | 'location' | 'match'>») {
    return [[react createElement]](Component, { ...props, ...[[useLegacyRouteProps]]() }« as unknown as Props»);
  };
}",
    ),
    (
        Adapter::Redirect,
        "NavigateWithParams",
        "/** Navigates to a pattern, filled in with the current route's parameters. */
function [[NavigateWithParams]]({ to, ...rest }«: { to: any; replace?: boolean; state?: unknown }») {
  const params = [[router useParams]]();
  const fill = (path«: string») => [[generateLegacyPath]](path, params);
  return <[[router Navigate]] to={to.pathname ? { ...to, pathname: fill(to.pathname) } : fill(to)} {...rest} />;
}",
    ),
    (
        Adapter::Router,
        "HistoryRouter",
        "/** A router that follows a `history` object, of version 4 or 5. */
function [[HistoryRouter]]({ history, children }«: { history: any; children?: [[type ReactNode]] }») {
  const [location, setLocation] = [[react useState]](history.location);
  [[react useLayoutEffect]](() => {
    // A child may have navigated while it mounted.
    setLocation(history.location);
    return history.listen(() => setLocation(history.location));
  }, [history]);
  return (
    <[[router Router]] location={location} navigationType={history.action} navigator={history}>
      {children}
    </[[router Router]]>
  );
}",
    ),
    (
        Adapter::Path,
        "routePath",
        "/** A path relative to the parent route, which matches longer URLs too unless it is exact. */
function [[routePath]](path = '', exact = false, parent = '') {
  const own = path.startsWith(parent) ? path.slice(parent.length) : path;
  return (exact && path) || own.endsWith('*') ? own : `${own}/*`;
}",
    ),
    (
        Adapter::Ordered,
        "OrderedRoutes",
        "/** Renders the first route that matches. A leading slash makes a path absolute, and a `handle` narrows it. */
function [[OrderedRoutes]]({ children }«: { children?: [[type ReactNode]] }») {
  const { pathname } = [[router useLocation]]();
  const inherited = [[router useParams]]();
  const parent = decodeURI([[router useResolvedPath]]('./.').pathname).replace(/\\/$/, '');
  for (const route of [[router createRoutesFromChildren]](children)) {
    const { path = '' } = route;
    const base = path.startsWith('/') ? '' : parent;
    const [match] = [[router matchRoutes]]([{ ...route, path: `${base}/${path}` }], pathname) || [];
    const found = match && (route.handle || /^/).exec(match.pathname.slice(base.length));
    if (!match || !found) continue;
    const params = { ...inherited, ...match.params, ...found.groups };
    const pathnameBase = found.groups ? match.pathname : match.pathnameBase;
    return [[router renderMatches]]([{ ...match, params, pathnameBase }]);
  }
  return null;
}",
    ),
    (
        Adapter::Location,
        "useLegacyLocation",
        "/** The location as React Router 5 gave it: the path is decoded, and a missing state is `undefined`. */
function [[useLegacyLocation]]() {
  const location = [[router useLocation]]();
  return [[react useMemo]](() => {
    const state = location.state === null ? undefined : location.state;
    return { ...location, pathname: decodeURI(location.pathname), state };
  }, [location]);
}",
    ),
    (
        Adapter::Navigate,
        "useStableNavigate",
        "/** A `navigate` that does not change with the location, so that effects which depend on it do not run again. */
function [[useStableNavigate]]() {
  const navigate = [[router useNavigate]]();
  const latest = [[react useRef]](navigate);
  latest.current = navigate;
  return [[react useCallback]]((to«: any», options«?: object») => latest.current(to, options), []);
}",
    ),
    (
        Adapter::Target,
        "resolveLegacyTarget",
        "/** Resolves a target against the URL, as React Router 5 did. Version 6 resolves it against the route. */
function [[resolveLegacyTarget]](to«: any», { pathname }«: { pathname: string }») {
  const path = typeof to === 'string' ? to || '/' : [[router createPath]]({ ...to, pathname: to.pathname || '' });
  const from = /^([?#]|$)/.test(path) ? pathname : pathname.replace(/[^/]*$/, '');
  return [[router resolvePath]](path.replace(/^([^?#]*\\/)?\\.\\.?(?=[?#]|$)/, '$&/'), from);
}",
    ),
    (
        Adapter::Generate,
        "generateLegacyPath",
        "/** Fills in a pattern as React Router 5 did. Version 6's `generatePath` does not encode the parameters. */
function [[generateLegacyPath]](pattern = '/', params«: any» = {}) {
  return pattern.replace(/(\\/?)(?::(\\w+)(?:\\(.*?\\))?([?*+]?)|\\*)/g, (_, slash, name, modifier) => {
    const value = params[name || (params[0] === undefined || params[0] === null ? '*' : 0)];
    const values = value === undefined || value === null ? [] : [value].flat();
    if (values.length === 0 && modifier !== '?' && modifier !== '*') {
      throw new TypeError(`${pattern} needs a value for ${name || '*'}`);
    }
    const reserved = name ? /[/?#]/g : /[?#]/g;
    return values.map((one) => slash + encodeURI(one).replace(reserved, encodeURIComponent)).join('');
  });
}",
    ),
    (
        Adapter::Once,
        "NavigateOnce",
        "/** Keeps its first `state`, since a `Navigate` that stays mounted navigates again for each new object. */
function [[NavigateOnce]]({ state, ...rest }«: { to: any; replace?: boolean; state?: unknown }») {
  const [first] = [[react useState]](state);
  return <[[router Navigate]] state={first} {...rest} />;
}",
    ),
];

/// Whether a node is in an adapter that a migration wrote.
pub fn is_in_adapter(node: Node) -> bool {
    let name = node.enclosing("function_declaration").and_then(|function| function.field("name"));
    name.is_some_and(|name| ALL.iter().any(|(_, own, _)| name.text().starts_with(own)))
}

impl Plan {
    /// A name that the file has nowhere.
    pub fn free_name(&self, name: &str) -> String {
        let is_free = |name: &String| {
            self.work.appended.iter().all(|it| it.0 != *name)
                && !(self.file.text().contains(name.as_str())
                    && self.file.root().subtree().any(|it| it.text() == name))
        };
        std::iter::once(name.to_owned())
            .chain((2..).map(|it| format!("{name}{it}")))
            .find(is_free)
            .unwrap_or_default()
    }

    /// The adapter's name in this file, which gains it.
    pub fn adapter(&mut self, adapter: Adapter) -> String {
        self.adapter_for(adapter, self.site())
    }

    fn adapter_for(&mut self, adapter: Adapter, site: usize) -> String {
        let (_, name, text) = ALL[adapter as usize];
        // An earlier migration left it here.
        if text.lines().next().is_some_and(|it| it.starts_with("/**") && self.file.text().contains(it)) {
            return name.to_owned();
        }
        if self.work.adapters.iter().all(|it| it.0 != adapter) {
            self.work.adapters.push((adapter, site));
        }
        self.free_name(name)
    }

    fn source(&mut self, adapter: Adapter, site: usize) -> String {
        let parts = ALL[adapter as usize].2.split(['«', '»']).step_by(if self.is_typed() { 1 } else { 2 });
        let text = parts.collect::<String>().replace(";\n", &format!("{}\n", self.semicolon()));
        let (comment, code) = text.split_once('\n').unwrap_or_default();
        let code = code.replace('\'', &self.quoted("")[..1]).replace("  ", step(self.file));
        let text = format!("{comment}\n{code}");
        let piece = |(index, piece): (usize, &str)| match piece.split_once(' ') {
            _ if index % 2 == 0 => piece.to_owned(),
            Some((module, name)) => imported(module, name),
            None => {
                ALL.iter().find(|it| it.1 == piece).map(|it| self.adapter_for(it.0, site)).unwrap_or_default()
            }
        };
        text.split("[[").flat_map(|it| it.splitn(2, "]]")).enumerate().map(piece).collect()
    }

    /// They are all function declarations and types, which may follow their uses.
    pub fn append_declarations(&mut self) {
        let mut all: Vec<(String, usize)> =
            self.work.appended.iter().map(|it| (it.1.clone(), it.2)).collect();
        let mut index = 0;
        while let Some(&(adapter, site)) = self.work.adapters.get(index) {
            all.push((self.source(adapter, site), site));
            index += 1;
        }
        if let Some(&(_, site)) = all.first() {
            let lead = if self.file.text().ends_with('\n') { "" } else { "\n" };
            let text = all.iter().fold(lead.to_owned(), |text, it| format!("{text}\n{}\n", it.0));
            self.work.edits.push(Edit { span: Span::at(self.file.text().len() as u32), text, site });
        }
    }
}
