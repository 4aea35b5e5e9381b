//! Standard output and standard error, and the progress line that shares a terminal with them.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::Arc;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use parking_lot::Mutex;
use tokio::task::JoinHandle;

use crate::failure::Exit;

/// A statement that ends sooner shows no progress.
const PATIENCE: Duration = Duration::from_millis(700);
const TICK: Duration = Duration::from_millis(100);

/// Prints a line on standard output.
pub fn print(line: impl Display) -> Result<(), Exit> {
    Ok(writeln!(io::stdout(), "{line}")?)
}

/// Prints a line on standard error. If that is closed, there is nobody to tell.
pub fn print_error(line: impl Display) {
    let _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}

pub fn warn(message: &str) {
    print_error(format_args!("Warning: {message}"));
}

/// Keeps what is printed from running into the progress line.
#[derive(Clone, Default)]
pub struct Console {
    bar: Arc<Mutex<Option<ProgressBar>>>,
}

impl Console {
    /// Runs `print` with the progress line out of the way.
    pub fn aside<T>(&self, print: impl FnOnce() -> T) -> T {
        match &*self.bar.lock() {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }

    pub fn message(&self, line: impl Display) {
        self.aside(|| print_error(line));
    }

    /// Shows progress on a terminal until the result is dropped. `fraction` says how much is done, if it knows.
    pub fn show_progress(&self, fraction: impl Fn() -> Option<f64> + Send + 'static) -> Option<Progress> {
        if !io::stderr().is_terminal() {
            return None;
        }
        let shared = self.bar.clone();
        *shared.lock() = Some(ProgressBar::hidden());
        let ticker = tokio::spawn(async move {
            tokio::time::sleep(PATIENCE).await;
            loop {
                if let Some(Some(bar)) = shared.try_lock().as_deref() {
                    draw(bar, fraction());
                }
                tokio::time::sleep(TICK).await;
            }
        });
        Some(Progress { console: self.clone(), ticker })
    }
}

fn draw(bar: &ProgressBar, fraction: Option<f64>) {
    const STEPS: u64 = 1000;
    if bar.is_hidden() {
        bar.set_draw_target(indicatif::ProgressDrawTarget::stderr());
        bar.set_length(STEPS);
    }
    let template =
        if fraction.is_some() { "{spinner} {bar:40} {percent}% read, {elapsed}" } else { "{spinner} {elapsed}" };
    ProgressStyle::with_template(template).into_iter().for_each(|style| bar.set_style(style));
    bar.set_position((fraction.unwrap_or(0.0) * STEPS as f64) as u64);
    bar.tick();
}

pub struct Progress {
    console: Console,
    ticker: JoinHandle<()>,
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.ticker.abort();
        if let Some(bar) = self.console.bar.lock().take() {
            bar.finish_and_clear();
        }
    }
}
