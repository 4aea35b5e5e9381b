//! Random queries over small tables with NULLs.

use fastrand::Rng;

use super::domain::Domain;

const TABLES: [&str; 4] = ["t0", "t1", "t2", "nothing"];
const COLUMNS: [&str; 3] = ["a", "b", "c"];

/// Every relation has the columns `a`, `b` and `c`, so a scope is a list of aliases.
type Scope<'s> = &'s [String];

pub struct Generator {
    rng: Rng,
    domain: &'static Domain,
    aliases: usize,
    /// Whether the statement has a WITH query `w`.
    has_cte: bool,
}

impl Generator {
    pub fn new(seed: u64, domain: &'static Domain) -> Self {
        Self { rng: Rng::with_seed(seed), domain, aliases: 0, has_cte: false }
    }

    /// Each table gets its rows in two inserts, so that it has files for two threads.
    pub fn tables(&mut self) -> String {
        let (mut script, ty) = (String::new(), self.domain.ty);
        for table in TABLES {
            script += &format!("create table {table} (a {ty}, b {ty}, c {ty});\n");
            for _ in 0..if table == "nothing" { 0 } else { 2 } {
                let rows: Vec<_> =
                    (0..4).map(|_| format!("({}, {}, {})", self.cell(), self.cell(), self.cell())).collect();
                script += &format!("insert into {table} values {};\n", rows.join(", "));
            }
        }
        script
    }

    pub fn statement(&mut self) -> String {
        (self.aliases, self.has_cte) = (0, false);
        let with = if self.one_in(4) { format!("with w as ({}) ", self.query(&[], 1)) } else { String::new() };
        self.has_cte = !with.is_empty();
        with + &self.query(&[], 2)
    }

    fn query(&mut self, outer: Scope, depth: u32) -> String {
        if depth > 0 && self.one_in(8) {
            let op = self.pick(&["union all", "union", "intersect", "except", "intersect all", "except all"]);
            return format!("{} {op} {}", self.select(outer, depth - 1), self.select(outer, depth - 1));
        }
        self.select(outer, depth)
    }

    fn select(&mut self, outer: Scope, depth: u32) -> String {
        let (from, own) = self.from(outer, depth);
        let scope = [&own, outer].concat();
        let filter = if self.one_in(3) { String::new() } else { format!(" where {}", self.condition(&scope, depth)) };
        let (first, second) = (self.column(&own), self.column(&own));
        let (items, rest) = match self.rng.u32(..10) {
            0 | 1 => {
                let having = if self.one_in(2) {
                    format!(" having {} > {}", self.aggregate(&own), self.domain.values[1])
                } else {
                    String::new()
                };
                ([first.clone(), self.aggregate(&own), self.aggregate(&own)], format!(" group by {first}{having}"))
            }
            2 => ([(); 3].map(|()| self.aggregate(&own)), String::new()),
            3 if first != second && outer.is_empty() => {
                let rest = format!(" group by {}({first}, {second})", self.pick(&["rollup", "cube"]));
                ([first, second, self.aggregate(&own)], rest)
            }
            4 => ([first, second, self.window(&own)], String::new()),
            _ => ([first, self.value(&scope, 0), self.value(&scope, depth)], String::new()),
        };
        let [a, b, c] = items;
        let select = format!(
            "select {}{a} as a, {b} as b, {c} as c from {from}{filter}{rest}",
            self.pick(&["", "", "", "distinct "])
        );
        if !self.one_in(10) {
            return select;
        }
        let (alias, rows) = (self.alias(), self.rng.u32(1..4));
        format!("select * from ({select} order by 1 nulls last, 2 nulls last, 3 nulls last limit {rows}) {alias}")
    }

    fn from(&mut self, outer: Scope, depth: u32) -> (String, Vec<String>) {
        let (mut from, mut scope) = (String::new(), Vec::new());
        for _ in 0..self.pick(&[1, 1, 1, 2, 2, 3]).min(depth + 1) {
            let source = match self.rng.u32(..12) {
                0..3 if depth > 0 => format!("({})", self.query(outer, depth - 1)),
                3..7 if self.has_cte => "w".to_owned(),
                11 if self.one_in(3) => "nothing".to_owned(),
                _ => self.pick(&TABLES[..3]).to_owned(),
            };
            let alias = [self.alias()];
            if scope.is_empty() {
                from = format!("{source} {}", alias[0]);
            } else {
                let kind = self.pick(&["join", "join", "left join", "right join", "full join"]);
                let key = format!(
                    "{} {} {}",
                    self.column(&scope),
                    self.pick(&["=", "=", "=", "=", "<"]),
                    self.column(&alias)
                );
                let both = [&scope[..], &alias].concat();
                let more = match self.rng.u32(..9) {
                    0..3 => format!(" and {}", self.condition(&both, 0)),
                    3 => format!(" and {} is not distinct from {}", self.column(&scope), self.column(&alias)),
                    _ => String::new(),
                };
                from += &format!(" {kind} {source} {} on {key}{more}", alias[0]);
            }
            scope.extend(alias);
        }
        (from, scope)
    }

