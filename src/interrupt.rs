//! Ctrl-C and SIGTERM.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::sync::watch;

use crate::failure::Exit;
use crate::runtime::GRACE;

/// The signals that ask a process to stop. From now on they don't end it by themselves.
pub struct Signals {
    interrupt: Signal,
    terminate: Signal,
}

impl Signals {
    /// Starts listening, on the current runtime.
    pub fn listen() -> Result<Self, Exit> {
        let listen = |kind| signal(kind).map_err(Exit::fatal);
        Ok(Self { interrupt: listen(SignalKind::interrupt())?, terminate: listen(SignalKind::terminate())? })
    }

    /// Waits for one, and gives the exit code that stands for it.
    pub async fn next(&mut self) -> Exit {
        tokio::select! {
            _ = self.interrupt.recv() => Exit::INTERRUPTED,
            _ = self.terminate.recv() => Exit::TERMINATED,
        }
    }
}

/// A shell's signals. The first cancels the running statement; a second, or one between statements, ends the process.
#[derive(Clone)]
pub struct Interrupts {
    /// Whether a statement is running that the next signal would cancel.
    armed: Arc<AtomicBool>,
    terminated: Arc<AtomicBool>,
    cancel: watch::Sender<()>,
}

impl Interrupts {
    /// Starts listening, on the current runtime.
    pub fn listen() -> Result<Self, Exit> {
        let interrupts = Self { armed: Arc::default(), terminated: Arc::default(), cancel: watch::Sender::new(()) };
        tokio::spawn(interrupts.clone().follow(Signals::listen()?));
        Ok(interrupts)
    }

    async fn follow(self, mut signals: Signals) {
        let Exit(code) = loop {
            let exit = signals.next().await;
            self.terminated.store(exit == Exit::TERMINATED, Ordering::SeqCst);
            if !self.armed.swap(false, Ordering::SeqCst) {
                break exit;
            }
            self.cancel.send_replace(());
            // A scheduler may send no second signal, and a statement that blocks doesn't notice the first.
            if exit == Exit::TERMINATED {
                break tokio::time::timeout(GRACE, signals.next()).await.unwrap_or(exit);
            }
        };
        std::process::exit(code.into())
    }

    /// Whether the last signal was SIGTERM, which also ends a prompt.
    pub fn is_terminated(&self) -> bool {
        self.terminated.load(Ordering::SeqCst)
    }

    /// Runs the work, or drops it and gives `None` on a signal.
    pub async fn guard<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        let mut cancelled = self.cancel.subscribe();
        self.armed.store(true, Ordering::SeqCst);
        let outcome = tokio::select! {
            biased;
            _ = cancelled.changed() => None,
            outcome = work => Some(outcome),
        };
        // Work that blocks can finish without noticing the signal.
        outcome.filter(|_| self.armed.swap(false, Ordering::SeqCst))
    }
}
