/** @file Reads and saves the files that a run leaves. */

import { Refusal, request } from "./api.js";
import { action, h } from "./dom.js";

/**
 * Empty if the run has no such file.
 * @param {string} id
 * @param {string} name
 */
export async function artifact(id, name) {
  try {
    return await (await request(`api/runs/${id}/${name}`)).text();
  } catch (error) {
    if (error instanceof Refusal && error.status === 404) return "";
    throw error;
  }
}

/**
 * @param {string} id
 * @param {string} name
 */
export function download(id, name, query = "") {
  const errors = h("div");
  const save = async () => {
    const href = URL.createObjectURL(await (await request(`api/runs/${id}/${name}${query}`)).blob());
    h("a", { href, download: name }).click();
    URL.revokeObjectURL(href);
  };
  return h("div", "row", action(`Download ${name}`, errors, save), errors);
}
