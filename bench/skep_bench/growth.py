"""How time and memory grow when one dimension of a job becomes ten times as large."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from .engines import Skep
from .measure import Run
from .options import Options
from .report import Report

MEGABYTE = 1 << 20
SETTINGS: dict[str, object] = {"hive.exec.max.dynamic.partitions": 1_000_000, "hive.compactor.initiator.on": "false"}
SMALL = "CREATE TABLE t (k INT, v INT); INSERT INTO t VALUES (1, 1), (2, 2), (3, 3)"
PARTITIONED = "CREATE TABLE p (k INT) PARTITIONED BY (d INT)"


@dataclass(frozen=True)
class Job:
    """Only `script` is measured, in a warehouse that `setup` has filled. The first value that it prints is `answer`."""

    setup: str
    script: str
    answer: int


def each(count: int, template: str, separator: str = ", ") -> str:
    """The template for `i` from 1 to `count`, with the number before it as `last`."""
    return separator.join(template.format(i=i, last=i - 1) for i in range(1, count + 1))


def numbers(count: int) -> str:
    """A query whose `k` goes from 0 to `count` - 1."""
    series = "(SELECT posexplode(split(space({}), ' ')))"
    low, high = series.format(999), series.format((count - 1) // 1000)
    return f"SELECT * FROM (SELECT h.pos * 1000 + l.pos k FROM {high} h, {low} l) n WHERE k < {count}"


def over_rows(query: str, answer: Callable[[int], int]) -> Callable[[int], Job]:
    return lambda rows: Job(f"CREATE TABLE r STORED AS ORC AS {numbers(rows)}", query, answer(rows))


def wide(columns: int, script: str, answer: int, stored: str = "TEXTFILE") -> Job:
    table = f"CREATE TABLE w ({each(columns, 'c{i} INT')}) STORED AS {stored}"
    return Job(f"{table}; INSERT INTO w VALUES ({each(columns, '{i}')})", script, answer)


def copy_columns(stored: str, columns: int) -> Job:
    return wide(columns, "INSERT INTO w SELECT * FROM w; SELECT * FROM w", 1, stored)


def joins(join: str, count: int) -> Job:
    return Job(SMALL, f"SELECT sum(t{count}.v) FROM t t0 {each(count, join, ' ')} WHERE t0.k > 1", 5)


def chained_queries(link: str, count: int) -> Job:
    chain = each(count, f"w{{i}} AS ({link})")
    return Job(SMALL, f"WITH w0 AS (SELECT * FROM t), {chain} SELECT max(v) FROM w{count}", 3 + count)


def nested_views(count: int) -> Job:
    views = each(count, "CREATE VIEW v{i} AS SELECT k, v + 1 v FROM v{last} WHERE k > 0", ";")
    return Job(f"{SMALL}; CREATE VIEW v0 AS SELECT * FROM t; {views}", f"SELECT max(v) FROM v{count}", 3 + count)


def files(count: int) -> Job:
    table = f"CREATE TABLE f (k INT) CLUSTERED BY (k) INTO {count} BUCKETS"
    return Job(f"{table}; INSERT INTO f {numbers(20 * count)}", "SELECT max(k) FROM f", 20 * count - 1)


def dynamic_partitions(count: int) -> Job:
    return Job(PARTITIONED, f"INSERT INTO p SELECT k, k FROM ({numbers(count)}) s; SELECT count(k) FROM p", count)


def added_partitions(count: int) -> Job:
    return Job(PARTITIONED, f"ALTER TABLE p ADD {each(count, 'PARTITION (d = {i})', ' ')}; SELECT count(*) FROM p", 0)


def destinations(count: int) -> Job:
    inserts = each(count, "INSERT INTO p PARTITION (d = {i}) SELECT k WHERE v = 1", " ")
    return Job(f"{SMALL}; {PARTITIONED}", f"FROM t {inserts}; SELECT count(k) FROM p", count)


def deltas(count: int) -> Job:
    changes = each(count, "INSERT INTO a VALUES (1), (0); DELETE FROM a WHERE k = 0", ";")
    return Job(f"CREATE TRANSACTIONAL TABLE a (k INT) STORED AS ORC; {changes}", "SELECT count(k) FROM a", count)


def small(query: str, item: str, separator: str, answer: int) -> Callable[[int], Job]:
    """A query of the small table, with a list of items in its braces."""
    return lambda count: Job(SMALL, query.format(each(count, item, separator)), answer)


# Each dimension's usual size, and its job of a given size.
DIMENSIONS: dict[str, tuple[int, Callable[[int], Job]]] = {
    "rows-grouped": (500_000, over_rows("SELECT count(*) FROM (SELECT k FROM r GROUP BY k) g", lambda n: n)),
    "rows-joined": (500_000, over_rows("SELECT count(*) FROM r a JOIN r b ON a.k = b.k + 1", lambda n: n - 1)),
    "rows-sorted": (
        200_000,
        over_rows("SELECT max(n) FROM (SELECT rank() OVER (ORDER BY -k) n FROM r) s", lambda n: n),
    ),
    "one-group": (200_000, over_rows("SELECT size(collect_set(k)), percentile(k, 0.5) FROM r", lambda n: n)),
    "one-frame": (
        20_000,
        over_rows(
            "SELECT max(n) FROM (SELECT count(k) OVER (ORDER BY k ROWS 999 PRECEDING) n FROM r) s",
            lambda n: min(n, 1000),
        ),
    ),
    "skewed-key": (
        200_000,
        over_rows("SELECT count(*) FROM r a LEFT SEMI JOIN r b ON a.k % 2 = b.k % 2 AND a.k <> b.k", lambda n: n),
    ),
    "null-safe-key": (
        200_000,
        over_rows("SELECT count(*) FROM r a JOIN r b ON a.k % 2 = b.k % 2 AND a.k <=> b.k", lambda n: n),
    ),
    "files": (200, files),
    "deltas": (20, deltas),
    "dynamic-partitions": (200, dynamic_partitions),
    "added-partitions": (200, added_partitions),
    "columns-computed": (300, lambda n: wide(n, f"SELECT {each(n, 'c{i} + 1')} FROM w", 2)),
    "columns-filtered": (300, lambda n: wide(n, f"SELECT c1 FROM w WHERE {each(n, 'c{i} > 0', ' AND ')}", 1)),
    "columns-grouped": (300, lambda n: wide(n, f"SELECT {each(n, 'c{i}')} FROM w GROUP BY {each(n, 'c{i}')}", 1)),
    "columns-summed": (300, lambda n: wide(n, f"SELECT {each(n, 'sum(c{i})')} FROM w GROUP BY c1", 1)),
    "columns-joined": (300, lambda n: wide(n, "SELECT * FROM w a JOIN w b ON a.c1 = b.c1", 1)),
    **{
        f"columns-{kind.lower()}": (300, partial(copy_columns, kind)) for kind in ("TEXTFILE", "ORC", "PARQUET", "AVRO")
    },
    "statements": (100, lambda n: Job(SMALL, each(n, "SELECT max(k) + {i} FROM t", ";"), 4)),
    "tables": (50, lambda n: Job("", each(n, "CREATE TABLE t{i} (k INT)", ";") + "; SELECT count(*) FROM t1", 0)),
    "destinations": (20, destinations),
    "joins-chain": (15, partial(joins, "JOIN t t{i} ON t{i}.k = t{last}.v")),
    "joins-star": (15, partial(joins, "JOIN t t{i} ON t{i}.k = t0.k")),
    "joins-outer": (15, partial(joins, "LEFT JOIN t t{i} ON t{i}.k = t0.k")),
    "with-chain": (30, partial(chained_queries, "SELECT k, v + 1 v FROM w{last} WHERE k > 0")),
    "with-reused": (10, partial(chained_queries, "SELECT a.k, b.v + 1 v FROM w{last} a JOIN w{last} b ON a.k = b.k")),
    "nested-views": (10, nested_views),
    "union-branches": (100, small("SELECT min(k) FROM ({}) u", "SELECT k + {i} k FROM t", " UNION ALL ", 2)),
    "case-branches": (300, small("SELECT max(CASE {} END) FROM t", "WHEN k = {i} THEN {i}", " ", 3)),
    "or-terms": (300, small("SELECT count(*) FROM t WHERE {}", "k = {i} AND v = {i}", " OR ", 3)),
    "in-values": (3000, small("SELECT count(*) FROM t WHERE k IN ({})", "{i}", ", ", 3)),
    "sum-terms": (50, small("SELECT min({}) FROM t", "k DIV {i}", " + ", 1)),
    "values-rows": (2000, small("INSERT INTO t VALUES {}; SELECT min(k) FROM t", "({i}, {i})", ", ", 1)),
    "window-calls": (50, small("SELECT {} FROM t WHERE k = 1", "sum(v + {i}) OVER (ORDER BY k)", ", ", 2)),
    "distinct-counts": (50, small("SELECT {} FROM t", "count(DISTINCT v + {i})", ", ", 3)),
}


def growth(options: Options, report: Report) -> None:
    """rows, files, partitions, columns, statements and joins, each at a usual size and at ten times it"""
    report.heading("Growth", processor=True)
    report.line("", "".join(f"{name:>10}" for name in ("size", "time", "tenfold", "ratio", "MB", "tenfold", "ratio")))
    for name, (usual, job_of) in options.chosen(DIMENSIONS).items():
        size = max(1, int(usual * options.scale))
        less, more = (measure(f"{name} at {count}", job_of(count), options, report) for count in (size, 10 * size))
        times = f"{less.cpu:10.3f}{more.cpu:10.3f}{more.cpu / less.cpu:10.1f}"
        peaks = f"{less.peak / MEGABYTE:10.0f}{more.peak / MEGABYTE:10.0f}{more.peak / less.peak:10.1f}"
        report.line(name, f"{size:10}{times}{peaks}")


def measure(label: str, job: Job, options: Options, report: Report) -> Run:
    """Each run has a new warehouse, since some scripts write."""
    runs = []
    for _ in range(options.repeats):
        skep = Skep(options, [], SETTINGS)
        skep.execute(job.setup)
        runs.append(skep.execute(job.script))
        report.check(label, [row[:1] for row in runs[-1].rows[:1]], [[str(job.answer)]])
    return min(runs, key=lambda run: run.cpu)
