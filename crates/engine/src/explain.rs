//! Plans as text.

use std::collections::HashSet;
use std::fmt::{Display, Write};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use datafusion::common::human_readable_size;
use datafusion::logical_expr::LogicalPlan;
use datafusion::physical_plan::displayable;
use skep_analyzer::plan::{Shared, extension};

use crate::basic::ByBucket;
use crate::operator::{Counters, Node, Plan, partitions};

/// A node on each line, with its inputs indented below it. The input of a shared node is shown at its first use.
pub fn explain_logical(plan: &LogicalPlan) -> String {
    let (mut text, mut pending, mut shown) = (String::new(), vec![(plan, 0)], HashSet::new());
    while let Some((node, depth)) = pending.pop() {
        let _ = writeln!(text, "{}", line(&node.display(), depth));
        if extension::<Shared>(node).is_none_or(|shared| shown.insert(shared.id)) {
            pending.extend(node.inputs().into_iter().rev().map(|input| (input, depth + 1)));
        }
    }
    text
}

fn line(node: &dyn Display, depth: usize) -> String {
    "  ".repeat(depth) + &node.to_string().trim_end().replace('\n', "\\n")
}

/// An operator on each line, with its inputs indented below it. A join's first input is its build side.
pub fn explain(plan: &Plan, estimate: &dyn Fn(&Plan) -> Option<f64>, analyze: bool) -> String {
    // The copies of an operator, one for each bucket, share a line.
    let (mut text, mut pending) = (String::new(), vec![(vec![plan], 0)]);
    let mut shown = HashSet::new();
    while let Some((copies, depth)) = pending.pop() {
        let plan = copies[0];
        // A shared subplan is shown once.
        if !shown.insert(Arc::as_ptr(plan).addr()) {
            continue;
        }
        text += &line(&displayable(plan.as_ref()).one_line(), depth);
        let mut facts = Vec::from_iter((partitions(plan) > 1).then(|| format!("threads={}", partitions(plan))));
        facts.extend(estimate(plan).map(|rows| format!("estimate={rows:.0}")));
        facts.extend(if analyze { figures(&copies) } else { Vec::new() });
        let _ = if facts.is_empty() { writeln!(text) } else { writeln!(text, " ({})", facts.join(", ")) };

        if plan.name() == ByBucket::NAME {
            pending.push((plan.children(), depth + 1));
            continue;
        }
        let input = |position: usize| copies.iter().map(|copy| copy.children()[position]).collect();
        pending.extend((0..plan.children().len()).rev().map(|position| (input(position), depth + 1)));
    }
    text
}

fn figures(copies: &[&Plan]) -> Vec<String> {
    let total = |plans: &[&Plan], counter: fn(&Counters) -> u64| -> u64 {
        plans.iter().filter_map(|plan| plan.downcast_ref::<Node>()).map(|node| counter(&node.counters)).sum()
    };
    let inputs: Vec<_> = copies.iter().flat_map(|copy| copy.children()).collect();
    let time = total(copies, |it| it.polled_nanos.load(Relaxed) + it.spawned_nanos.load(Relaxed));
    let own = time.saturating_sub(total(&inputs, |it| it.polled_nanos.load(Relaxed)));
    let mut figures =
        vec![format!("rows={}", total(copies, |it| it.rows.load(Relaxed))), format!("time={:.1} ms", own as f64 / 1e6)];
    if let spilled @ 1.. = total(copies, |it| it.spilled_bytes.load(Relaxed)) {
        figures.push(format!("spilled={}", human_readable_size(spilled as usize)));
    }
    figures
}

/// The counters of all operators, in an order that is the same for plans of one shape.
pub fn counters(plan: &Plan) -> impl Iterator<Item = &Counters> {
    let (mut pending, mut seen) = (vec![plan], HashSet::new());
    let mut is_new = move |plan: &&Plan| seen.insert(Arc::as_ptr(plan).addr());
    let next = move || pending.pop().inspect(|plan| pending.extend(plan.children().into_iter().filter(&mut is_new)));
    let plans = std::iter::from_fn(next);
    plans.filter_map(|plan| Some(&*plan.downcast_ref::<Node>()?.counters))
}
