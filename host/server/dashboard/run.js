/** @file One run: what it waits for, its figures, and its four tabs. */

import { follow, get, post } from "./api.js";
import { artifact, download } from "./artifacts.js";
import { changes } from "./diff.js";
import { action, counted, empty, failure, fill, h, pill, prose } from "./dom.js";
import { findings } from "./findings.js";
import { markdown } from "./markdown.js";
import { timeline } from "./timeline.js";
import { attempts, isUnfinished, moved, outdated, stillFailing } from "./upgrade.js";

/** @import {Report, Run, Visit} from "./api.js" */

const TABS = ["Overview", "Changes", "Findings", "Report"];

/** @param {Visit} visit */
export async function runPage({ parts, query, signal }) {
  const id = encodeURIComponent(parts[0]);
  const [top, tabs, body, errors] = [
    h("div", "stack"),
    h("nav", { ariaLabel: "This run" }),
    h("div", "stack"),
    h("div"),
  ];
  const events = timeline();
  /** @type {Run} */
  let run;

  const draw = async () => {
    run = await get(`runs/${id}`);
    const own = /** @type {Report | undefined} */ (run.result?.kept && run.result);
    /** @type {Report | undefined} */
    const report = own ?? (run.delivery ? JSON.parse(await artifact(id, "report.json")) : undefined);
    const tab = parts[1] ?? (run.kind === "audit" ? "findings" : "overview");
    const link = (/** @type {string} */ name) =>
      h(
        "a",
        { href: `#/runs/${id}/${name.toLowerCase()}`, ariaCurrent: name.toLowerCase() === tab ? "page" : null },
        name,
      );
    const isOver = !isBusy(run) && run.status !== "waiting";
    const later = run.result
      ? ""
      : isOver
        ? "The run ended before it got this far."
        : "This appears when the run ends.";
    const read = async (/** @type {string} */ name) =>
      report || (run.result && name === "report.md") ? artifact(id, name) : "";
    if (tab === "changes") {
      const [patch, unfinished] = await Promise.all([read("patch.diff"), attempts(id, report)]);
      fill(
        body,
        patch
          ? [changes(patch, report?.tested_lines), download(id, "patch.diff")]
          : empty(later || "This run changes nothing."),
        unfinished,
      );
    } else if (tab === "findings") {
      const before = report?.findings_before ?? run.result?.findings;
      fill(body, before ? findings(before, report?.remaining, query) : empty(later || "This run has no findings."));
    } else if (tab === "report") {
      const text = await read("report.md");
      fill(body, text ? [markdown(text), download(id, "report.md")] : empty(later || "This run has no report."));
    } else {
      const left = Object.entries(run.result?.left ?? {}).map(([path, why]) => `${path} stays: ${why}`);
      const notes = [...((report ?? run.result)?.notes ?? []), ...left];
      fill(
        body,
        run.result?.packages ? outdated(run, run.result.packages) : events.element,
        notes.length > 0 &&
          h(
            "section",
            "card",
            h("h2", "", "Notes"),
            notes.map((it) => h("p", "dim", prose(it))),
          ),
      );
    }
    fill(tabs, TABS.map(link));
    // A list of outdated packages has no patch, findings or report.
    tabs.hidden = Boolean(run.result?.packages);
    fill(
      top,
      heading(run, errors, draw),
      troubles(run, report),
      stillFailing(id, report),
      moved(report),
      question(run, errors, draw),
      figures(run, report),
    );
  };

  const watch = async () => {
    while (!signal.aborted) {
      try {
        await follow(id, events.cursor(), signal, (more) => {
          events.add(more);
          if (more.length && run.status === "queued") draw().catch(() => {});
        });
        if (!isBusy(run) && run.status !== "waiting") return;
        // It may also be answered from the command line. A result can be megabytes, so that is not asked for again.
        const now = pending(run) ? { ...run, ...(await get(`runs/${id}/approvals`)) } : await get(`runs/${id}`);
        if (standing(now) !== standing(run)) await draw();
        if (errors.querySelector(".lost")) fill(errors);
      } catch (error) {
        if (!signal.aborted) fill(errors, h("div", "lost", failure(error)));
      }
      await new Promise((resolve) => setTimeout(resolve, isBusy(run) ? 300 : 1500));
    }
  };

  await draw();
  watch();
  return h("div", "stack", top, errors, tabs, body);
}

/** @param {Run} run */
const isBusy = (run) => run.status === "queued" || run.status === "running";

/** @param {Run} run */
const pending = (run) => run.status === "waiting" && run.approvals.find((it) => it.status === "pending");

/** @param {Run} run */
const standing = ({ status, error, approvals }) => JSON.stringify([status, error, approvals]);

/**
 * @param {Run} run
 * @param {Element} errors
 * @param {() => Promise<void>} draw
 */
