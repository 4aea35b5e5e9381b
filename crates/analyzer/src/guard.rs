//! What a confined user may read, and the row filters and column masks that shape it.
//!
//! The guard is asked as each table is met, before its columns are, so not even an error tells of what is withheld.

use std::cell::{Cell, OnceCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use skep_base::{Error, Result, Settings};
use skep_catalog::{Catalog, Policy, Table, TableName};
use skep_functions::{Context, Typed};
use skep_syntax::ast;
use skep_types::HiveType;

use crate::expr::Block;
use crate::frame::{Frame, OpenView};
use crate::plan::{Barrier, FETCH_DELETED_ROWS, build};
use crate::query::Position;
use crate::scope::{Qualifier, Relation, Scope, ScopeColumn, Visibility};
use crate::{Analyzer, Environment, Query, ResultColumn};

const TIME_ZONE: &str = "hive.local.time.zone";

/// Knows the user's rights. `view` is the view whose text asks, if one does: its owner may lend theirs.
pub trait Guard {
    /// Fails if nothing of the table may be read, unless it `is_target` of an UPDATE, DELETE or MERGE.
    fn clearance(&self, table: &Table, view: Option<&Table>, is_target: bool) -> Result<Clearance>;
    /// Fails unless an admin answers for `what`.
    fn require_admin(&self, what: &str, view: Option<&Table>) -> Result<()>;
    /// The error for naming a column that is withheld.
    fn refusal(&self, table: &Table, column: &str) -> Error;
    /// What the user may know of the catalog.
    fn catalog(&self) -> Result<Arc<dyn Catalog>>;
    /// The settings that policies are read with, which the user has no say in.
    fn policy_settings(&self) -> &Settings;
}

/// How one mention of a table may be read.
#[derive(Default)]
pub struct Clearance {
    /// The columns that may not be named. If there are any, neither may the virtual ones.
    pub withheld: BTreeSet<String>,
    pub policies: Vec<Policy>,
    /// Whether the user could not read all this but for the view.
    pub is_lent: bool,
}

/// What the guard has had to say about a statement.
#[derive(Default)]
pub(crate) struct Findings {
    policies: Cell<usize>,
    lent: Cell<usize>,
    /// Whether the view that is being read has met a table that it lends.
    is_lending: Cell<bool>,
    concealing: OnceCell<Context>,
}

impl Findings {
    /// What functions are bound with at this point of the statement.
    pub fn context<'c>(&'c self, usual: &'c Context) -> &'c Context {
        if self.is_lending.get() { self.concealing.get_or_init(|| usual.clone().concealing()) } else { usual }
    }
}

impl<'a> Analyzer<'a> {
    #[must_use]
    pub fn guarded(self, guard: Option<&'a dyn Guard>) -> Self {
        Self { guard, ..self }
    }

    /// Whether the plans so far read rows or values that the user may not see.
    pub fn conceals(&self) -> bool {
        self.findings.policies.get() + self.findings.lent.get() > 0
    }

    /// Fails if the policy can't be applied to the table.
    pub fn check_policy(&self, table: &Arc<Table>, policy: &Policy) -> Result<()> {
        let frame = self.frame();
        let relation = frame.contents(table.clone(), Qualifier::alias(&table.name.name), None, &[])?;
        frame.apply_policies(relation, table, std::slice::from_ref(policy), self.settings()).map(drop)
    }

    /// The rows of a table as the user may see them, with all its columns.
    pub fn visible_rows(&self, name: &ast::ObjectName) -> Result<Query> {
        let source = ast::TableSource { name: name.clone(), properties: Vec::new(), sample: None, alias: None };
        let Relation { plan, scope } = self.frame().named_source(&source)?;
        let shown = scope.star(None).map(ScopeColumn::permitted).collect::<Result<Vec<_>>>()?;
        let column = |it: &&ScopeColumn| (it.value.expr.clone(), ResultColumn::new(&it.name, it.value.ty.clone()));
        let (outputs, columns) = shown.iter().map(column).unzip();
        Ok(Query { plan: build::project(plan, outputs)?, columns })
    }

    /// Asks the catalog that the user may know of.
    pub(crate) fn with_visible<T>(&self, ask: impl FnOnce(&dyn Catalog) -> Result<T>) -> Result<T> {
        match self.guard {
            Some(guard) => ask(&*guard.catalog()?),
            None => ask(self.environment.catalog),
        }
    }

    /// An analyzer whose plans can join this one's, and whose tables and findings are its own.
    fn aside<'b>(&'b self, environment: Environment<'b>) -> Analyzer<'b> {
        Analyzer { ids: self.ids.clone(), ..Analyzer::new(environment) }
    }
}

impl Frame<'_> {
    pub fn require_admin(&self, what: &str) -> Result<()> {
        self.analyzer.guard.map_or(Ok(()), |guard| guard.require_admin(what, self.view.map(|open| open.table)))
    }

    /// A program has the session's settings for its environment, so no view or policy may run one for a user.
    pub fn permit_program(&self) -> Result<()> {
        match self.analyzer.guard {
            _ if self.in_policy => Err(Error::semantic("A policy can't use TRANSFORM")),
            Some(guard) if !self.analyzer.is_trial => guard.require_admin("TRANSFORM", None),
            _ => Ok(()),
        }
    }

    /// The rows of a table or a view as the user may see them, before any sample by rows.
    pub fn cleared(&self, table: Arc<Table>, qualifier: Qualifier, source: &ast::TableSource) -> Result<Relation> {
        let (sample, findings) = (source.sample.as_ref(), &self.analyzer.findings);
        self.note(|names| names.has_sample |= sample.is_some());
        if table.temporary
            && let Some(open) = self.view.filter(|_| self.analyzer.guard.is_some() || self.in_policy)
        {
            return Err(Error::semantic(format_args!("A temporary table hides {} from {}", table.name, open.name)));
        }
        let Some(guard) = self.analyzer.guard else {
            return self.contents(table, qualifier, sample, &source.properties);
        };
        let is_target = self.target == Some(source.name.span);
        let Clearance { withheld, policies, is_lent } =
            guard.clearance(&table, self.view.map(|open| open.table), is_target)?;
        if source.properties.iter().any(|it| it.key != FETCH_DELETED_ROWS || it.value != "false") {
            self.require_admin("a table property in a FROM clause")?;
        }
        if table.is_materialized_view() {
            self.check_materialized(&table, guard)?;
        }
        findings.lent.update(|count| count + usize::from(is_lent));
        findings.is_lending.update(|before| before || is_lent);
        findings.policies.update(|count| count + policies.len());

        let is_partial = !policies.is_empty() || !withheld.is_empty();
        if is_partial && matches!(sample, Some(ast::Sample::Percent(_) | ast::Sample::Bytes(_))) {
            self.require_admin("a sample by size of a table that is hidden in part")?;
        }
        if self.settings().text(TIME_ZONE) != guard.policy_settings().text(TIME_ZONE)
            && policies.iter().any(|policy| tests_a_time(policy, &table))
        {
            guard.require_admin(&format!("reading {} in another time zone than the site's", table.name), None)?;
        }
        let is_concealed = self.is_concealed || is_lent || is_partial;
        // Which files hold a bucket follows from the values under a mask.
        let sample = sample.filter(|sample| !is_partial || !matches!(sample, ast::Sample::Bucket { .. }));
        let lent_before = findings.lent.get();
        let frame = Frame { is_concealed, ..*self };
        let mut relation = frame.contents(table.clone(), qualifier, sample, &source.properties)?;
        findings.is_lending.update(|before| before && self.view.is_some());
        if findings.lent.get() > lent_before {
            relation.plan = build::node(Barrier { input: relation.plan });
        }
        if !is_partial {
            return Ok(relation);
        }
        let relation = self.apply_policies(relation, &table, &policies, guard.policy_settings())?;
        let refuse = |column: &ScopeColumn| {
            let is_withheld = column.visibility == Visibility::ByName || withheld.contains(&column.name);
            let refusal = is_withheld.then(|| Rc::new(guard.refusal(&table, &column.name)));
            ScopeColumn { refusal, ..column.clone() }
        };
        Ok(Relation { scope: Scope::new(relation.scope.columns().iter().map(refuse).collect()), ..relation })
    }

    /// A materialized view's rows were made with nothing hidden, so they are only for those from whom nothing is.
    fn check_materialized(&self, view: &Table, guard: &dyn Guard) -> Result<()> {
        let analyzer = self.analyzer.aside(self.analyzer.environment.clone());
        let analyzer = Analyzer { guard: Some(guard), is_trial: true, ..analyzer };
        let open = self.open_view(view)?;
        let frame = Frame { database: &view.name.database, view: Some(&open), ..Frame::new(&analyzer) };
        skep_syntax::parse_query(view.view.as_ref().map_or("", |text| &text.expanded))
            .and_then(|query| frame.query(&query, Position::Nested))
            .map_err(|error| error.without_span().note(format_args!("in the definition of {}", view.name)))?;
        if analyzer.findings.policies.get() == 0 {
            return Ok(());
        }
        guard.require_admin(&format!("reading {}, which holds what a policy hides,", view.name), None)
    }

    /// Filters, then a barrier, then masks. All see the true values, and the tables that they name in full.
    fn apply_policies(
        &self,
        relation: Relation,
        table: &Table,
        policies: &[Policy],
        settings: &Settings,
    ) -> Result<Relation> {
        let (TableName { database, name }, functions) = (&table.name, BTreeMap::new());
        let context =
            Context { settings: settings.clone(), database: database.clone(), ..self.analyzer.context().clone() };
        let environment =
            Environment { context: context.concealing(), functions: &functions, ..self.analyzer.environment.clone() };
        let analyzer = self.analyzer.aside(environment);
        let open = OpenView { name: &table.name, table, parent: None };
        let frame = Frame { view: Some(&open), in_policy: true, is_concealed: true, ..Frame::new(&analyzer) };

        let qualifier = Some(Rc::new(Qualifier { database: Some(database.clone()), name: name.clone() }));
        let own = relation.scope.columns().iter().map(|column| column.clone().of(qualifier.clone()));
        let mut block = Block::new(frame, Relation { plan: relation.plan, scope: Scope::new(own.collect()) });
        let explain = |error: Error, policy: &Policy| match self.analyzer.guard {
            Some(_) => Error::semantic(format_args!("The policy {} no longer fits {}", policy.name, table.name))
                .note("an admin can see why by creating it again"),
            None => error.without_span(),
        };
        for policy in policies.iter().filter(|policy| policy.column.is_none()) {
            let condition = skep_syntax::parse_expr(&policy.expression);
            condition.and_then(|condition| block.filter(&condition)).map_err(|error| explain(error, policy))?;
        }
        if policies.iter().any(|policy| policy.column.is_none()) {
            block.grow(|input| Ok(build::node(Barrier { input })))?;
        }
        let mut masks = BTreeMap::new();
        for (policy, column) in policies.iter().filter_map(|policy| Some((policy, policy.column.as_ref()?))) {
            // Of two masks, neither is known to show less than the other.
            let expression = if masks.contains_key(column) { "NULL" } else { &policy.expression };
            masks.insert(column, block.mask(table, column, expression).map_err(|error| explain(error, policy))?);
        }
        let shown = |column: &ScopeColumn| match masks.remove(&column.name) {
            Some(mask) => {
                let (output, value) = self.name(&column.name, mask);
                (output, ScopeColumn { value, ..column.clone() })
            }
            None => (column.value.expr.clone(), column.clone()),
        };
        let (outputs, columns) = relation.scope.columns().iter().map(shown).unzip();
        Ok(Relation { plan: build::project(block.plan, outputs)?, scope: Scope::new(columns) })
    }
}

/// Some formats read a stored time in the session's zone, so a choice of zone could move a row across the policy's line.
fn tests_a_time(policy: &Policy, table: &Table) -> bool {
    let (text, is_time) = (policy.expression.to_lowercase(), |ty: &HiveType| {
        matches!(ty, HiveType::Timestamp | HiveType::TimestampLocalTz)
    });
    table.columns().any(|column| column.ty.contains(&is_time) && text.contains(&column.name))
}

impl Block<'_> {
    fn mask(&mut self, table: &Table, column: &str, expression: &str) -> Result<Typed> {
        let column = table.column(column).ok_or_else(|| Error::coded(skep_base::codes::INVALID_COLUMN, column))?;
        let value = self.bind(&skep_syntax::parse_expr(expression)?)?;
        self.frame.cast(value, &column.ty)
    }
}
