//! `skep scheduler`, `skep executor` and `skep certificates`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use skep_base::Result;
use skep_cluster::{Certificates, ExecutorOptions, Scheduler};
use skep_driver::Config;

use crate::console::print_error;
use crate::failure::Exit;
use crate::interrupt::Signals;
use crate::memory;
use crate::runtime::{threads, with_runtime, with_threads};

#[derive(clap::Args)]
pub struct SchedulerArguments {
    /// The address to listen on; 0.0.0.0 takes executors and drivers from other machines
    #[arg(long, default_value = "127.0.0.1")]
    host: String,
    /// 0 takes a free one
    #[arg(long, default_value_t = 50050)]
    port: u16,
}

#[derive(clap::Args)]
pub struct ExecutorArguments {
    #[arg(long, value_name = "HOST:PORT", default_value = "127.0.0.1:50050")]
    scheduler: String,
    /// The threads for tasks [default: one for each core]
    #[arg(long)]
    cores: Option<NonZeroUsize>,
    /// Where the others reach this executor [default: its address on the way to the scheduler]
    #[arg(long)]
    host: Option<String>,
    /// 0 takes a free one
    #[arg(long, default_value_t = 0)]
    port: u16,
    /// Where the rows between stages are kept [default: shuffle/ in skep's home]
    #[arg(long, value_name = "FOLDER")]
    scratch: Option<PathBuf>,
}

pub fn scheduler(SchedulerArguments { host, port }: SchedulerArguments) -> Result<(), Exit> {
    let certificates = certificates_of(&Config::load()?);
    until_signal(async {
        let scheduler = Scheduler::listen(&host, port, certificates).await?;
        print_error(format_args!("The scheduler listens on {}", scheduler.address));
        scheduler.serve().await
    })
}

pub fn executor(ExecutorArguments { scheduler, cores, host, port, scratch }: ExecutorArguments) -> Result<(), Exit> {
    let config = Config::load()?;
    let cores = threads(cores);
    memory::return_when_idle();
    with_threads(cores, |tasks| {
        let options = ExecutorOptions {
            scheduler,
            host,
            port,
            cores,
            scratch: scratch.unwrap_or_else(|| config.home().join("shuffle")),
            certificates: certificates_of(&config),
            threads: tasks.handle().clone(),
        };
        let worker = skep_engine::worker(config.settings().clone(), config.home().to_owned());
        until_signal(skep_cluster::run_executor(options, worker, &|line| print_error(line)))
    })
}

pub fn certificates(folder: &std::path::Path) -> Result<(), Exit> {
    Ok(certificates_of(&Config::load()?).issue(folder)?)
}

fn certificates_of(config: &Config) -> Certificates {
    Certificates::locate(config.settings().text("skep.cluster.certificates"), config.home())
}

/// Ctrl-C and SIGTERM drop the service, which removes its files.
fn until_signal(service: impl Future<Output = Result<()>>) -> Result<(), Exit> {
    with_runtime(|runtime| {
        runtime.block_on(async {
            let mut signals = Signals::listen()?;
            tokio::select! {
                outcome = service => Ok(outcome?),
                _ = signals.next() => Ok(()),
            }
        })
    })
}
