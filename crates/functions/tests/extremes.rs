//! Calls every function with extreme values of every type. Whatever binds must give a column of its type, or an error.
//!
//! `ROUNDS` sets the number of calls made of each function, for a longer search.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::SystemTime;

use arrow::array::{ArrayRef, BinaryViewArray, RecordBatch, RecordBatchOptions, UInt32Array};
use arrow::compute::take;
use datafusion_common::{DFSchema, ScalarValue};
use datafusion_expr::execution_props::ExecutionProps;
use datafusion_expr::{Expr, col};
use datafusion_physical_expr::aggregate::AggregateExprBuilder;
use datafusion_physical_expr::{PhysicalExpr, create_physical_expr};
use fastrand::Rng;
use skep_base::Settings;
use skep_functions::{AggregateOptions, Context, Kind, Typed, WindowOptions};
use skep_types::cast::{CastOptions, cast};
use skep_types::print::Printer;
use skep_types::{Field, HiveType, Zone, layout};

/// Few, since an error in one row hides the others.
const ROWS: usize = 3;

const NUMBERS: &str = "0|1|-1|2|3|16|0.5|-0.0|-128|127|256|-32768|-2147483648|2147483647|-9223372036854775808|\
    9223372036854775807|1e308|-1e308|4.9e-324|NaN|Infinity|-Infinity|99999999999999999999999999999999999999|\
    -99999999999999999999999999999999999999|0.99999999999999999999999999999999999999|1e-38";
const TIMES: &str = "1970-01-01|2024-02-29 23:59:59.999999999|0000-01-01|0001-01-01|1582-10-10|9999-12-31 23:59:59|\
    999999-12-31|-999999-01-01|0-0|178956970-7|-178956970-8|0 0:0:0|2147483647 23:59:59.9|-2147483647 0:0:0.1";
const TEXTS: &str = "| |a|é😀|,|a:1,b|%|_\\|(|(a*)*\\1$|$1|$|$.a[*][0]|$[9999999999999999999999]|{\"a\":[[1e999],{}]}|\
    <a b='1'>&amp;<![CDATA[x]]></a>|//*|p:a/@q:b|1-p:a|name(.)|http://[::1:80/?a=|QUERY|%s%d|%1048576.1048576e|%tc %<tC|%c%h|\
    #,##0.0E0%|'|;|yyyy-ww'T'z|YYYY-DDD SSSSS|MM|Tu|UTF-16|GBK|gzip|America/Sao_Paulo|GMT-23:59|map<int,struct<a:date>>|\
    col1|java.lang.Math|java.lang.Long|round|parseLong|substring|toString|0123456789abcdef";

const TYPES: &str = "string,string,string,string,int,int,int,bigint,double,double,void,boolean,tinyint,smallint,float,\
    decimal(3,1),decimal(38,0),decimal(38,38),char(2),varchar(3),binary,date,timestamp,timestamplocaltz,\
    interval_year_month,interval_day_time";

/// So many of the first `TYPES` are drawn more often.
const COMMON_TYPES: usize = 10;

/// Functions that SHOW FUNCTIONS leaves out.
const HIDDEN: &str = "tinyint bigint float decimal string date timestamp interval_year interval_day interval_second";
/// Functions that want particular constants, which chance seldom draws.
const OUT_OF_REACH: &[&str] =
    &["grouping", "in_file", "json_read", "reflect", "java_method", "reflect2", "sort_array_by", "context_ngrams"];

/// The values that arguments of one type are drawn from.
struct Pool {
    ty: HiveType,
    values: ArrayRef,
}

impl Pool {
    fn draw(&self, count: usize, random: &mut Rng) -> ArrayRef {
        let positions = (0..=count).map(|_| (random.u8(..12) > 0).then(|| random.u32(..self.values.len() as u32)));
        // Kernels must mind the offset of a slice.
        take(&self.values, &positions.collect::<UInt32Array>(), None).unwrap().slice(1, count)
    }
}

