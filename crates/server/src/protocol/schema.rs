//! Hive's types as the protocol and JDBC name them.

use skep_thrift::{Struct, Type, Value};
use skep_types::{Field, HiveType, MAX_CHAR_LENGTH, MAX_VARCHAR_LENGTH};

use super::V10;

pub(crate) struct Kind {
    /// `TTypeId`
    pub id: i32,
    pub name: &'static str,
    /// Of `java.sql.Types`.
    pub jdbc: i32,
    /// The widest type of this kind.
    pub example: HiveType,
}

pub(crate) fn kinds() -> [Kind; 22] {
    use HiveType::*;
    const OTHER: i32 = 1111;
    let kind = |id, name, jdbc, example| Kind { id, name, jdbc, example };
    [
        kind(16, "VOID", 0, Void),
        kind(0, "BOOLEAN", 16, Boolean),
        kind(1, "TINYINT", -6, TinyInt),
        kind(2, "SMALLINT", 5, SmallInt),
        kind(3, "INT", 4, Int),
        kind(4, "BIGINT", -5, BigInt),
        kind(5, "FLOAT", 6, Float),
        kind(6, "DOUBLE", 8, Double),
        kind(7, "STRING", 12, String),
        kind(19, "CHAR", 1, Char(MAX_CHAR_LENGTH)),
        kind(18, "VARCHAR", 12, Varchar(MAX_VARCHAR_LENGTH)),
        kind(17, "DATE", 91, Date),
        kind(8, "TIMESTAMP", 93, Timestamp),
        kind(22, "TIMESTAMP WITH LOCAL TIME ZONE", OTHER, TimestampLocalTz),
        kind(20, "INTERVAL_YEAR_MONTH", OTHER, IntervalYearMonth),
        kind(21, "INTERVAL_DAY_TIME", OTHER, IntervalDayTime),
        kind(9, "BINARY", -2, Binary),
        kind(15, "DECIMAL", 3, HiveType::SYSTEM_DECIMAL),
        kind(10, "ARRAY", 2003, HiveType::array(String)),
        kind(11, "MAP", 2000, HiveType::map(String, String)),
        kind(12, "STRUCT", 2002, HiveType::structure([])),
        kind(13, "UNIONTYPE", OTHER, HiveType::union([])),
    ]
}

pub(crate) fn kind_of(ty: &HiveType) -> Kind {
    let same = |kind: &Kind| std::mem::discriminant(&kind.example) == std::mem::discriminant(ty);
    kinds().into_iter().find(same).expect("every type has a kind")
}

/// `TTableSchema`. As in Hive, a complex type is described as if it were primitive, without its members.
pub(crate) fn encode(columns: &[Field], version: i32) -> Struct {
    let describe = |(column, position): (&Field, i32)| {
        // Older clients fail on an id that they don't know.
        let ty = if column.ty == HiveType::TimestampLocalTz && version < V10 { &HiveType::String } else { &column.ty };
        let entry = Struct::new().with(1, Struct::new().with(1, kind_of(ty).id).with_optional(2, qualifiers(ty)));
        Struct::new().with(1, &column.name).with(2, Struct::new().with(1, Value::structs([entry]))).with(3, position)
    };
    Struct::new().with(1, Value::structs(columns.iter().zip(1..).map(describe)))
}

fn qualifiers(ty: &HiveType) -> Option<Struct> {
    let numbers: Vec<(&str, i32)> = match *ty {
        HiveType::Decimal { precision, scale } => vec![("precision", precision.into()), ("scale", scale.into())],
        HiveType::Char(length) | HiveType::Varchar(length) => vec![("characterMaximumLength", length as i32)],
        _ => return None,
    };
    let entries = numbers.into_iter().map(|(name, number)| (name.into(), Struct::new().with(1, number).into()));
    Some(Struct::new().with(1, Value::Map(Type::Binary, Type::Struct, entries.collect())))
}

/// The columns, each with the example of its kind for a type.
pub(crate) fn decode(schema: &Struct) -> Vec<Field> {
    let column = |column: &Struct| {
        let id = column.child(2).and_then(|types| types.children(1).next()?.child(1)?.int(1));
        let kind = kinds().into_iter().find(|kind| Some(kind.id) == id);
        Field::new(column.text(1).unwrap_or_default(), kind.map_or(HiveType::String, |kind| kind.example))
    };
    schema.children(1).map(column).collect()
}
