/** @file Calls the REST API, and names the shapes that it returns. */

/**
 * @typedef {{passed: number, failed: number, finished?: boolean}} Counts
 * @typedef {{rule: string, path: string, line: number, severity: string, message: string,
 *   advice: ?string, held?: string, fix: ?string}} Finding
 * @typedef {{error: string, path: ?string, line: ?number}} Raised
 * @typedef {Raised & {chain?: Raised[], blocks: number, tests: string[]}} Cause
 * @typedef {{title: string, outcome: string, delivered: boolean, added: string[], floor_raised: boolean,
 *   moved: {name: string, from: ?string, to: string, asked: boolean}[], reason: ?string, attempt: ?string,
 *   tests: ?{passed: number, restored: number}, still_failing: Cause[], broken_uses: Finding[]}} Step
 * @typedef {{name: string, ecosystem: string, from: string, latest: string,
 *   broken_uses: ?{path: string, line: number, what: string}[]}} Outdated
 * @typedef {{tests: {before: Counts, after: Counts, runner: ?object}, kept: {tested: boolean}[], rejected: object[],
 *   findings_before: Finding[], remaining: Finding[], tested_lines: Record<string, number[]>, stopped: boolean,
 *   notes: string[], errors: {plugin: string, reason: string}[], causes?: Cause[],
 *   upgrade?: ?{steps: Step[]}}} Report
 * @typedef {{id: string, need: string, shown: string, status: string, is_open: boolean}} Approval
 * @typedef {{id: string, number: number, kind: string, status: string, project: string, is_example: boolean,
 *   created: string, error: ?string, request: {kind?: string, task?: string, targets?: string[]},
 *   approvals: Approval[],
 *   delivery: ?{applied: boolean, undone: boolean, branch: ?string, changed: string[]},
 *   result?: Partial<Report> & {findings?: Finding[], files?: number, summary?: ?string, reason?: string,
 *   left?: Record<string, string>, packages?: Outdated[]}}} Run
 * @typedef {{cursor: number, at: string, event: {type: string, data: any}}} Recorded
 * @typedef {{version: string, mode: string, has_model: boolean, may_install: boolean, projects: string[]}} Config
 * @typedef {{config: Config, parts: string[], query: URLSearchParams, signal: AbortSignal}} Visit
 */

export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message.charAt(0).toUpperCase() + message.slice(1));
    this.status = status;
  }
}

/**
 * @param {string} path
 * @param {RequestInit} [options]
 */
export async function request(path, options) {
  const key = sessionStorage.getItem("key");
  const headers = { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) };
  const response = await fetch(path, { ...options, headers }).catch(() => {
    throw new Refusal(0, "the server cannot be reached.");
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({ error: response.statusText }));
  throw new Refusal(response.status, problem.error);
}

/**
 * @param {string} path
 * @returns {Promise<any>}
 */
export const get = async (path) => (await request(`api/${path}`)).json();

/**
 * @param {string} path
 * @returns {Promise<any>}
 */
export const post = async (path, body = {}) =>
  (await request(`api/${path}`, { method: "POST", body: JSON.stringify(body) })).json();

/**
 * Follows a run until it comes to rest. EventSource could not send the key.
 * @param {string} id
 * @param {number} after
 * @param {AbortSignal} signal
 * @param {(events: Recorded[]) => void} hear
 */
export async function follow(id, after, signal, hear) {
  const response = await request(`api/runs/${id}/stream?after=${after}`, { signal });
  const reader = /** @type {ReadableStream} */ (response.body).pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop() ?? "";
    const data = lines.filter((line) => line.startsWith("data:")).map((line) => JSON.parse(line.slice(5)));
    hear(data.filter((it) => it.event));
  }
}

/**
 * Does `work` now and again, until the page is left.
 * @param {number} milliseconds
 * @param {AbortSignal} signal
 * @param {() => Promise<unknown>} work
 */
export function repeat(milliseconds, signal, work) {
  // What was last shown stays through a failure, and the next turn tries again.
  const timer = setInterval(
    () => (signal.aborted ? clearInterval(timer) : document.hidden || work().catch(() => {})),
    milliseconds,
  );
}

/**
 * Puts a page's choices in its address, so that a link brings them back.
 * @param {Record<string, string>} choices
 */
export function remember(choices) {
  const query = new URLSearchParams(Object.entries(choices).filter(([, value]) => value));
  history.replaceState(null, "", `${location.hash.split("?")[0]}${query.size ? "?" : ""}${query}`);
}
