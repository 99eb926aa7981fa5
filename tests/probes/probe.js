/** @file Uses what the example plugin does not, as probe.py does. The name of the file says what to try. */

import { Finding, Fix, Import, code, evidence, index, packages, project, rule } from "recoat-sdk";

/** @import { Node } from "recoat-sdk" */

/** @param {string} path */
function giveUp(path) {
  throw new Error(`no luck with ${path} 🍰`);
}

/** @param {Node} use */
function describe(use) {
  const { binding, statement, file } = use;
  const call = use.enclosing("call");
  return [
    `${file.module} ${file.dialect} ${project.target()} ${project.oldestPython().join(".")}`,
    `${binding?.kind} ${binding?.value} ${binding?.scope.kind} ${binding?.uses.length}`,
    `${use.previousPart} ${use.nextPart} ${call?.keyword("end")}`,
    `${use.parent?.children.length} ${call?.arguments.length} ${binding?.uses.indexOf(use)}`,
    `${call?.field("function")?.qualified} [${statement?.indent}]`,
    file.lineAt(use.start).text.trim(),
  ].join(" | ");
}

export const names = rule({
  id: "names",
  docs: "Says what is called.",
  default: false,
  upgrade: true,
  languages: ["typescript"],
  files: ["src/*"],
  kinds: ["call_expression"],

  check(call) {
    const name = call.field("function")?.qualified ?? "?";
    return new Finding(call, `${name} ${call.arguments.length} ${Number(project.isAskedFor())}`);
  },
});

export default rule({
  id: "probe",
  docs: "Tries the SDK.",
  default: false,
  kinds: ["module"],
  triggers: ["PROBE"],

  check(root) {
    const file = root.file;
    console.log("printed from", file.path, "🍰");
    if (file.path === "crash.py") giveUp(file.path);
    // @ts-expect-error: a message is a string.
    if (file.path === "wrong.py") return new Finding(root, 5);
    if (file.path === "missing.py") project.open("notes/none.txt");
    if (file.path === "half.py") file.span(file.text.indexOf("🍰") + 1);
    if (file.path === "seen.py") {
      const calls = root.subtree().filter(({ kind }) => kind === "call");
      return calls.map((call) => {
        const said = evidence.warnings(call).map(({ category, message }) => `${category}/${message}`);
        return new Finding(call, [...(evidence.seenTypes(call) ?? ["unseen"]), ...said].join(" "));
      });
    }
    const word = file.text.indexOf("alt");
    const use = root.subtree().findLast((node) => node.text === "größe");
    if (word < 0 || !use?.previousPart || !use.nextPart) return;
    const fix = Fix.risky("Try every edit").required().group("all").family("probes").symptoms("Error");
    fix.replace(file.span(word, word + 3), "neu 🎉").delete(use.previousPart.span(3, -1));
    fix.wrap(use, code`${new Import("math")}.floor(`, ")").insertAfter(use.nextPart, " + ", use);
    fix.addImport(new Import("os", "sep")).createFile("notes/new.txt", "🍰\n");
    fix.moveFile("notes/a.txt", "notes/b.txt").deleteFile("notes/gone.txt");
    return new Finding(use, describe(use)).fix(fix, undefined).advice("Ask.").severity("error");
  },
});

export const askIndex = rule({
  id: "index",
  docs: "Asks the project index every question about the `x` of `ask(x)`.",
  default: false,
  kinds: ["call"],
  triggers: ["ask("],

  check(call) {
    const [node] = call.arguments;
    const callee = node?.field("function");
    if (!call.text.startsWith("ask(") || !node || !callee) return;
    const own = index.classNamed(index.typeOf(node) ?? "");
    const module = index.locate(node.file, "base");
    if (!own || !module) return;
    const base = own.bases[0] ?? "";
    const said = [
      [index.origin(callee), index.classOf(callee)?.path, index.resolve("base.Parent"), module.path],
      index.origins(callee),
      [...own.members, ...own.attributes, ...own.added],
      index.ancestors(own.name),
      index.subclasses(base).map((heir) => heir.name),
      index.overrides(base, "fetch").map((heir) => heir.name),
      index.definers("fetch").map((definer) => definer.name),
      [...index.importers(module.name), ...index.raisers(own.name)],
      [own.name, base].filter((name) => index.isOwn(name)),
      [base, "other.Store"].filter((name) => index.isSubclass(own.name, name)),
    ];
    return new Finding(node, said.map((items) => items.join(" ")).join(" | "));
  },
});

/**
 * @param {ReturnType<typeof packages.offer>} offer
 * @param {boolean} isLacking
 */
function describeOffer(offer, isLacking) {
  if (!offer) return isLacking ? "lacking" : "?";
  const { kind, defined, bases, returns = "?", deprecation = "?", members } = offer;
  const parameters = offer.parameters?.map((one) => `${one.name}:${one.kind}${one.isRequired ? "!" : ""}`);
  return `${kind} ${defined}(${parameters ?? "?"}) <${bases}> ${returns} [${deprecation}] {${members}}`;
}

export const askPackages = rule({
  id: "packages",
  docs: "Asks every question about a comment such as `# ABOUT acme.name`.",
  default: false,
  kinds: ["comment"],
  triggers: ["ABOUT"],

  check(comment) {
    const name = comment.text.split("ABOUT ")[1] ?? "";
    const { before = "?", after = "?" } = packages.versions(name.split(".")[0] ?? "");
    const said = [
      `${before} to ${after}`,
      describeOffer(packages.offerBefore(name), packages.lackedBefore(name)),
      describeOffer(packages.offer(name), packages.lacks(name)),
    ];
    return new Finding(comment, said.join(" | "));
  },
});
