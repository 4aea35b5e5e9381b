//! Partitioned table functions: `FROM name(ON source PARTITION BY ... ORDER BY ...)`.

use std::rc::Rc;

use datafusion_expr::{Expr, SortExpr};
use skep_base::{Error, Result, codes};
use skep_syntax::ast;

use crate::expr::Block;
use crate::frame::Frame;
use crate::plan::{Distribute, build};
use crate::scope::{Qualifier, Relation, Scope};

/// The functions that give their input, partitioned and ordered. In Hive they differ in where and how they run.
const PASS_THROUGH: &[&str] = &["noop", "noopwithmap", "noopstreaming", "noopwithmapstreaming"];

const MATCH_PATH: &str = "matchpath";

/// The bound PARTITION BY and ORDER BY.
pub struct Partitioning {
    pub keys: Vec<Expr>,
    pub order: Vec<SortExpr>,
}

impl Frame<'_> {
    pub fn partitioned_function(&self, function: &ast::PartitionedTableFunction) -> Result<Relation> {
        let ast::Ident { name, span } = &function.name;
        let mut known = PASS_THROUGH.iter().copied().chain([MATCH_PATH]);
        if !known.clone().any(|known| known == name) {
            return Err(Error::coded(codes::INVALID_FUNCTION, name).at(*span).suggest(name, &mut known));
        }
        let mut block = Block::new(*self, self.relation(&function.input)?);
        let partitioning = block.partitioning(function)?;
        let alias = function.alias.as_ref().map(|alias| Qualifier::alias(self.alias(alias)));
        if name == MATCH_PATH {
            return Ok(block.match_path(partitioning, &function.arguments)?.into_relation(alias));
        } else if let Some((argument, _)) = function.arguments.first() {
            return Err(Error::coded(codes::ARGUMENT_COUNT, format_args!("'{name}': it takes none")).at(argument.span));
        }

        let Partitioning { keys, order } = partitioning;
        if !(keys.is_empty() && order.is_empty()) {
            block.grow(|input| Ok(build::node(Distribute { input, keys, order })))?;
        }
        if let Some(alias) = alias.map(Rc::new) {
            let columns = block.scope.columns().iter().map(|column| column.clone().of(Some(alias.clone())));
            block.scope = Scope::new(columns.collect());
        }
        Ok(block.into_relation())
    }
}

impl Block<'_> {
    fn partitioning(&mut self, function: &ast::PartitionedTableFunction) -> Result<Partitioning> {
        let (mut keys, mut order) = (Vec::new(), Vec::new());
        for expr in &function.partition_by {
            let value = self.bind(expr)?;
            keys.push(skep_functions::key(self.settled("key", value)?).expr);
        }
        for item in &function.order_by {
            let value = self.bind(&item.expr)?;
            order.push(self.frame.sort_key(value, item));
        }
        keys.retain(|key| !matches!(key, Expr::Literal(..)));
        order.retain(|key| !matches!(key.expr, Expr::Literal(..)));
        Ok(Partitioning { keys, order })
    }
}
