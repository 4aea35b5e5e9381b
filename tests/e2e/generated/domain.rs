//! The types that generated queries run on. All the columns of a trial have one type.

pub struct Domain {
    pub ty: &'static str,
    /// A few constants, so that rows often meet. Sums of them are exact in any order.
    pub values: [&'static str; 5],
    /// Ways to compute a value from two others, `X` and `Y`.
    pub operations: &'static [&'static str],
    /// Makes a value of a count or a rank, `X`.
    pub from_count: &'static str,
    /// Whether values can be summed, and their distance bounds a frame.
    pub is_numeric: bool,
    /// One cell in so many is NULL.
    pub null_in: u32,
}

const ARITHMETIC: &[&str] = &["(X + Y)", "(X - Y)", "(X * Y)"];

/// The one in which the queries mean the same to DuckDB.
pub const INTEGERS: Domain = Domain {
    ty: "int",
    values: ["0", "1", "2", "3", "4"],
    operations: ARITHMETIC,
    from_count: "X",
    is_numeric: true,
    null_in: 5,
};

pub const ALL: [Domain; 6] = [
    INTEGERS,
    // Keys too far apart to index a table, and mostly NULL.
    Domain { ty: "bigint", values: ["0", "1", "2", "-9000000000", "5000000000"], null_in: 2, ..INTEGERS },
    Domain { ty: "decimal(10,2)", values: ["0", "1", "1.5", "-0.25", "2.00"], ..INTEGERS },
    Domain {
        ty: "double",
        values: ["0d", "1d", "1.5d", "-0.25d", "cast('NaN' as double)"],
        // A product could be -0, and either zero may stand for a group that has both.
        operations: &["(X + Y)", "(X - Y)"],
        ..INTEGERS
    },
    Domain {
        ty: "string",
        values: ["''", "'1'", "'2'", "'a longer string, é'", "'a longer string, z'"],
        operations: &["concat(X, Y)", "greatest(X, Y)", "nullif(X, Y)"],
        from_count: "cast(X as string)",
        is_numeric: false,
        null_in: 5,
    },
    Domain {
        ty: "date",
        values: [
            "date '1970-01-01'",
            "date '1970-01-02'",
            "date '1970-01-03'",
            "date '1969-12-31'",
            "date '2024-02-29'",
        ],
        operations: &["date_add(X, datediff(X, Y))", "least(X, Y)"],
        from_count: "date_add('1970-01-01', cast(X as int))",
        is_numeric: false,
        null_in: 3,
    },
];
