/** @file Rewrites a stack of the bundle as one of the author's files. */

/**
 * @param {string} stack As SpiderMonkey writes it, with `name@bundle.js:line:column` for each frame.
 * @param {string[]} origins For each line of the bundle, its `file:line`, or nothing for the SDK's own.
 */
export function trace(stack, origins) {
  const frames = [...stack.matchAll(/^ *(.*)@.*bundle\.js:(\d+):\d+$/gm)];
  const described = frames.flatMap(([, name, line]) => {
    const origin = origins[Number(line) - 1];
    return origin ? `    at ${name ? `${name} (${origin})` : origin}` : [];
  });
  return described.join("\n");
}
