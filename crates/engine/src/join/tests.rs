//! Every kind of join against two nested loops.

use std::sync::Arc;

use arrow::datatypes::{DataType, Field, Schema};
use datafusion::common::JoinType::{self, *};
use datafusion::logical_expr::{col, lit};
use fastrand::Rng;

use super::{HashJoin, Join, Kind, Residual, Source};
use crate::basic::Filter;
use crate::expr::compile_all;
use crate::filter::{KeyFilterSlot, RowFilter};
use crate::operator::{Plan, node};
use crate::testing::{Key, Table, integer, run};

const KINDS: [JoinType; 10] = [Inner, Left, Right, Full, LeftSemi, RightSemi, LeftAnti, RightAnti, LeftMark, RightMark];

/// The number of the left row, that of the right row, and the mark.
type Joined = [Option<i64>; 3];

struct Case {
    join_type: JoinType,
    keys: Vec<Key>,
    left: Table,
    right: Table,
    null_equals_null: bool,
    residual: bool,
}

impl Case {
    fn new(join_type: JoinType, rng: &mut Rng) -> Self {
        let keys: Vec<_> = (0..[0, 1, 1, 1, 2, 3][rng.usize(..6)]).map(|_| Key::any(rng)).collect();
        let distinct = [1, 4, 40, 110][rng.usize(..4)];
        let mut table = |name| Table::new(name, &keys, [0, 1, 8, 50, 70][rng.usize(..5)], distinct, rng);
        let (left, right) = (table("l"), table("r"));
        Self { join_type, keys, left, right, null_equals_null: rng.u8(..4) == 0, residual: rng.bool() }
    }

    fn matches(&self, left: usize, right: usize) -> bool {
        let mut keys = self.left.numbers[left].iter().zip(&self.right.numbers[right]);
        keys.all(|(l, r)| l == r && (l.is_some() || self.null_equals_null))
            && (!self.residual || (left + right) % 5 < 2)
    }

    fn expected(&self) -> Vec<Joined> {
        let (lefts, rights) = (0..self.left.numbers.len(), 0..self.right.numbers.len());
        let mut rows = Vec::new();
        if matches!(self.join_type, Inner | Left | Right | Full) {
            let pairs = lefts.clone().flat_map(|l| rights.clone().map(move |r| (l, r)));
            rows.extend(
                pairs.filter(|(l, r)| self.matches(*l, *r)).map(|(l, r)| [Some(l as i64), Some(r as i64), None]),
            );
        }
        for l in lefts.clone() {
            match (self.join_type, rights.clone().any(|r| self.matches(l, r))) {
                (Left | Full | LeftAnti, false) | (LeftSemi, true) => rows.push([Some(l as i64), None, None]),
                (LeftMark, matched) => rows.push([Some(l as i64), None, Some(matched.into())]),
                _ => {}
            }
        }
        for r in rights {
            match (self.join_type, lefts.clone().any(|l| self.matches(l, r))) {
                (Right | Full | RightAnti, false) | (RightSemi, true) => rows.push([None, Some(r as i64), None]),
                (RightMark, matched) => rows.push([None, Some(r as i64), Some(matched.into())]),
                _ => {}
            }
        }
        rows
    }

    fn plan(&self, partitions: usize, rng: &mut Rng) -> Plan {
        let (kind, id) = (Kind::of(self.join_type), self.keys.len());
        let (left, right) = (self.left.batch.schema(), self.right.batch.schema());
        let keys =
            |name: &str, schema| compile_all(&Vec::from_iter((0..id).map(|at| col(format!("{name}{at}")))), schema);
        let fields = [left.field(id).clone(), right.field(id).clone(), Field::new("mark", DataType::Boolean, true)];
        let output = vec![Source::Build(id), Source::Probe(id), Source::Mark];

        let ids = Arc::new(Schema::new(fields[..2].to_vec()));
        let predicate = compile_all([&((col("l") + col("r")) % lit(5i64)).lt(lit(2i64))], &ids).unwrap().remove(0);
        let residual = self.residual.then(|| Residual { predicate, columns: output[..2].to_vec(), schema: ids });

        let filters = |key: &usize| {
            kind.ignores_unmatched_probes()
                && !self.null_equals_null
                && !matches!(self.keys[*key], Key::Double | Key::List)
        };
        let slot = |key: usize| (key, KeyFilterSlot::new(Arc::clone(&right.fields()[key])));
        let key_filters: Vec<_> = (0..id).filter(filters).map(slot).collect();
        let slots: Vec<_> = key_filters.iter().map(|(_, slot)| slot.clone()).collect();
        let filter = Filter { filter: RowFilter::new(&[], &slots, &right).unwrap(), output: (0..=id).collect() };
        let probe = node(filter, vec![self.right.source(partitions, rng)], Arc::clone(&right), partitions);

        let (build_keys, probe_keys) = (keys("l", &left).unwrap(), keys("r", &right).unwrap());
        let null_equals_null = self.null_equals_null;
        let join =
            Join { kind, build_keys, probe_keys, null_equals_null, residual, output, key_filters, partitioned: false };
        let inputs = vec![self.left.source(partitions, rng), probe];
        node(HashJoin::new(join, partitions, String::new()), inputs, Arc::new(Schema::new(fields.to_vec())), partitions)
    }

    /// Returns whether the join spilled.
    async fn check(&self, partitions: usize, memory: usize, rng: &mut Rng) -> bool {
        let (rows, spilled) = run(self.plan(partitions, rng), memory).await;
        let mut actual: Vec<Joined> = rows.iter().map(|row| [0, 1, 2].map(|at| integer(&row[at]))).collect();
        let mut expected = self.expected();
        actual.sort_unstable();
        expected.sort_unstable();
        assert_eq!(actual, expected, "{} on {:?}, {partitions} threads, {memory} bytes", self.join_type, self.keys);
        spilled
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 3)]
async fn all_kinds_agree_with_nested_loops() {
    let mut rng = Rng::with_seed(1);
    for join_type in KINDS {
        for _ in 0..30 {
            let case = Case::new(join_type, &mut rng);
            assert!(!case.check(1, 1 << 30, &mut rng).await);
            assert!(!case.check(3, 1 << 30, &mut rng).await);
            assert_eq!(case.check(2, 1, &mut rng).await, !case.left.numbers.is_empty());
        }
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 3)]
async fn one_heavy_key_is_joined_in_pieces() {
    let (mut rng, keys) = (Rng::with_seed(2), vec![Key::Text]);
    for (join_type, residual) in KINDS.into_iter().flat_map(|kind| [(kind, false), (kind, true)]) {
        let (left, right) = (Table::new("l", &keys, 5000, 1, &mut rng), Table::new("r", &keys, 5, 2, &mut rng));
        let case = Case { join_type, keys: keys.clone(), left, right, null_equals_null: false, residual };
        assert!(case.check(2, 1, &mut rng).await);
        assert!(!case.check(2, 1 << 30, &mut rng).await);
    }
}
