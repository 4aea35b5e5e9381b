//! `skep serve`: HiveServer2.

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use skep_driver::Config;
use skep_server::Server;
use tokio::runtime::{Builder, Handle};
use tokio::signal::unix::{SignalKind, signal};

use crate::arguments::{Options, assignment};
use crate::console::print;
use crate::failure::Exit;

#[derive(clap::Args)]
pub struct Arguments {
    /// Change a setting of the server, and of its sessions
    #[arg(long, value_name = "KEY=VALUE")]
    hiveconf: Vec<String>,
}

pub fn run(arguments: Arguments) -> Result<(), Exit> {
    let settings = arguments.hiveconf.iter().map(|pair| assignment(pair)).collect();
    let config = Options { settings, ..Options::default() }.config()?;
    // Each session has a socket and the metastore open, so the usual 1,024 files would not last for long.
    let maximum = getrlimit(Resource::Nofile).maximum;
    let _ = setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum });
    crate::with_runtime(|statements| {
        let connections = Builder::new_multi_thread().enable_all().build().map_err(Exit::fatal)?;
        let outcome = connections.block_on(serve(config, statements.handle().clone()));
        connections.shutdown_background();
        outcome
    })
}

async fn serve(config: Config, statements: Handle) -> Result<(), Exit> {
    let mut terminate = signal(SignalKind::terminate()).map_err(Exit::fatal)?;
    let mut interrupt = signal(SignalKind::interrupt()).map_err(Exit::fatal)?;
    let server = Server::bind(config, statements).await?;
    server.greeting()?.iter().try_for_each(print)?;
    let stop = async || {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    };
    server.run(stop).await;
    Ok(())
}
