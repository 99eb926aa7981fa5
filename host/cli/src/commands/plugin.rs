//! `recoat plugin`.

use recoat_engine::Error;
use recoat_engine::fixtures::Tester;
use recoat_engine::report::counted;

use crate::args::PluginCommand;
use crate::output::{GREEN, PLAIN, RED, Screen};
use crate::progress::Progress;
use crate::{Exit, built_in};

pub fn run(command: PluginCommand, progress: &Progress) -> Result<Exit, Error> {
    let PluginCommand::Test { folder, rules, update } = command;
    let verdicts = Tester::new(&folder, update, built_in::PLUGINS, progress.observer())?.run(&rules)?;
    let (mut screen, mut failed) = (Screen::default(), 0);
    for (case, faults) in verdicts.iter().filter(|(_, faults)| !faults.is_empty()) {
        failed += 1;
        screen.line(RED, format!("FAILED {case}"));
        faults.iter().for_each(|fault| {
            _ = screen.line(PLAIN, format!("  {}", fault.trim_end().replace('\n', "\n    ")))
        });
    }
    screen.line(
        if failed == 0 { GREEN } else { RED },
        format!("{}, {failed} failed", counted(verdicts.len(), "case")),
    );
    screen.print().map(|()| if failed == 0 { Exit::Clean } else { Exit::Unfinished })
}
