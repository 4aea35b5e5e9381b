//! What lies upstream or downstream of one column or table.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use skep_base::{Error, Result};

use super::{Graph, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Upstream,
    Downstream,
}

pub struct Focus<'g> {
    graph: &'g Graph,
    start: Target,
    direction: Direction,
    /// The next steps from each column or, if `start` is a table, from each table.
    steps: BTreeMap<Target, BTreeSet<Target>>,
}

impl Graph {
    /// `name` is `[database.]table[.column]`.
    pub fn focus(&self, name: &str, direction: Direction) -> Result<Focus<'_>> {
        let start = self.resolve(&name.to_lowercase().replace('`', ""))?;
        let mut steps = BTreeMap::<_, BTreeSet<_>>::new();
        let mut link = |source: Target, target: Target| {
            let (from, to) = if direction == Direction::Upstream { (target, source) } else { (source, target) };
            steps.entry(from).or_default().insert(to);
        };
        for (table, node) in &self.tables {
            if start.column.is_none() {
                node.inputs.iter().for_each(|input| link(whole(input), whole(table)));
                continue;
            }
            for column in &node.columns {
                column.sources().into_iter().for_each(|source| link(source.clone(), part(table, &column.name)));
            }
        }
        Ok(Focus { graph: self, start, direction, steps })
    }

    fn resolve(&self, name: &str) -> Result<Target> {
        let all = self.tables.iter().flat_map(|(table, node)| {
            node.columns.iter().map(|column| part(table, &column.name)).chain([whole(table)])
        });
        let all: BTreeMap<String, Target> = all.map(|target| (target.to_string().to_lowercase(), target)).collect();
        let ending = format!(".{name}");
        let near: Vec<&str> = all.keys().map(String::as_str).filter(|full| full.ends_with(&ending)).collect();
        match (all.get(name), near.as_slice()) {
            (Some(target), _) => Ok(target.clone()),
            (None, [only]) => Ok(all[*only].clone()),
            (None, []) => Err(Error::semantic(format_args!("No script reads or writes a table or column {name}"))
                .suggest(name, all.keys().map(String::as_str))),
            (None, several) => Err(Error::semantic(format_args!("{name} could be any of {}", several.join(", ")))),
        }
    }
}

impl Focus<'_> {
    /// A line for each step, indented by its distance from the start.
    pub fn tree(&self) -> String {
        let arrow = if self.direction == Direction::Upstream { "<- " } else { "-> " };
        self.walk().into_iter().fold(String::new(), |mut text, (depth, target, is_repeat)| {
            let (indent, arrow) = ("  ".repeat(depth), if depth == 0 { "" } else { arrow });
            let _ = writeln!(text, "{indent}{arrow}{target}{}", if is_repeat { " (see above)" } else { "" });
            text
        })
    }

    /// The part of the graph that the steps reach.
    pub fn graph(&self) -> Graph {
        let reached: BTreeSet<&Target> = self.walk().into_iter().map(|(_, target, _)| target).collect();
        let tables: BTreeSet<&String> = reached.iter().map(|target| &target.table).collect();
        let is_kept = |target: &Target| match self.start.column {
            Some(_) => reached.contains(target),
            None => tables.contains(&target.table),
        };
        let mut graph = Graph::default();
        for &name in &tables {
            let Some(mut node) = self.graph.tables.get(name).cloned() else { continue };
            node.inputs.retain(|input| tables.contains(input));
            node.columns.retain(|column| is_kept(&part(name, &column.name)));
            for column in &mut node.columns {
                let mut derivations = Vec::from_iter(std::mem::take(&mut column.derivations));
                derivations.iter_mut().for_each(|derivation| derivation.sources.retain(is_kept));
                column.derivations.extend(derivations);
            }
            graph.tables.insert(name.clone(), node);
        }
        graph
    }

    /// Depth first. What has further steps is followed only the first time.
    fn walk(&self) -> Vec<(usize, &Target, bool)> {
        let (mut pending, mut seen, mut walked) = (vec![(0, &self.start)], BTreeSet::new(), Vec::new());
        while let Some((depth, target)) = pending.pop() {
            let next = self.steps.get(target);
            let is_repeat = next.is_some() && !seen.insert(target);
            walked.push((depth, target, is_repeat));
            pending.extend(next.into_iter().flatten().rev().filter(|_| !is_repeat).map(|next| (depth + 1, next)));
        }
        walked
    }
}

fn whole(table: &str) -> Target {
    Target { table: table.to_owned(), column: None }
}

fn part(table: &str, column: &str) -> Target {
    Target { table: table.to_owned(), column: Some(column.to_owned()) }
}