    fn condition(&mut self, scope: Scope, depth: u32) -> String {
        let (column, op) = (self.column(scope), self.pick(&["=", "=", "<>", "<", "<=", ">", ">="]));
        let not = self.pick(&["", "not "]);
        match self.rng.u32(..if depth > 0 { 14 } else { 9 }) {
            0 => format!("({} and {})", self.condition(scope, depth), self.condition(scope, 0)),
            1 => format!("({} or {})", self.condition(scope, depth), self.condition(scope, 0)),
            2 => format!("not ({})", self.condition(scope, depth)),
            3 => format!("{column} is {not}null"),
            4 => format!("{column} {not}in ({}, {})", self.constant(), self.cell()),
            5 | 6 => format!("{column} {op} {}", self.column(scope)),
            7..10 => format!("{column} {op} {}", self.value(scope, depth)),
            10 | 11 => format!("{not}exists ({})", self.query(scope, depth - 1)),
            12 => format!("{column} {not}in ({})", self.one_column(scope, depth - 1)),
            _ => format!("{column} {op} {} ({})", self.pick(&["any", "all"]), self.one_column(scope, depth - 1)),
        }
    }

    fn value(&mut self, scope: Scope, depth: u32) -> String {
        match self.rng.u32(..if depth > 0 { 10 } else { 7 }) {
            0 | 1 => self.constant(),
            2 => {
                self.pick(self.domain.operations).replace('X', &self.column(scope)).replace('Y', &self.value(scope, 0))
            }
            3 => format!("coalesce({}, {})", self.column(scope), self.value(scope, depth)),
            4 | 7 => {
                let condition = self.condition(scope, depth);
                let (constant, column) = (self.constant(), self.column(scope));
                format!("case when {condition} then {constant} when not ({condition}) then {column} end")
            }
            5 | 6 => self.column(scope),
            _ => {
                let (from, own) = self.from(scope, depth - 1);
                let filter = self.condition(&[&own, scope].concat(), depth - 1);
                format!("(select {} from {from} where {filter})", self.aggregate(&own))
            }
        }
    }

    fn one_column(&mut self, outer: Scope, depth: u32) -> String {
        let alias = [self.alias()];
        format!("select {} from ({}) {}", self.column(&alias), self.query(outer, depth), alias[0])
    }

    fn aggregate(&mut self, scope: Scope) -> String {
        let (column, distinct) = (self.column(scope), self.pick(&["", "distinct "]));
        match self.pick(&["count(*)", "count", "count", "sum", "sum", "min", "max"]) {
            "count(*)" => self.counted("count(*)"),
            "count" => self.counted(&format!("count({distinct}{column})")),
            "sum" if self.domain.is_numeric => format!("sum({distinct}{column})"),
            "min" => format!("min({column})"),
            _ => format!("max({column})"),
        }
    }

    /// Only calls that give all peers the same value, so that ties leave nothing open.
    fn window(&mut self, scope: Scope) -> String {
        let order = self.pick(&["nulls first", "nulls last", "desc nulls first", "desc nulls last"]);
        let over = format!("partition by {} order by {} {order}", self.column(scope), self.column(scope));
        let frames =
            ["", " range between current row and unbounded following", " range between 1 preceding and 1 following"];
        let (column, frame) = (self.column(scope), self.pick(&frames[..if self.domain.is_numeric { 3 } else { 2 }]));
        match self.pick(&["rank", "dense_rank", "sum", "count", "max"]) {
            name @ ("rank" | "dense_rank") => self.counted(&format!("{name}() over ({over})")),
            "count" => self.counted(&format!("count({column}) over ({over}{frame})")),
            "sum" if self.domain.is_numeric => format!("sum({column}) over ({over}{frame})"),
            _ => format!("max({column}) over ({over}{frame})"),
        }
    }

    fn counted(&self, count: &str) -> String {
        self.domain.from_count.replace('X', count)
    }

    fn column(&mut self, scope: Scope) -> String {
        format!("{}.{}", scope[self.rng.usize(..scope.len())], self.pick(&COLUMNS))
    }

    fn cell(&mut self) -> String {
        if self.one_in(self.domain.null_in) { "null".to_owned() } else { self.constant() }
    }

    fn constant(&mut self) -> String {
        self.pick(&self.domain.values).to_owned()
    }

    fn alias(&mut self) -> String {
        self.aliases += 1;
        format!("r{}", self.aliases)
    }

    fn one_in(&mut self, times: u32) -> bool {
        self.rng.u32(..times) == 0
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }
}