function heading(run, errors, draw) {
  const { id, kind, status, delivery } = run;
  const repeat = async () => (location.hash = `#/runs/${(await post(`runs/${id}/continue`)).id}`);
  const isAnswered = status === "waiting" && run.approvals.at(-1)?.need === "command" && !pending(run);
  // The request of a run from the command line names no kind.
  const mayRepeat = ["failed", "cancelled", "interrupted"].includes(status) && Boolean(run.request.kind);
  const wasRejected = run.approvals.at(-1)?.status === "rejected";
  const fate = delivery?.undone
    ? "Undone"
    : delivery?.applied
      ? "Applied"
      : delivery?.branch
        ? `On ${delivery.branch}`
        : wasRejected && "Rejected";
  return h(
    "div",
    "",
    h(
      "div",
      "row",
      h("h1", "", `${kind[0].toUpperCase()}${kind.slice(1)} ${run.project}`),
      h("span", { role: "status" }, pill(status)),
      isUnfinished(run.result) && h("span", "pill bad", "Not green"),
      fate && h("span", `pill ${delivery?.applied ? "good" : "dim"}`, fate),
      h("span", "dim grow", h("code", "", id), ` · ${new Date(run.created).toLocaleString()}`),
      isAnswered && action("Continue", errors, () => post(`runs/${id}/continue`).then(draw)),
      (isBusy(run) || isAnswered) && action("Cancel", errors, () => post(`runs/${id}/cancel`).then(draw)),
      mayRepeat && action("Run again", errors, repeat),
    ),
    run.request.task && h("p", "", run.request.task),
  );
}

/**
 * @param {Run} run
 * @param {Report} [report]
 */
function troubles({ error, result }, report) {
  return [
    error && failure(error),
    result?.reason && failure(`The task is unfinished: ${result.reason}`),
    report?.stopped && failure("The run ended early. This is the best state that it had verified."),
    ...((report ?? result)?.errors ?? [])
      .slice(0, 5)
      .map((it) => failure(`The plugin ${it.plugin} failed: ${it.reason}`)),
    result?.summary && h("section", "card", h("h2", "", "The model says"), result.summary),
  ];
}

/**
 * @param {Run} run
 * @param {Element} errors
 * @param {() => Promise<void>} draw
 */
function question(run, errors, draw) {
  const open = pending(run);
  if (!open) return null;
  const [first, ...rest] = open.shown.split("\n");
  const detail = rest.join("\n");
  // The id is the approval's own, so a click cannot answer a later question.
  const answer = (/** @type {boolean} */ approve) => () => post(`approvals/${open.id}`, { approve }).finally(draw);
  const where = run.is_example
    ? "It is written to this run's own copy of the example."
    : "`recoat undo` can take it back.";
  const text = h("div", "grow", h("strong", "", prose(first)), open.need === "change" && h("div", "dim", prose(where)));
  return h(
    "section",
    "card banner stack",
    h("div", "row", text, action("Reject", errors, answer(false)), action("Approve", errors, answer(true), "primary")),
    detail && (detail.startsWith("diff --git") ? changes(detail) : h("pre", "", detail)),
  );
}

/**
 * @param {Run} run
 * @param {Report} [report]
 */
function figures({ result }, report) {
  const figure = (/** @type {string} */ name, /** @type {string} */ value, note = "", tone = "dim") =>
    h("div", "card", h("span", "dim", name), h("strong", "", value), h("span", tone, note));
  if (!report) {
    const found = result?.findings;
    if (!found) return null;
    const share = (/** @type {number} */ count) => count.toLocaleString("en");
    return h(
      "div",
      "figures",
      figure("Findings", share(found.length), `in ${counted(result.files ?? 0, "file")}`),
      figure("Errors", share(found.filter((it) => it.severity === "error").length)),
      figure("With a fix", share(found.filter((it) => it.fix).length)),
    );
  }
  const { tests, kept, rejected, upgrade } = report;
  // They would describe an attempt that is not in the patch.
  if (upgrade && !kept.length && !upgrade.steps.some((step) => step.delivered)) return null;
  const untested = kept.filter((it) => !it.tested).length;
  return h(
    "div",
    "figures",
    tests.runner
      ? figure(
          "Passing tests",
          `${tests.before.passed} → ${tests.after.passed}`,
          tests.after.finished === false ? "the tests did not finish" : `${tests.after.failed} failing now`,
          tests.after.failed || tests.after.finished === false ? "bad" : "good",
        )
      : figure("Passing tests", "–", "no tests were run", "warn"),
    figure(
      "Fixes kept",
      `${kept.length}`,
      untested ? `${untested} that no test ran` : kept.length ? "all run by tests" : "",
      untested ? "warn" : "good",
    ),
    figure("Fixes rejected", `${rejected.length}`, rejected.length ? "left out of the patch" : ""),
    figure("Findings", `${report.findings_before.length} → ${report.remaining.length}`, "before and after the patch"),
  );
}
