//! The `skep` command: Hive's classic command line.

mod arguments;
mod cluster;
mod console;
mod editor;
mod failure;
mod inspect;
mod interrupt;
mod password;
mod rows;
mod serve;
mod shell;
mod subcommands;
mod trash;
mod users;

use std::process::ExitCode;
use std::time::Duration;

use failure::Exit;
use skep_syntax::STACK_SIZE;
use subcommands::Subcommand;
use tokio::runtime::Runtime;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// How long the tasks of a cancelled job get to clean up.
const GRACE: Duration = Duration::from_secs(5);

fn main() -> ExitCode {
    let worker = std::thread::Builder::new().name("skep".into()).stack_size(STACK_SIZE).spawn(run);
    let Exit(code) = match worker.map(|worker| worker.join()) {
        Ok(Ok(outcome)) => outcome.err().unwrap_or(Exit::SUCCESS),
        Ok(Err(panic)) => std::panic::resume_unwind(panic),
        Err(error) => Exit::fatal(error),
    };
    ExitCode::from(code)
}

fn run() -> Result<(), Exit> {
    let subcommand = std::env::args_os().nth(1).and_then(|first| Subcommand::requested(&first));
    start_log(matches!(subcommand, Some(Subcommand::Serve(_))).then_some("skep_server=warn"))?;
    if let Some(subcommand) = subcommand {
        return subcommand.run();
    }
    let options = arguments::parse(std::env::args_os())?;
    with_runtime(|runtime| shell::run(&options, runtime))
}

/// Lends `work` a runtime whose threads have the stack that deep statements need.
fn with_runtime<T>(work: impl FnOnce(&Runtime) -> Result<T, Exit>) -> Result<T, Exit> {
    let runtime = tokio::runtime::Builder::new_multi_thread().thread_stack_size(STACK_SIZE).enable_all().build();
    let runtime = runtime.map_err(Exit::fatal)?;
    let outcome = work(&runtime);
    runtime.shutdown_timeout(GRACE);
    outcome
}

/// Logs to standard error, if `SKEP_LOG` gives a level, or a list such as `warn,skep_server=debug`.
fn start_log(usual: Option<&str>) -> Result<(), Exit> {
    let chosen = std::env::var("SKEP_LOG").ok().filter(|levels| !levels.is_empty());
    let Some(levels) = chosen.as_deref().or(usual) else { return Ok(()) };
    let levels: Targets = levels.parse().map_err(|error| Exit::fatal(format_args!("SKEP_LOG={levels}: {error}")))?;
    tracing_subscriber::registry()
        .with(tracing_subscriber::fmt::layer().with_writer(std::io::stderr))
        .with(levels)
        .init();
    Ok(())
}
