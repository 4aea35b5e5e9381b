//! WITH queries: put in the place of each use, or computed once for all of them.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use datafusion_expr::{Expr, LogicalPlan, Operator};
use skep_analyzer::plan::build::{self, Ids};
use skep_analyzer::plan::walk::must_run_once;
use skep_analyzer::plan::{Shared, extension, with_fresh_names};
use skep_base::Result;

use crate::{below_choice, descend, nodes};

/// A query with more nodes isn't copied, or a chain in which each uses the last one twice would double at every step.
const MAX_COPIED_NODES: usize = 100;

type Rule<'r> = &'r dyn Fn(&LogicalPlan) -> Result<LogicalPlan>;

/// The inputs of shared nodes. One can only read those with lower ids.
type Bodies = BTreeMap<usize, LogicalPlan>;

/// The queries that go in the place of their uses, each with the number of those.
type Inlined = HashMap<usize, (LogicalPlan, usize)>;

/// Applies `narrow` to the plan and then to the shared plans that it reads, and `arrange` in the opposite order.
pub fn optimize_parts(plan: &LogicalPlan, ids: &Ids, narrow: Rule, arrange: Rule) -> Result<LogicalPlan> {
    let (root, mut bodies) = inline(plan, ids)?;
    let (root, mut demands, mut narrowed) = (narrow(&root)?, HashMap::new(), Vec::new());
    Demand::add(&root, &bodies, &mut demands);
    while let Some((id, body)) = bodies.pop_last() {
        let Some(Demand { columns, conditions, uses }) = demands.remove(&id) else { continue };
        let condition = (conditions.len() == uses).then(|| build::chain(conditions, Operator::Or)).flatten();
        let kept = build::columns(&body).into_iter().enumerate().filter(|(index, _)| columns.contains(index));
        let kept = kept.map(|(_, column)| column).collect();
        let body = narrow(&build::project(build::filter(body, condition.into_iter().collect())?, kept)?)?;
        Demand::add(&body, &bodies, &mut demands);
        narrowed.push((id, body, columns));
    }

    let mut finished = BTreeMap::new();
    for (id, body, columns) in narrowed.into_iter().rev() {
        finished.insert(id, (Arc::new(arrange(&attach(&body, &finished)?)?), columns));
    }
    arrange(&attach(&root, &finished)?)
}

/// Puts a query in the place of its uses if it has only one, or costs little more than reading its tables. Filters and
/// column lists then reach the tables.
fn inline(plan: &LogicalPlan, ids: &Ids) -> Result<(LogicalPlan, Bodies)> {
    let mut uses = BTreeMap::<usize, (&Shared, usize)>::new();
    let mut pending = vec![plan];
    while let Some(plan) = pending.pop() {
        for shared in nodes(plan).filter_map(extension::<Shared>) {
            let (_, count) = uses.entry(shared.id).or_insert((shared, 0));
            *count += 1;
            pending.extend((*count == 1).then_some(&*shared.input));
        }
    }
    let (mut inlined, mut kept) = (Inlined::new(), Bodies::new());
    for (id, (shared, count)) in uses {
        let body = expand(&shared.input, &inlined, ids)?;
        let is_cheap = || nodes(&body).nth(MAX_COPIED_NODES).is_none() && !nodes(&body).any(must_run_once);
        if !shared.pinned && (count == 1 || is_cheap()) {
            inlined.insert(id, (body, count));
        } else {
            kept.insert(id, body);
        }
    }
    Ok((expand(plan, &inlined, ids)?, kept))
}

fn expand(plan: &LogicalPlan, inlined: &Inlined, ids: &Ids) -> Result<LogicalPlan> {
    let Some((shared, (body, uses))) = extension::<Shared>(plan).and_then(|it| Some((it, inlined.get(&it.id)?))) else {
        return descend(plan, |input| expand(input, inlined, ids));
    };
    // A single use keeps the names, or a long chain of queries would be copied again at each link.
    let body = if *uses == 1 { body.clone() } else { with_fresh_names(body, ids)? };
    let body = shared.hints.attach(&body)?;
    let outputs = build::columns(&body).into_iter().zip(build::ids(plan)).map(|(column, id)| build::named(column, id));
    build::project(body, outputs.collect())
}

/// What the readers of a shared plan want of it, taken together.
#[derive(Default)]
struct Demand {
    columns: BTreeSet<usize>,
    /// The filters right above its uses. If each use has one, a row that fails them all is not wanted.
    conditions: Vec<Expr>,
    uses: usize,
}

impl Demand {
    /// Adds what `reader` wants of the shared plans that it reads.
    fn add(reader: &LogicalPlan, bodies: &Bodies, demands: &mut HashMap<usize, Self>) {
        let used = LazyCell::new(|| {
            build::used(&Vec::from_iter(nodes(reader).flat_map(LogicalPlan::expressions).chain(build::columns(reader))))
        });
        for node in nodes(reader) {
            if let Some(shared) = extension::<Shared>(node) {
                let demand = demands.entry(shared.id).or_default();
                let wanted = build::ids(node).enumerate().filter(|(_, id)| shared.pinned || used.contains(*id));
                demand.columns.extend(wanted.map(|(index, _)| index));
                demand.uses += 1;
            } else if let LogicalPlan::Filter(filter) = node
                && let source = below_choice(&filter.input).unwrap_or(&filter.input)
                && let Some(shared) = extension::<Shared>(source).filter(|shared| !shared.pinned)
                && !filter.predicate.is_volatile()
            {
                let names = build::ids(source).map(str::to_owned).zip(build::columns(&bodies[&shared.id])).collect();
                let condition = build::substitute(filter.predicate.clone(), &names);
                demands.entry(shared.id).or_default().conditions.push(condition);
            }
        }
    }
}

/// Gives each shared node its finished input, which has only the listed ones of its columns left.
fn attach(plan: &LogicalPlan, finished: &BTreeMap<usize, (Arc<LogicalPlan>, BTreeSet<usize>)>) -> Result<LogicalPlan> {
    let Some(shared) = extension::<Shared>(plan) else { return descend(plan, |input| attach(input, finished)) };
    let (input, columns) = &finished[&shared.id];
    let schema = build::schema(columns.iter().map(|&index| shared.schema.fields()[index].clone()))?;
    Ok(build::node(Shared { input: input.clone(), schema, ..*shared }))
}
