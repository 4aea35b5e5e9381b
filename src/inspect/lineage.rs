//! `skep lineage`

use skep_inspect::Rule;
use skep_inspect::lineage::Direction;

use super::{Scripts, count, visible};
use crate::console::{print, warn};
use crate::failure::Exit;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    scripts: Scripts<Format>,
    /// Only what feeds this table or column
    #[arg(long, value_name = "NAME", conflicts_with = "downstream")]
    upstream: Option<String>,
    /// Only what this table or column feeds
    #[arg(long, value_name = "NAME")]
    downstream: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Dot,
    Html,
}

pub fn run(Arguments { scripts, upstream, downstream }: Arguments) -> Result<(), Exit> {
    let (survey, _) = scripts.survey(true)?;
    let gaps = survey.uncompiled + survey.findings.iter().filter(|it| it.rule == Rule::UNREAD).count();
    if gaps > 0 {
        let places = count(gaps, "place");
        warn(&format!("lineage may be missing from {places}; skep check says why"));
    }
    let start = upstream.map(|it| (it, Direction::Upstream)).or(downstream.map(|it| (it, Direction::Downstream)));
    let focus = start.map(|(name, direction)| survey.lineage.focus(&name, direction)).transpose()?;
    let part = focus.as_ref().map(|focus| focus.graph());
    let graph = part.as_ref().unwrap_or(&survey.lineage);
    let text = match scripts.format {
        Format::Text => visible(&focus.map_or_else(|| graph.text(), |focus| focus.tree())),
        Format::Json => graph.json(),
        Format::Dot => graph.dot(),
        Format::Html => graph.html(),
    };
    print(text.trim_end())
}
