//! What `skep` does besides running HiveQL. These are read by clap; Hive's own options are not.

use clap::{CommandFactory, Parser};

use crate::console::print;
use crate::failure::Exit;

/// Apache Hive as one fast native binary
#[derive(Parser)]
#[command(name = "skep", version)]
pub enum Subcommand {
    /// Serve beeline, JDBC and other clients of HiveServer2
    Serve(crate::serve::Arguments),
    /// List, add or remove the server's users
    Users {
        #[command(subcommand)]
        action: Option<crate::users::Action>,
    },
    /// Start a cluster's scheduler
    Scheduler(crate::cluster::SchedulerArguments),
    /// Start an executor, which runs a scheduler's tasks
    Executor(crate::cluster::ExecutorArguments),
    /// Make a folder of certificates for another machine of the cluster
    Certificates { folder: std::path::PathBuf },
    /// Find errors and traps in scripts, without running them
    Check(crate::inspect::check::Arguments),
    /// Show which tables and columns feed which, across scripts
    Lineage(crate::inspect::lineage::Arguments),
    /// Run unit tests of scripts, each in a throwaway warehouse
    Test(crate::inspect::test::Arguments),
    /// List, restore or destroy removed data
    Trash {
        #[command(subcommand)]
        action: Option<crate::trash::Action>,
    },
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page, in roff
    Man,
}

impl Subcommand {
    /// The subcommand that the process was called with, if its first argument names one.
    pub fn requested() -> Option<Self> {
        let name = &std::env::args_os().nth(1)?.into_string().ok()?;
        (name == "help" || <Self as clap::Subcommand>::has_subcommand(name)).then(Self::parse)
    }

    pub fn run(self) -> Result<(), Exit> {
        match self {
            Self::Serve(arguments) => crate::serve::run(arguments),
            Self::Users { action } => crate::users::run(action),
            Self::Scheduler(arguments) => crate::cluster::scheduler(arguments),
            Self::Executor(arguments) => crate::cluster::executor(arguments),
            Self::Certificates { folder } => crate::cluster::certificates(&folder),
            Self::Check(arguments) => crate::inspect::check::run(arguments),
            Self::Lineage(arguments) => crate::inspect::lineage::run(arguments),
            Self::Test(arguments) => crate::inspect::test::run(arguments),
            Self::Trash { action } => crate::trash::run(action),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut whole_command(), "skep", &mut script);
                print(String::from_utf8_lossy(&script))
            }
            Self::Man => Ok(clap_mangen::Man::new(whole_command()).render(&mut std::io::stdout())?),
        }
    }
}

pub fn print_help() -> Result<(), Exit> {
    print(whole_command().render_help())
}

/// The subcommands and Hive's options together, to be shown and not to be parsed.
fn whole_command() -> clap::Command {
    let command = Subcommand::command().subcommand_required(false).args_conflicts_with_subcommands(true);
    command
        .about("Runs HiveQL. Without -e or -f, statements come from standard input.")
        .disable_help_flag(true)
        .disable_version_flag(true)
        .args(crate::arguments::described())
}
