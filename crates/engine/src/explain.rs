//! A physical plan as text.

use std::collections::HashSet;
use std::fmt::Write;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use datafusion::common::human_readable_size;
use datafusion::physical_plan::displayable;

use crate::basic::ByBucket;
use crate::operator::{Counters, Node, Plan, partitions};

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
        let line = displayable(plan.as_ref()).one_line().to_string();
        let _ = write!(text, "{:indent$}{}", "", line.trim_end().replace('\n', "\\n"), indent = 2 * depth);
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
    let mut pending = vec![plan];
    let plans = std::iter::from_fn(move || pending.pop().inspect(|plan| pending.extend(plan.children())));
    plans.filter_map(|plan| Some(&*plan.downcast_ref::<Node>()?.counters))
}
