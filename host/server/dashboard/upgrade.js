/** @file What an upgrade shows: what still fails, what moved, its best attempts, and what is outdated. */

import { post } from "./api.js";
import { artifact, download } from "./artifacts.js";
import { changes } from "./diff.js";
import { action, counted, empty, h, pill, prose, table } from "./dom.js";

/** @import {Cause, Outdated, Raised, Report, Run, Step} from "./api.js" */
/** @import {Child} from "./dom.js" */

/** More would push the approval off the screen, so the rest are folded away. */
const MOST_OPEN = 5;

/** @param {{path: ?string, line: ?number}} site */
const place = ({ path, line }) => path && h("code", "", line ? `${path}:${line}` : path);

/**
 * @param {string} label
 * @param {Child[]} content
 */
const folded = (label, content) => h("details", "", h("summary", "dim", label), content);

/** @param {Cause} cause */
function cause({ chain = [], blocks, tests, ...raised }) {
  const earlier = (/** @type {Raised} */ link) =>
    h("div", "dim", "while handling ", h("code", "", link.error), link.path && " at ", place(link));
  return h(
    "div",
    "cause",
    h("div", "row", h("code", "bad grow", raised.error), place(raised)),
    chain.map(earlier),
    tests.length > 0 && folded(`It holds back ${counted(blocks, "test")}`, [h("pre", "", tests.join("\n"))]),
  );
}

/**
 * @param {string} title
 * @param {Cause[]} causes
 * @param {Child[]} [more]
 */
function failures(title, causes, more = []) {
  const rest = causes.slice(MOST_OPEN);
  return h(
    "section",
    "card causes",
    h("h2", "", title),
    causes.slice(0, MOST_OPEN).map(cause),
    rest.length > 0 && folded(counted(rest.length, "more cause"), rest.map(cause)),
    more,
  );
}

/**
 * A card for each upgrade that did not end green, or one for a migration that leaves tests failing.
 * @param {string} id
 * @param {Report} [report]
 */
export function stillFailing(id, report) {
  if (!report?.upgrade) return report?.causes?.length ? failures("What still fails", report.causes) : null;
  const failed = report.upgrade.steps.filter((step) => step.still_failing.length || step.reason);
  return failed.map(({ title, still_failing, reason, attempt }) =>
    failures(`What still fails: ${title}`, still_failing, [
      reason && h("div", "cause", h("div", "bad", prose(reason))),
      attempt && h("a", { href: `#/runs/${id}/changes` }, "See the best attempt"),
    ]),
  );
}

/** @param {Partial<Report>} [report] */
export const isUnfinished = (report) =>
  report?.upgrade?.steps.some(({ outcome }) => !["green", "untested", "current"].includes(outcome));

/** @param {Step} step */
function stepRow({ title, outcome, delivered, tests, moved, added, floor_raised, broken_uses }) {
  const others = moved
    .filter(({ asked }) => !asked)
    .map(({ name, from, to }) => h("div", "", from ? `${name} ${from} → ${to}` : `${name} ${to}, which is new`));
  const uses = broken_uses.map((use) => h("div", "", place(use), " · ", prose(use.message)));
  return [
    [
      h("strong", "", title),
      others.length > 0 && folded(`It takes along ${counted(others.length, "package")}`, others),
      ...added.map((requirement) => h("div", "dim", "It adds ", h("code", "", requirement))),
      floor_raised && h("div", "dim", "The patched code needs the new version."),
      uses.length > 0 && folded(`${counted(uses.length, "broken use")} that no fix mended`, uses),
    ],
    pill(outcome),
    tests ? `${tests.restored} of ${tests.passed}` : "–",
    delivered ? "Yes" : "No",
  ];
}

/** @param {Report} [report] */
export function moved(report) {
  if (!report?.upgrade) return null;
  const rows = report.upgrade.steps.map(stepRow);
  return rows.length
    ? h("section", "card flush", table(["Upgrade", "Outcome", "Tests that pass again", "In the patch"], rows))
    : empty("There is nothing to upgrade.");
}

/**
 * @param {string} id
 * @param {Report} [report]
 */
export function attempts(id, report) {
  const show = async (/** @type {Step} */ { title, attempt }, /** @type {number} */ index) =>
    attempt &&
    h(
      "section",
      "card causes stack",
      h("div", "", h("h2", "", `Not green: the best attempt at ${title}`), "An approval does not apply it."),
      // The file begins with comments that say the same.
      changes((await artifact(id, `attempt.diff?step=${index}`)).replace(/^(?:#.*\n)+/, "")),
      download(id, "attempt.diff", `?step=${index}`),
    );
  return Promise.all((report?.upgrade?.steps ?? []).map(show));
}

/**
 * @param {Run} run
 * @param {Outdated[]} packages
 */
export function outdated({ project, is_example }, packages) {
  if (!packages.length) return empty("Every dependency is at its latest release.");
  const errors = h("div");
  const start = (/** @type {object} */ plan) => async () => {
    const order = { kind: "upgrade", [is_example ? "example" : "project"]: project, ...plan };
    location.hash = `#/runs/${(await post("runs", order)).id}`;
  };
  const rows = packages.map(({ name, ecosystem, from, latest, broken_uses }) => {
    const uses = broken_uses?.map((use) => h("div", "", place(use), " · ", prose(use.what)));
    const target = `${name}${ecosystem === "npm" ? "@" : "=="}${latest}`;
    return [
      h("strong", "", name),
      from,
      latest,
      uses?.length ? folded(counted(uses.length, "use"), uses) : h("span", "dim", uses ? "None found" : "Not known"),
      action(`Upgrade ${name}`, errors, start({ targets: [target] })),
    ];
  });
  return [
    h("section", "card flush", table(["Package", "Now", "Latest", "It would break", ""], rows)),
    h("div", "row", action("Upgrade all", errors, start({ all: true }), "primary")),
    errors,
  ];
}
