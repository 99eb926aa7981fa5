import { Link, Route, Switch, useRouteMatch } from "react-router-dom";
import { TEAS } from "../teas";
import Tea from "./Tea";

export function Catalog() {
  const { path, url } = useRouteMatch();
  return (
    <Switch>
      <Route exact path={path}>
        <h1>Teas</h1>
        {TEAS.map((tea) => (
          <Link key={tea.slug} to={`${url}/${tea.slug}`}>{tea.name}</Link>
        ))}
      </Route>
      <Route path={`${path}/:slug`} component={Tea} />
    </Switch>
  );
}
