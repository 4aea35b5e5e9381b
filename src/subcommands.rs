//! What `skep` does besides running HiveQL. These are read by clap; Hive's own options are not.

use std::io::{self, Write};

use clap::{CommandFactory, Parser};
use clap_mangen::roff::{Roff, roman};
use skep_base::nearest;

use crate::console::print;
use crate::failure::Exit;

/// Apache Hive as one fast native binary
#[derive(Parser)]
#[command(name = "skep", version, after_help = "For the options that run HiveQL, see skep --help.")]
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
    /// The subcommand that the process was called with, if its first argument names one. Hive's command line would
    /// pass over a misspelt name and wait for statements, so clap gets that too, to refuse it.
    pub fn requested() -> Option<Self> {
        let first = std::env::args_os().nth(1)?.into_string().ok().filter(|first| !first.starts_with('-'))?;
        let command = Self::command();
        let names = || command.get_subcommands().map(clap::Command::get_name).chain(["help"]);
        (names().any(|name| name == first) || nearest(&first, names()).is_some()).then(Self::parse)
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
            Self::Man => Ok(write_man(&mut io::stdout())?),
        }
    }
}

pub fn print_help() -> Result<(), Exit> {
    print(whole_command().render_help())
}

/// One page for all. clap's own would send the reader to a page for each subcommand.
fn write_man(out: &mut dyn Write) -> io::Result<()> {
    let page = clap_mangen::Man::new(whole_command());
    page.render_title(out)?;
    page.render_name_section(out)?;
    page.render_synopsis_section(out)?;
    page.render_options_section(out)?;
    let (mut command, mut sections) = (Subcommand::command().disable_help_subcommand(true), Roff::new());
    command.build();
    for subcommand in command.get_subcommands_mut() {
        sections.control("SH", ["SKEP", &subcommand.get_name().to_uppercase()]).control("nf", []);
        for line in subcommand.render_help().to_string().lines() {
            sections.text([roman(line)]);
        }
        sections.control("fi", []);
    }
    sections.to_writer(out)
}

/// The subcommands and Hive's options together, to be shown and not to be parsed.
fn whole_command() -> clap::Command {
    let command = Subcommand::command().subcommand_required(false).args_conflicts_with_subcommands(true);
    command
        .about("Runs HiveQL. Without -e or -f, statements come from standard input.")
        .after_help(None)
        .disable_help_flag(true)
        .disable_version_flag(true)
        .args(crate::arguments::described())
}
