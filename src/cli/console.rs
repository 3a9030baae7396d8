//! Writes results to standard output, and notes, progress and errors to standard error.

use std::io::{IsTerminal, Write};
use std::path::Path;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::failure::{Failure, Result};
use crate::message::CommandSyntax;
use crate::output::atomic_write;
use crate::util::text::{format_count, is_control_or_bidi, sanitize_lines};

/// A command that finishes within this time shows no progress.
const PROGRESS_DELAY: Duration = Duration::from_secs(1);
const PROGRESS_TICK_INTERVAL: Duration = Duration::from_millis(100);

pub struct Console {
    is_quiet: bool,
    pub is_json: bool,
    progress_bar: ProgressBar,
}

impl Console {
    pub fn new(is_quiet: bool, is_json: bool) -> Self {
        let progress_bar = ProgressBar::hidden();
        if !is_quiet && std::io::stderr().is_terminal() {
            show_after_delay(&progress_bar);
        }
        Self { is_quiet, is_json, progress_bar }
    }

    /// Adds `count` to the total, which is shown followed by `label`, such as "rows".
    pub fn advance_progress(&self, count: usize, label: &str) {
        self.progress_bar.inc(count as u64);
        let total = format_count(self.progress_bar.position());
        self.progress_bar.set_message(format!("{total} {label}"));
    }

    pub fn stop_progress(&self) {
        self.progress_bar.finish_and_clear();
    }

    pub fn write_stdout(&self, bytes: &[u8]) -> Result<()> {
        self.stop_progress();
        atomic_write::write_streaming(Path::new("-"), |writer| writer.write_all(bytes))
    }

    /// Prints the result of `build_json` under `--json`, and that of `format_text` otherwise.
    pub fn print_result(
        &self,
        format_text: impl FnOnce() -> String,
        build_json: impl FnOnce() -> serde_json::Value,
    ) -> Result<()> {
        let output = if self.is_json {
            escape_json_control_chars(&format!("{:#}\n", build_json()))
        } else {
            format_text()
        };
        self.write_stdout(output.as_bytes())
    }

    pub fn print_note(&self, note: &str) {
        self.stop_progress();
        if !self.is_quiet {
            write_stderr(note);
        }
    }

    pub fn print_notes(&self, notes: &[String]) {
        notes.iter().for_each(|note| self.print_note(note));
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        self.stop_progress();
    }
}

/// Shows `progress_bar` after `PROGRESS_DELAY`, unless it has been finished or dropped by then.
fn show_after_delay(progress_bar: &ProgressBar) {
    let weak_bar = progress_bar.downgrade();
    std::thread::spawn(move || {
        std::thread::sleep(PROGRESS_DELAY);
        let Some(bar) = weak_bar.upgrade().filter(|bar| !bar.is_finished()) else { return };
        let style = ProgressStyle::with_template("{spinner} Working {elapsed} {msg}");
        bar.set_style(style.expect("the template is valid"));
        bar.set_draw_target(ProgressDrawTarget::stderr());
        bar.enable_steady_tick(PROGRESS_TICK_INTERVAL);
    });
}

/// Escapes control and bidirectional formatting characters, which a terminal would interpret. The
/// JSON's values are unchanged.
fn escape_json_control_chars(json: &str) -> String {
    let mut text = String::with_capacity(json.len());
    for c in json.chars() {
        if is_control_or_bidi(c) && c != '\n' {
            text += &format!("\\u{:04x}", u32::from(c));
        } else {
            text.push(c);
        }
    }
    text
}

pub fn print_error(failure: &Failure) {
    write_stderr(&format!("error: {}", failure.format::<CommandSyntax>()));
}

pub fn write_stderr(message: &str) {
    // A failure to write to standard error cannot be reported.
    writeln!(std::io::stderr(), "{}", sanitize_lines(message)).ok();
}
