//! Orders the joins of a region: at each step, the one with the smallest result.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet};

use datafusion_expr::{Expr, JoinType};
use skep_analyzer::plan::build;
use skep_base::Result;

use super::{Part, Reducer, Region};
use crate::filters::equated_columns;

struct Graph {
    /// A join leaves its result in the place of its first input, and removes the second.
    parts: BTreeMap<usize, Part>,
    /// The part that has each column.
    owners: HashMap<String, usize>,
    /// Sets of columns that are all equal. Any two parts that have one each can be joined on them.
    classes: Vec<Vec<String>>,
    conditions: Vec<Expr>,
    reducers: BTreeMap<usize, Reducer>,
    /// The steps that have been weighed, best first, with the bits of their rows and the time of weighing.
    offers: BinaryHeap<Reverse<(u64, Step, usize)>>,
    /// The time, counted in steps, at which each part last changed. Older offers for it are void.
    changed: Vec<usize>,
    now: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    Join(usize, usize),
    Reduce { reducer: usize, part: usize },
}

pub(super) fn join_all(Region { parts, mut conditions, reducers }: Region) -> Result<Part> {
    let count = parts.len();
    let parts: BTreeMap<_, _> = parts.into_iter().enumerate().collect();
    let owners = parts.iter().flat_map(|(&index, part)| build::ids(&part.plan).map(move |id| (id.to_owned(), index)));
    let owners: HashMap<_, _> = owners.collect();
    let classes = take_classes(&mut conditions, &owners);
    let (reducers, offers) = (reducers.into_iter().enumerate().collect(), BinaryHeap::new());
    let mut graph = Graph { parts, owners, classes, conditions, reducers, offers, changed: vec![0; count], now: 0 };
    (0..count).for_each(|part| graph.offer_steps(part));
    while let Some(step) = graph.best_offer().or_else(|| graph.smallest_product()) {
        graph.take(step)?;
    }
    let (_, Part { plan, estimate, side }) = graph.parts.pop_first().expect("a region has a part");
    Ok(Part { estimate: estimate.filtered(&graph.conditions), plan: build::filter(plan, graph.conditions)?, side })
}

/// Takes the equalities of columns out of `conditions`, but for those that would put two of one part in a class.
fn take_classes(conditions: &mut Vec<Expr>, owners: &HashMap<String, usize>) -> Vec<Vec<String>> {
    let (mut classes, mut class_of) = (Vec::<Vec<String>>::new(), HashMap::new());
    conditions.retain(|condition| {
        let Some((a, b)) = equated_columns(condition) else { return true };
        let [a, b] = [a, b].map(|id| {
            *class_of.entry(id.to_owned()).or_insert_with(|| {
                classes.push(vec![id.to_owned()]);
                classes.len() - 1
            })
        });
        let overlap = classes[a].iter().any(|first| classes[b].iter().any(|second| owners[first] == owners[second]));
        if !overlap {
            let merged = std::mem::take(&mut classes[b]);
            class_of.extend(merged.iter().map(|id| (id.clone(), a)));
            classes[a].extend(merged);
        }
        overlap && a != b
    });
    classes.retain(|class| class.len() > 1);
    classes
}

impl Graph {
    fn parts_of<'e>(&self, exprs: impl IntoIterator<Item = &'e Expr>) -> BTreeSet<usize> {
        let columns = exprs.into_iter().flat_map(Expr::column_refs);
        columns.filter_map(|column| self.owners.get(&column.name).copied()).collect()
    }

    /// Weighs the steps that `part` could take.
    fn offer_steps(&mut self, part: usize) {
        let rows_of = |part: usize| &self.parts[&part].estimate;
        let mut steps = Vec::new();
        for ((a, b), conditions) in self.edges(part) {
            // Without a key every pair of rows is tried, however few are kept.
            let conditions = if conditions.iter().any(is_equality) { conditions } else { Vec::new() };
            steps.push((rows_of(a).join_rows(rows_of(b), JoinType::Inner, &conditions), Step::Join(a, b)));
        }
        for (&reducer, Reducer { rows, kind, conditions }) in &self.reducers {
            let needed = self.parts_of(conditions);
            if needed.len() <= 1 && part == needed.first().copied().unwrap_or(0) {
                steps
                    .push((rows_of(part).join_rows(&rows.estimate, *kind, conditions), Step::Reduce { reducer, part }));
            }
        }
        // The bits of positive numbers are in their order.
        self.offers.extend(steps.into_iter().map(|(rows, step)| Reverse((rows.to_bits(), step, self.now))));
    }

    fn best_offer(&mut self) -> Option<Step> {
        loop {
            let Reverse((_, step, time)) = self.offers.pop()?;
            let changed = match step {
                Step::Join(a, b) => self.changed[a].max(self.changed[b]),
                Step::Reduce { part, .. } => self.changed[part],
            };
            if changed <= time {
                return Some(step);
            }
        }
    }

    fn smallest_product(&self) -> Option<Step> {
        let mut by_size: Vec<_> = self.parts.iter().collect();
        by_size.sort_by(|a, b| a.1.estimate.rows.total_cmp(&b.1.estimate.rows));
        let [(a, _), (b, _), ..] = by_size[..] else { return None };
        Some(Step::Join(*a.min(b), *a.max(b)))
    }

    /// The conditions between `part` and each other part that has any, by the pair in ascending order.
    fn edges(&self, part: usize) -> BTreeMap<(usize, usize), Vec<Expr>> {
        let mut edges = BTreeMap::<_, Vec<_>>::new();
        for class in self.classes.iter().filter(|class| class.iter().any(|id| self.owners[id] == part)) {
            let members: BTreeMap<_, _> = class.iter().rev().map(|id| (self.owners[id], id)).collect();
            for &other in members.keys().filter(|other| **other != part) {
                let (a, b) = (part.min(other), part.max(other));
                edges.entry((a, b)).or_default().push(build::column(members[&a]).eq(build::column(members[&b])));
            }
        }
        for condition in &self.conditions {
            if let [a, b] = Vec::from_iter(self.parts_of([condition]))[..]
                && (a == part || b == part)
            {
                edges.entry((a, b)).or_default().push(condition.clone());
            }
        }
        edges
    }

    fn take(&mut self, step: Step) -> Result<()> {
        self.now += 1;
        let (place, result) = match step {
            Step::Reduce { reducer, part } => {
                let Reducer { rows, kind, conditions } = self.reducers.remove(&reducer).expect("it is offered once");
                (part, self.remove(part).join(rows, kind, conditions, None)?)
            }
            Step::Join(a, b) => {
                let conditions = self.edges(b).remove(&(a, b)).unwrap_or_default();
                let taken: HashSet<_> = conditions.iter().collect();
                self.conditions.retain(|condition| !taken.contains(condition));
                self.owners.values_mut().filter(|owner| **owner == b).for_each(|owner| *owner = a);
                (a, self.remove(a).join(self.remove(b), JoinType::Inner, conditions, None)?)
            }
        };
        self.parts.insert(place, result);
        self.offer_steps(place);
        Ok(())
    }

    fn remove(&mut self, part: usize) -> Part {
        self.changed[part] = self.now;
        self.parts.remove(&part).expect("a step names parts that exist")
    }
}

fn is_equality(condition: &Expr) -> bool {
    use datafusion_expr::Operator::{Eq, IsNotDistinctFrom};
    matches!(condition, Expr::BinaryExpr(comparison) if matches!(comparison.op, Eq | IsNotDistinctFrom))
}