fn primitive_pool(ty: HiveType) -> Pool {
    let deep = ["[".repeat(501), "<a>".repeat(501) + &"</a>".repeat(501)];
    let words =
        [NUMBERS, TIMES, TEXTS].into_iter().flat_map(|list| list.split('|')).chain(deep.iter().map(String::as_str));
    let texts: ArrayRef =
        Arc::new(BinaryViewArray::from_iter_values(words.map(str::as_bytes).chain([&b"\x80a\xF0\x9F"[..]])));
    let values = match ty {
        HiveType::Void => ty.null_array(1),
        HiveType::Date => Arc::new(arrow::array::Date32Array::from(vec![
            0,
            19_782,
            -719_528,
            -141_430,
            2_932_896,
            i32::MIN,
            i32::MAX,
        ])),
        _ => {
            let values = cast(&texts, &HiveType::String, &ty, &CastOptions::default()).unwrap();
            arrow::compute::filter(&values, &arrow::compute::is_not_null(&values).unwrap()).unwrap()
        }
    };
    Pool { ty, values }
}

/// An array, a map, a struct and a union of a pool's values. Some arrays and maps are empty.
fn complex_pools(member: &Pool, key: &Pool, random: &mut Rng) -> [Pool; 4] {
    let offsets = arrow::buffer::OffsetBuffer::from_lengths([0, 1, 2, 3]);
    let (values, ty, fields) = (member.draw(6, random), member.ty.clone(), [Field::new("col1", member.ty.clone())]);
    [
        (HiveType::array(ty.clone()), layout::list(offsets.clone(), values.clone(), None)),
        (HiveType::map(key.ty.clone(), ty.clone()), layout::map(offsets, key.draw(6, random), values.clone(), None)),
        (HiveType::structure(fields.clone()), layout::structure(&fields, vec![values.clone()], None, 6)),
        (HiveType::union([ty]), layout::union(vec![0; 6].into(), vec![values])),
    ]
    .map(|(ty, values)| Pool { ty, values })
}

fn pools(random: &mut Rng) -> Vec<Pool> {
    let mut pools: Vec<_> = HiveType::parse_list(TYPES).unwrap().into_iter().map(primitive_pool).collect();
    for member in ["string", "double", "void", "struct<col1:void>"] {
        let member = pools.iter().find(|pool| pool.ty.to_string() == member).unwrap();
        let complex = complex_pools(member, &pools[0], random);
        pools.extend(complex);
    }
    pools
}

/// A call's arguments, each a constant or a column of the batch.
struct Arguments {
    typed: Vec<Typed>,
    batch: RecordBatch,
}

impl Arguments {
    fn draw(pools: &[&Pool], random: &mut Rng) -> Self {
        let (mut typed, mut fields, mut columns) = (Vec::new(), Vec::new(), Vec::new());
        for (position, pool) in pools.iter().enumerate() {
            let (name, values) = (format!("c{position}"), pool.draw(ROWS, random));
            typed.push(match random.bool() {
                true => Typed::from_array(&values, pool.ty.clone()).unwrap(),
                false => Typed::new(col(&name), pool.ty.clone()),
            });
            fields.push(Field::new(name, pool.ty.clone()));
            columns.push(values);
        }
        let options = RecordBatchOptions::new().with_row_count(Some(ROWS));
        Self { typed, batch: RecordBatch::try_new_with_options(layout::schema(&fields), columns, &options).unwrap() }
    }

    fn compile(&self, expr: &Expr) -> Arc<dyn PhysicalExpr> {
        let schema = DFSchema::try_from(self.batch.schema()).unwrap();
        create_physical_expr(expr, &schema, &ExecutionProps::new(), &Default::default()).unwrap()
    }

    fn evaluate(&self, expr: &Expr) -> Option<ArrayRef> {
        let values = self.compile(expr).evaluate(&self.batch).ok()?.into_array(ROWS).unwrap();
        assert_eq!(values.len(), ROWS);
        Some(values)
    }

    /// In two steps, as over several threads.
    fn aggregate(&self, expr: &Expr) -> Option<ArrayRef> {
        let Expr::AggregateFunction(call) = expr else { panic!("{expr} is no aggregate") };
        let args = call.params.args.iter().map(|arg| self.compile(arg)).collect();
        let builder = AggregateExprBuilder::new(call.func.clone(), args).schema(self.batch.schema()).alias("result");
        let function = builder.with_distinct(call.params.distinct).build().unwrap();
        let [mut partial, mut whole] = [(); 2].map(|()| function.create_accumulator().unwrap());
        let columns: Option<Vec<_>> = call.params.args.iter().map(|arg| self.evaluate(arg)).collect();
        partial.update_batch(&columns?).ok()?;
        let state: Result<Vec<_>, _> = partial.state().unwrap().iter().map(ScalarValue::to_array).collect();
        whole.merge_batch(&state.unwrap()).unwrap();
        Some(whole.evaluate().ok()?.to_array().unwrap())
    }

