"""`skep check` and `skep test` over many files, against Hive's time for nothing at all."""

import tempfile
from functools import partial
from pathlib import Path

from .measure import run_process
from .options import Options
from .report import Report

SCRIPTS, TESTS, LAYERS = 1000, 100, 5

TABLE = """CREATE EXTERNAL TABLE IF NOT EXISTS {name} (
  id BIGINT COMMENT 'the key', region STRING, tags ARRAY<STRING>, amount DECIMAL(16,2), place INT
) PARTITIONED BY (dt STRING) STORED AS ORC LOCATION '/warehouse/{name}';
"""
JOB = """set hive.exec.dynamic.partition.mode=nonstrict;
WITH totals AS (
  SELECT id, sum(amount) AS amount FROM {right} WHERE dt BETWEEN date_sub('${{day}}', 6) AND '${{day}}' GROUP BY id
)
INSERT OVERWRITE TABLE {name} PARTITION (dt = '${{day}}')
SELECT a.id, upper(nvl(a.region, 'none')), a.tags, CASE WHEN t.id IS NULL THEN 0 ELSE a.amount + t.amount END,
       row_number() OVER (PARTITION BY a.region ORDER BY a.id NULLS LAST)
FROM {left} a LEFT JOIN totals t ON a.id = t.id
WHERE a.dt = '${{day}}';
"""
TEST = """source ../scripts/{left}.hql;
source ../scripts/{right}.hql;
GIVEN {left};
| id | region | amount | dt         |
| 1  | north  | {n}    | 2024-01-07 |
| 2  | NULL   | 5      | 2024-01-07 |
GIVEN {right};
| id | amount | dt         |
| 1  | 10     | 2024-01-01 |
| 1  | 99     | 2023-12-31 |
source ../scripts/{name}.hql;
SELECT * FROM {name};
| id | region | amount  | place |
| 1  | NORTH  | {total} | 1     |
| 2  | NONE   | 0       | 1     |
"""


def scripts(options: Options, report: Report) -> None:
    """check on 1,000 scripts, and test on 100 small tests"""
    width, tests = max(2, int(SCRIPTS * options.scale) // LAYERS), max(1, int(TESTS * options.scale))
    files, statements = LAYERS * width, (2 * LAYERS - 1) * width
    work = {
        "check": (f"{files} scripts", "scripts", f"{statements} statements in {files} files: 0 errors, 0 warnings"),
        "test": (f"{tests} tests", "tests", f"{tests} test{'s' * (tests > 1)}: {tests} passed, 0 failed"),
    }
    report.heading("Scripts")
    hive = None
    if options.hive:
        hive = report.time(report.best(options.repeats, partial(run_process, [*options.hive, "-e", "select 1"])))
        report.line("Hive's select 1", f"{hive:8.3f}")
    with tempfile.TemporaryDirectory(prefix="scripts-", dir=options.folder) as root:
        write_estate(Path(root), width, tests)
        for command, (label, folder, summary) in work.items():
            arguments = [str(options.skep), command, "--hivevar=day=2024-01-07", f"{root}/{folder}"]
            run = report.best(options.repeats, partial(run_process, arguments, SKEP_HOME=root))
            report.check(command, run.rows[-1:], [[summary]])
            share = f"{report.time(run) / hive:8.2f} of Hive's" if hive else ""
            report.line(f"{command}, {label}", f"{report.time(run):8.3f}{share}")


def write_estate(root: Path, width: int, tests: int) -> None:
    """Each script makes a table and, above the first layer, fills it from two of the layer below."""

    def names(layer: int, number: int) -> dict[str, str]:
        below = {"left": f"t{layer - 1}_{number}", "right": f"t{layer - 1}_{(number + 1) % width}"}
        return {"name": f"t{layer}_{number}", **below}

    for folder in ("scripts", "tests"):
        (root / folder).mkdir()
    for layer in range(LAYERS):
        for number in range(width):
            text = (TABLE + JOB if layer else TABLE).format(**names(layer, number))
            (root / "scripts" / f"t{layer}_{number}.hql").write_text(text)
    for n in range(tests):
        (root / "tests" / f"{n}.test.hql").write_text(TEST.format(n=n, total=n + 10, **names(1, n % width)))
