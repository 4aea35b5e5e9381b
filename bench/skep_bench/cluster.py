"""The suites that run on a scheduler and executors, all on this machine."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from statistics import fmean

from . import data
from .engines import DuckDB, Skep, Spark
from .measure import Run
from .options import Options
from .report import Contestants, Report

LOG_JOBS = {"SKEP_LOG": "skep_engine::remote=debug", "NO_COLOR": "1"}


@contextmanager
def running(options: Options, executors: int) -> Iterator[dict[str, object]]:
    """Gives the settings that send every job to a new cluster. Each executor is held to one core of its own."""
    with ExitStack() as stack:
        home = stack.enter_context(tempfile.TemporaryDirectory(prefix="cluster-", dir=options.folder))

        def start(*arguments: str, core: int | None = None) -> str:
            pinned = [] if core is None else ["taskset", "--cpu-list", str(core)]
            environment = os.environ | {"SKEP_HOME": home, "TZ": "UTC"}
            command = [*pinned, str(options.skep), *arguments]
            process = stack.enter_context(subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True))
            stack.callback(process.terminate)
            return process.stderr.readline() if process.stderr else ""

        address = start("scheduler", "--port=0").split()[-1]
        for core in sorted(os.sched_getaffinity(0))[:executors]:
            start("executor", f"--scheduler={address}", "--cores=1", core=core)
        yield {"skep.cluster": address, "skep.cluster.certificates": f"{home}/cluster", "skep.cluster.force": "true"}


def tpch(options: Options, report: Report) -> None:
    """TPC-H over Parquet on two one-core executors, against one, and against no cluster"""
    tables = data.tables(options.folder, "tpch", options.scale, "parquet")
    if options.store:
        Skep(options, []).execute(";".join(f"dfs -put {table.folder} {options.store}/{table.name}" for table in tables))

    def skep(settings: dict[str, object]) -> Skep:
        engine = Skep(options, tables, settings)
        if options.store:
            engine.execute(";".join(f"ALTER TABLE {t.name} SET LOCATION '{options.store}/{t.name}'" for t in tables))
        return engine

    with running(options, 2) as two, running(options, 1) as one:
        engines = {
            "skep": skep(two).run,
            "1 executor": skep(one).run,
            "no cluster": skep({}).run,
            "DuckDB": DuckDB(tables).run,
        } | ({"Spark": Spark(options, tables).run} if options.spark else {})
        work: dict[str, Contestants] = {
            name: {engine: partial(run, query) for engine, run in engines.items()}
            for name, query in options.chosen(data.queries("tpch")).items()
        }
        report.compare(f"TPC-H on two executors, scale {options.scale:g}", options.repeats, work)


def tpcds(options: Options, report: Report) -> None:
    """TPC-DS over Parquet on two one-core executors"""
    tables = data.tables(options.folder, "tpcds", options.scale, "parquet")
    with running(options, 2) as settings:
        skep, duck = Skep(options, tables, settings), DuckDB(tables)
        work: dict[str, Contestants] = {
            name: {skep.name: partial(skep.run, query), duck.name: partial(duck.run, query)}
            for name, query in options.chosen(data.queries("tpcds")).items()
        }
        report.compare(f"TPC-DS on two executors, scale {options.scale:g}", options.repeats, work)


def shuffles(options: Options, report: Report) -> None:
    """the jobs of TPC-H on two executors, and the bytes that their stages write for each other"""
    tables = data.tables(options.folder, "tpch", options.scale, "parquet")
    size = sum(file.stat().st_size for table in tables for file in table.folder.iterdir())
    report.line(f"\nTPC-H, scale {options.scale:g}", f"{size / 1e6:.0f} MB of Parquet")
    columns = ("stages", "KB of the job", "MB as planned", "MB, no broadcasts")
    report.line("", "".join(f"{column:>18}" for column in columns))
    table = []
    with running(options, 2) as settings:
        usual = Skep(options, tables, settings)
        hashing = Skep(options, tables, settings | {"skep.cluster.broadcast.size": 0})
        for name, query in options.chosen(data.queries("tpch")).items():
            planned, hashed = (skep.run(f"EXPLAIN ANALYZE {query}", **LOG_JOBS) for skep in (usual, hashing))
            table.append([len(written(planned)), job_bytes(planned) / 1e3, sum(written(planned)), sum(written(hashed))])
            report.line(name, "".join(f"{figure:18.1f}" for figure in table[-1]))
    report.line("mean", "".join(f"{fmean(column):18.1f}" for column in zip(*table, strict=True)))
    report.line("most", "".join(f"{max(column):18.1f}" for column in zip(*table, strict=True)))


def written(explained: Run) -> list[float]:
    """The megabytes of each stage."""
    units = {"B": 1, "KB": 2**10, "MB": 2**20, "GB": 2**30}
    stages = [row[0] for row in explained.rows if row[0].startswith("Stage ")]
    sizes = [stage.rstrip(")").split("written=")[1].split() for stage in stages]
    return [float(number) * units[unit] / 1e6 for number, unit in sizes]


def job_bytes(run: Run) -> int:
    """The largest job of a run with `LOG_JOBS`."""
    return max(map(int, re.findall(r"submitting a job .*bytes=(\d+)", run.log)))


def many_files(options: Options, report: Report) -> None:
    """a scan of a million files on two executors"""
    count, per_folder = int(1_000_000 * options.scale), 10_000
    folder = options.folder / f"files-{count}"
    if not folder.exists():
        draft = Path(f"{folder}.draft")
        shutil.rmtree(draft, ignore_errors=True)
        for number in range(count):
            part = draft / str(number // per_folder)
            if number % per_folder == 0:
                part.mkdir(parents=True)
                (part / "first").write_text("1\n")
            else:
                os.link(part / "first", part / f"{number:08}")
        draft.rename(folder)
    report.heading(f"{count:,} files")
    with running(options, 2) as settings:
        script = f"CREATE EXTERNAL TABLE t (n INT) LOCATION '{folder}'; SELECT sum(n) FROM t"
        run = Skep(options, [], settings).execute(script, **LOG_JOBS)
    report.check("many files", run.rows, [[str(count)]])
    report.line("scan", f"{run.seconds:.1f}; the driver's peak is {run.peak / 1e6:.0f} MB")
    report.line("job", f"{job_bytes(run) / count:.0f} bytes a file")