    /// Runs the call, unless it is refused.
    fn call(&self, name: &str, distinct: bool, context: &Context) -> Option<()> {
        let args = self.typed.clone();
        let (result, run): (_, fn(&Self, &Expr) -> _) = match skep_functions::kind(name).unwrap() {
            Kind::Scalar => (skep_functions::call(name, args, context).ok()?, Self::evaluate),
            Kind::Table => (skep_functions::generator(name, args, context).ok()?.rows, Self::evaluate),
            Kind::Aggregate => {
                let options = AggregateOptions { distinct, ..AggregateOptions::default() };
                (skep_functions::aggregate(name, args, options, context).ok()?, Self::aggregate)
            }
            Kind::Window => {
                return skep_functions::window(name, args, WindowOptions::default(), context).ok().map(drop);
            }
        };
        if let Some(values) = run(self, &result.expr) {
            assert_eq!(*values.data_type(), result.ty.arrow());
            values.to_data().validate_full().unwrap();
            shown(&values, &result.ty);
        }
        Some(())
    }

    fn describe(&self) -> String {
        let each = self.typed.iter().zip(self.batch.columns()).map(|(arg, values)| {
            let values = if arg.constant().is_some() { values.slice(0, 1) } else { values.clone() };
            format!("{} {:.300}", arg.ty, format!("{:?}", shown(&values, &arg.ty)))
        });
        each.collect::<Vec<_>>().join(", ")
    }
}

fn shown(values: &ArrayRef, ty: &HiveType) -> Vec<String> {
    let printer = Printer::new(values, ty, &Zone::utc());
    (0..values.len()).map(|row| printer.text(row)).collect()
}

fn context(version: &str, zone: &str) -> Context {
    let mut settings = Settings::new();
    settings.set("skep.hive.version", version);
    settings.set("hive.local.time.zone", zone);
    Context { settings, database: String::new(), user: String::new(), now: SystemTime::UNIX_EPOCH }
}

/// Most random types are refused, so half of the calls go on from types that weren't.
fn draw_types<'a>(pools: &'a [Pool], accepted: &[Vec<&'a Pool>], random: &mut Rng) -> Vec<&'a Pool> {
    let known = random.choice(accepted).filter(|_| random.bool());
    let more = if known.is_some() { usize::from(random.u8(..4) == 0) } else { random.usize(..=4) };
    let mut types = known.cloned().unwrap_or_default();
    for _ in 0..more {
        let pool = match (random.u8(..4), random.choice(&types)) {
            (0, Some(&again)) => again,
            (1 | 2, _) => &pools[random.usize(..COMMON_TYPES)],
            _ => &pools[random.usize(..pools.len())],
        };
        types.push(pool);
    }
    types
}

/// Makes up to `rounds` calls that bind. Gives their number, or the call that panics.
fn sweep(name: &str, pools: &[Pool], rounds: usize) -> Result<usize, String> {
    // A seed of its own, so that a new function doesn't change the calls of the others.
    let random = &mut Rng::with_seed(skep_types::hash::murmur3(name.as_bytes()) as u64);
    let contexts = [context("4", "UTC"), context("2", "GMT-11:30")];
    let mut accepted = Vec::new();
    for _ in 0..rounds * 5 + 3000 {
        let types = draw_types(pools, &accepted, random);
        let (arguments, distinct, context) =
            (Arguments::draw(&types, random), random.bool(), &contexts[random.usize(..2)]);
        let bound = catch_unwind(AssertUnwindSafe(|| arguments.call(name, distinct, context)));
        accepted.extend(bound.map_err(|_| format!("{name}({})", arguments.describe()))?.map(|()| types));
        if accepted.len() == rounds {
            break;
        }
    }
    Ok(accepted.len())
}

#[test]
fn no_call_panics() {
    let rounds = std::env::var("ROUNDS").map_or(40, |rounds| rounds.parse().unwrap());
    let pools = pools(&mut Rng::with_seed(1));
    let names = skep_functions::names().into_iter().chain(HIDDEN.split(' '));
    let failures = names.filter_map(|name| match sweep(name, &pools, rounds) {
        Ok(0) if !OUT_OF_REACH.contains(&name) => Some(format!("{name} took none of the arguments")),
        outcome => outcome.err().map(|call| format!("{call} panics")),
    });
    let failures: Vec<_> = failures.collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
