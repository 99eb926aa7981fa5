/** @file The list of runs, and the form that starts one. */

import { get, post, repeat } from "./api.js";
import { action, empty, fill, h, pill, select, table } from "./dom.js";

const PAGE = 50;

/** What the form's text field asks for, by kind of run. */
const PROMPTS = new Map([
  ["agent", "What should be done?"],
  ["upgrade", "Packages or python3.N, with spaces between; none lists what is outdated"],
]);

/** @param {import("./api.js").Run} run */
const subject = ({ request }) => request.task ?? request.targets?.join(" ") ?? "";

/** @param {import("./api.js").Visit} visit */
export async function runsPage({ config, query, signal }) {
  const [list, before] = [h("div", "stack"), Number(query.get("before"))];
  let shown = "";
  const refresh = async () => {
    /** @type {{runs: import("./api.js").Run[]}} */
    const { runs } = await get(`runs?limit=${PAGE}${before ? `&before=${before}` : ""}`);
    // Drawing the same again would take the keyboard's focus away.
    if (shown === (shown = JSON.stringify(runs))) return;
    const rows = runs.map((run) => [
      h("a", { href: `#/runs/${run.id}` }, h("code", "", run.id)),
      [run.kind, subject(run) && h("span", "dim", ` · ${subject(run).slice(0, 70)}`)],
      [run.project, run.is_example && h("span", "dim", " · example")],
      [pill(run.status), run.delivery?.applied && h("span", "dim", " applied")],
      h("span", "dim", new Date(run.created).toLocaleString()),
    ]);
    fill(
      list,
      rows.length
        ? h("div", "card flush", table(["Run", "Kind", "Project", "Status", "Started"], rows))
        : empty("No runs yet. Start one above."),
      runs.length === PAGE && h("a", { href: `#/runs?before=${runs[PAGE - 1].number}` }, "Older runs"),
    );
  };
  const [{ examples }] = await Promise.all([get("examples"), refresh()]);
  repeat(3000, signal, refresh);
  return h("div", "stack", h("h1", "", "Runs"), starter(config, examples), list);
}

/**
 * @param {import("./api.js").Config} config
 * @param {{name: string, summary: string, needs_install: boolean, is_upgrade: boolean}[]} examples
 */
function starter(config, examples) {
  const kinds = [
    ["migrate", "Migrate"],
    ["upgrade", "Upgrade"],
    ["audit", "Audit"],
    ["organize", "Organize"],
    ["agent", "Agent task"],
  ];
  const kind = select("Kind of run", config.has_model ? kinds : kinds.slice(0, -1));
  const places = [
    ...config.projects.map((name) => [`project:${name}`, name]),
    ...examples.map(({ name }) => [`example:${name}`, `Example: ${name}`]),
  ];
  const place = select("Project", places, config.projects.length ? null : "example:removed-apis");
  const words = h("input", "grow");
  const [planOnly, noTests, untested, python2] = [1, 2, 3, 4].map(() => h("input", { type: "checkbox" }));
  const [planLabel, about, errors] = [h("label", "", planOnly, "Plan only"), h("p", "dim"), h("div")];
  const testLabels = [h("label", "", noTests, "Run no tests"), h("label", "", untested, "Keep untested fixes")];
  const [all, failing] = [1, 2].map(() => h("input", { type: "checkbox" }));
  const portLabel = h("label", "", python2, "Port from Python 2");
  const upgradeLabels = [
    h("label", "", all, "Every outdated package"),
    h("label", "", failing, "Propose it even if tests still fail"),
  ];
  const isUpgrade = () => kind.value === "upgrade";
  const chosen = () => examples.find(({ name }) => place.value === `example:${name}`);
  const lacksPackages = () => Boolean(chosen()?.needs_install) && !config.may_install;
  place.onchange = () => {
    if (chosen()?.is_upgrade) kind.value = "upgrade";
    noTests.checked = untested.checked = lacksPackages() && !isUpgrade();
  };
  const adapt = () => {
    planLabel.hidden = kind.value !== "agent";
    words.ariaLabel = words.placeholder = PROMPTS.get(kind.value) ?? "Rules or plugins, with commas between (optional)";
    words.disabled = failing.disabled = isUpgrade() && all.checked;
    portLabel.hidden = isUpgrade();
    upgradeLabels.forEach((label) => (label.hidden = !isUpgrade()));
    testLabels.forEach((label) => (label.hidden = kind.value === "audit"));
    fill(
      about,
      chosen()?.summary.replaceAll("`", "") ?? "Nothing is written to the project until you approve it.",
      isUpgrade()
        ? !config.may_install && " An upgrade has to install packages, and this server was started without --install."
        : lacksPackages() && " Its tests need packages, which this server does not install.",
    );
  };
  const details = () => {
    if (kind.value === "agent") return { task: words.value, plan_only: planOnly.checked };
    if (!isUpgrade()) return { select: words.value.split(/[\s,]+/).filter(Boolean) };
    // A comma may be part of a requirement, as in `name>=2,<3`.
    const targets = words.value.split(/\s+/).map((word) => word.replace(/,$/, ""));
    return all.checked ? { all: true } : { targets: targets.filter(Boolean), allow_failing: failing.checked };
  };
  const start = async () => {
    const [sort, name] = place.value.split(/:(.*)/);
    const options = {
      no_tests: noTests.checked,
      allow_untested: untested.checked,
      from: python2.checked && !isUpgrade() ? "python2" : null,
    };
    location.hash = `#/runs/${(await post("runs", { kind: kind.value, [sort]: name, ...details(), ...options })).id}`;
  };
  adapt();
  const form = h(
    "form",
    { className: "row", onchange: adapt },
    kind,
    place,
    words,
    planLabel,
    action("Start", errors, start, "primary"),
  );
  const choices = h("p", { className: "row", onchange: adapt }, portLabel, upgradeLabels, testLabels);
  return h("section", "card", h("h2", "", "New run"), form, choices, about, errors);
}
