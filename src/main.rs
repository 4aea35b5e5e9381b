//! The `skep` command: Hive's classic command line.

mod arguments;
mod cluster;
mod config;
mod console;
mod editor;
mod failure;
mod inspect;
mod interrupt;
mod launcher;
mod memory;
mod password;
mod rows;
mod runtime;
mod serve;
mod shell;
mod subcommands;
mod trash;
mod users;

use std::process::ExitCode;

use failure::Exit;
use launcher::{Launch, Service};
use skep_syntax::STACK_SIZE;
use subcommands::Subcommand;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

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
    if let Some(subcommand) = Subcommand::requested() {
        start_log(matches!(subcommand, Subcommand::Serve(_)))?;
        return subcommand.run();
    }
    let launch = Launch::read()?;
    let is_server = launch.service == Service::Server;
    start_log(is_server)?;
    let options = arguments::parse(launch)?;
    let config = options.config()?;
    if is_server {
        serve::start(config)
    } else {
        runtime::with_runtime(|runtime| shell::run(&options, config, runtime))
    }
}

/// Logs to standard error, if `SKEP_LOG` gives a level, or a list such as `warn,skep_server=debug`.
fn start_log(is_server: bool) -> Result<(), Exit> {
    let usual = is_server.then_some("skep_server=warn");
    let chosen = std::env::var("SKEP_LOG").ok().filter(|levels| !levels.is_empty());
    let Some(levels) = chosen.as_deref().or(usual) else { return Ok(()) };
    let levels: Targets = levels.parse().map_err(|error| Exit::fatal(format_args!("SKEP_LOG={levels}: {error}")))?;
    tracing_subscriber::registry()
        .with(tracing_subscriber::fmt::layer().with_writer(std::io::stderr))
        .with(levels)
        .init();
    Ok(())
}
