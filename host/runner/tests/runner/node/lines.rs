//! A line counts only if all of it was evaluated, under each runner.

use recoat_model::{Status, SuiteOutcome};
use recoat_runner::Framework;

use super::{FRAMEWORKS, fixture, with_runner};
use crate::fixture::{assert_green, run};

/// The lines of `app.js` that passing tests vouch for.
fn vouched(outcome: &SuiteOutcome) -> Vec<u32> {
    let passing = outcome.tests.values().filter(|test| test.status == Status::Passed);
    let all = passing.map(|test| &test.lines).chain([&outcome.shared_lines]);
    all.filter_map(|lines| lines.get("app.js")).flatten().copied().collect()
}

/// A line that ends in `// yes` must count, and one that ends in `// no` must not.
#[track_caller]
fn assert_marks(source: &str, outcome: &SuiteOutcome, runner: &str) {
    let vouched = vouched(outcome);
    let is_wrong =
        |(line, text): &(u32, &str)| text.ends_with(if vouched.contains(line) { "// no" } else { "// yes" });
    let wrong: Vec<_> = (1..).zip(source.lines()).filter(is_wrong).collect();
    assert_eq!(wrong, [], "under {runner}: {outcome:#?}");
}

const SOURCE: &str = "
const boom = () => JSON.parse('{');
const swallow = (job) => { try { job(); } catch (error) { return error; } };
const tidy = (job) => { try { job(); } finally { String(0); } };
exports.arm = (ok) => ok ? 'fine' : String(1); // no
exports.arms = (ok) => ok ? String(1) : String(2); // yes
exports.right = (name) => name || String(1); // no
exports.nullish = (name) => name ?? String(1); // no
exports.chain = (item) => item?.name(String(1)); // no
exports.later = () => () => String(1); // no
exports.called = () => String(1); // yes
exports.Idle = class { field = String(1); }; // no
exports.split = (ok) => {
  for (const item of []) String(item); // no
  switch (ok) { case false: String(1); } // no
  if (String(ok) === '') { // yes
    String(1); // no
  }
  return ok // yes
    ? String(1) // yes
    : String(2); // no
};
exports.early = (ok) => {
  if (ok) return 1; // yes
  const name = ok || 'none';
  return String(name); // no
};
exports.throws = () => {
  String(1); // yes
  String( // no
    boom());
  String(2); // no
};
exports.catches = () => {
  swallow(boom); // yes
  try {
    boom();
    String(1); // no
  } catch (error) {
    String(2); // yes
  }
  throw new Error(String(3)); // yes
};
exports.tidies = () => {
  tidy(boom);
  String(1); // no
};
exports.link = (ok) => ['see // here', ok ? 1 : String(1)]; // no
exports.waits = async () => {
  await Promise.reject(new Error());
  const name = boom || 'none';
  String(name); // no
};
exports.yields = function* () {
  yield 1;
  String(1); // no
};
";
const TESTS: &str = "
const app = require('./app.js'), assert = require('assert');
test('most', async () => {
  app.arm(true), app.arms(true), app.right('x'), app.nullish(0), app.chain(), app.later(), app.called();
  app.split(true), app.early(true), app.yields().next();
  assert.throws(app.throws), assert.throws(app.catches), assert.throws(app.tidies), app.link(true);
  await assert.rejects(app.waits);
});
test('other arm', () => void app.arms(false));
";

#[test]
fn what_was_skipped_does_not_count() {
    for framework in FRAMEWORKS {
        let (source, tests) = match framework {
            // Vitest transforms only what is imported.
            Framework::Vitest => (
                SOURCE.replace("exports.", "export const "),
                TESTS.replace("const app = require('./app.js'),", "import * as app from './app.js'; const"),
            ),
            _ => (SOURCE.into(), TESTS.into()),
        };
        let outcome = with_runner(framework, &[("app.js", &source), ("a.test.js", &tests)]).run();
        assert_green(&outcome, 2);
        assert!(outcome.has_coverage);
        assert_marks(SOURCE, &outcome, framework.name());
    }
}

#[test]
fn a_command_does_not_run_what_follows_its_exit() {
    let source = "String(1); // yes\nprocess.exit(0);\nString(2); // no\n";
    assert_marks(source, &fixture(&[("app.js", source)]).command("node app.js").run(), "a command");
}

#[test]
fn a_test_that_throws_without_end_passes_and_vouches_for_nothing() {
    let source = "
        const deep = () => { try { deep(); } catch (error) { throw error; } };
        module.exports = () => {
          String(1); // no
          for (let round = 0; round < 20000; round++) try { JSON.parse('{'); } catch {}
          try { deep(); } catch {}
        };";
    let fixture =
        with_runner(Framework::Node, &[("app.js", source), ("a.test.js", "test('a', require('./app'));")]);
    let mut runner = fixture.runner();
    let outcome = run(&mut runner);
    assert_green(&outcome, 1);
    assert_marks(source, &outcome, "node");
    assert!(runner.about().notes.concat().contains("too many exceptions"));
}

#[test]
fn a_run_without_lines_says_why() {
    let transform = "exports.process = (text) => ({code: '\\n\\n' + text});";
    let config = "module.exports = {transform: {'test.js$': './shift.cjs'}};";
    let files =
        [("shift.cjs", transform), ("jest.config.js", config), ("a.test.js", "\ntest('a', () => {});\n")];
    let fixture = with_runner(Framework::Jest, &files);
    let mut runner = fixture.runner();
    let outcome = run(&mut runner);
    assert_green(&outcome, 1);
    assert!(!outcome.has_coverage, "{outcome:#?}");
    let notes = runner.about().notes.concat();
    assert!(
        notes.contains("recorded no lines") && notes.contains(".js files without a source map"),
        "{notes}"
    );
}

#[test]
fn among_very_many_tests_a_failing_one_still_vouches_for_nothing() {
    let source = "exports.late = () => String(1); // yes\nexports.failed = () => String(2); // no\n";
    let tests = "
        const app = require('./app.js');
        for (let number = 0; number < 700; number++) {
          test(`${number}`, () => {
            if (number === 600) app.late();
            if (number === 650) throw new Error(app.failed());
          });
        }";
    let outcome = with_runner(Framework::Node, &[("app.js", source), ("a.test.js", tests)]).run();
    assert_eq!(outcome.with_status(Status::Passed).count(), 699);
    assert_marks(source, &outcome, "node:test");
}
