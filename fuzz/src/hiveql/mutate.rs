//! Changes to a script's tokens. Nearly every change to its bytes would end in the parser.

use std::ops::Range;
use std::sync::LazyLock;

use fastrand::Rng;
use skep_syntax::keywords::{RESERVED, UNRESERVED};
use skep_syntax::lexer::{Lexer, TokenKind};

#[rustfmt::skip]
const EXTREMES: &[&str] = &[
    "null", "0", "-1", "127Y", "2147483647", "(-2147483647 - 1)", "9223372036854775807", "1e308", "''", "'é'", "true",
    "99999999999999999999999999999999999999BD", "0.00000000000000000000000000000000000001", "cast('NaN' as double)",
    "date '9999-12-31'", "timestamp '0001-01-01 00:00:00'", "interval '1-1' year to month", "interval '999999' day",
    "array()", "array(1, null)", "map('a', 1)", "named_struct('a', 1)", "unhex('ff')", "cast('a' as char(3))", "*",
];

/// What can stand around an expression or a table, which goes in place of the `@`.
#[rustfmt::skip]
const SURROUNDINGS: &[&str] = &[
    "(@)", "(select @)", "@, @", "@ + @", "@ = @", "@ and @", "not @", "@[0]", "@ in (@)", "@ is null", "max(@)",
    "count(distinct @)", "sum(@) over (order by @)", "lag(@) over ()", "case when @ then @ end", "cast(@ as string)",
    "cast(@ as decimal(38, 37))", "exists (select @)", "@ not in (select @)", "explode(@)", "grouping(@)", "rollup(@)",
    "(select * from @) x", "@ a full join @ b", "@ lateral view explode(array(1)) e as c", "@ union @",
];

static FUNCTIONS: LazyLock<Vec<&str>> = LazyLock::new(skep_functions::names);

/// `None` leaves the turn to the fuzzer's own mutations.
pub fn mutate(input: &[u8], seed: u32) -> Option<String> {
    let (script, mut random) = (str::from_utf8(input).ok()?, Rng::with_seed(seed.into()));
    let phrases = phrases(script);
    // The last statement is the one that the others are there for.
    let last = script.rfind(';').filter(|_| random.u8(..8) > 0).unwrap_or(0);
    let place = random.choice(phrases.iter().filter(|phrase| phrase.start >= last).collect::<Vec<_>>())?.clone();
    let (old, other) = (&script[place.clone()], &script[random.choice(&phrases)?.clone()]);
    let keyword = random.choice([RESERVED, UNRESERVED]).and_then(|words| random.choice(words))?;
    let (function, extreme) = (random.choice(&*FUNCTIONS)?, random.choice(EXTREMES)?);
    let new = match random.u8(..12) {
        0 => String::new(),
        1 => format!("{keyword} {old}"),
        2 => (*keyword).into(),
        3 | 4 => other.into(),
        5 => (*extreme).into(),
        6 => format!("{function}{}", old.find('(').map_or(format!("({old})"), |open| old[open..].into())),
        7 => format!("{old}, {extreme}"),
        8 | 9 => random.choice(SURROUNDINGS)?.replacen('@', old, 1).replace('@', other),
        _ => return None,
    };
    Some(format!("{} {new} {}", script[..place.start].trim_end(), script[place.end..].trim_start()))
}

/// The words and literals, and what is in brackets, with and without the word before it.
fn phrases(script: &str) -> Vec<Range<usize>> {
    let (mut phrases, mut open, mut previous) = (Vec::new(), Vec::new(), 0);
    for token in Lexer::new(script) {
        let range = token.span.range();
        match &script[range.clone()] {
            "(" => open.push([previous, range.start]),
            ")" => phrases.extend(open.pop().into_iter().flatten().map(|start| start..range.end)),
            _ if token.kind == TokenKind::Symbol => {}
            _ => phrases.push(range.clone()),
        }
        previous = range.start;
    }
    phrases
}
