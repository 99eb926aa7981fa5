// Runs each operation of before.cjs and after.cjs on awkward dates, and prints those that disagree.

const HOUR = 3600000;
const [before, after] = ["./before.cjs", "./after.cjs"].map((path) => require(path));

/** @param {number} time */
const offset = (time) => new Date(time).getTimezoneOffset();

const days = ["2020-12-31", "2021-01-03", "2023-01-31", "2023-05-31", "2024-02-29", "2024-12-30", "2025-07-01"];
const calm = days.flatMap((day) => ["00:00", "12:00", "23:59:59.999"].map((time) => +new Date(`${day}T${time}`)));
calm.push(+new Date(1999, 7, 22, 9, 5, 7, 42));

// Around each clock change of a year, and a day, a week and a month to either side.
const changing = [];
for (let time = Date.UTC(2018, 0, 1); time < Date.UTC(2019, 0, 1); time += HOUR) {
  if (offset(time) === offset(time - HOUR)) continue;
  for (const away of [-31, -1, 0, 1]) {
    changing.push(...[-1.5, -0.5, 0, 0.5].map((hours) => time + (away * 24 + hours) * HOUR));
  }
}

/**
 * The same time as a Date, a timestamp, or ISO text with a zone, without one, or with no time.
 * @param {number} time
 * @param {number} form
 */
function input(time, form) {
  const local = new Date(time - offset(time) * 60000).toISOString();
  return [new Date(time), time, new Date(time).toISOString(), local.slice(0, 23), local.slice(0, 10)][form % 5];
}

let compared = 0;
before.forEach(([isExact, old], index) => {
  const times = isExact ? [...calm, ...changing] : calm;
  const agrees = times.every((time, at) =>
    [0, 1, 2, 5, 13].every((step, form) => {
      const given = () => [input(time, form), input(times[(at + step) % times.length], at)];
      const [expected, actual] = [old, after[index][1]].map((run) => JSON.stringify(run(...given())));
      compared += 1;
      if (expected !== actual) console.log(`${old} of ${JSON.stringify(given())}: ${expected}, now ${actual}`);
      return expected === actual;
    }),
  );
  if (!agrees) process.exitCode = 1;
});
console.log(`${before.length} operations, ${compared} comparisons`);
