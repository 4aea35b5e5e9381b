//! `skep serve`: HiveServer2.

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use skep_driver::Config;
use skep_server::Server;
use tokio::runtime::{Builder, Handle};

use crate::config::{self, assignment};
use crate::console::print;
use crate::failure::Exit;
use crate::interrupt::Signals;
use crate::memory;
use crate::runtime::with_runtime;

#[derive(clap::Args)]
pub struct Arguments {
    /// Change a setting of the server, and of its sessions
    #[arg(long, value_name = "KEY=VALUE")]
    hiveconf: Vec<String>,
}

pub fn run(arguments: Arguments) -> Result<(), Exit> {
    let settings = Vec::from_iter(arguments.hiveconf.iter().map(|pair| assignment(pair)));
    start(config::load(None, &[], &settings)?)
}

pub fn start(config: Config) -> Result<(), Exit> {
    config::warn_of_unused_metastore(&config);
    // Each session has a socket and the metastore open, so the usual 1,024 files would not last for long.
    let maximum = getrlimit(Resource::Nofile).maximum;
    let _ = setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum });
    memory::prepare_for_many_threads();
    memory::return_when_idle();
    with_runtime(|statements| {
        let connections = Builder::new_multi_thread().enable_all().build().map_err(Exit::fatal)?;
        let outcome = connections.block_on(serve(config, statements.handle().clone()));
        connections.shutdown_background();
        outcome
    })
}

async fn serve(config: Config, statements: Handle) -> Result<(), Exit> {
    let mut signals = Signals::listen()?;
    let server = Server::bind(config, statements).await?;
    server.greeting()?.iter().try_for_each(print)?;
    server
        .run(async || {
            signals.next().await;
        })
        .await;
    Ok(())
}
