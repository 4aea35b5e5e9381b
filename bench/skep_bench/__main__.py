"""The command line."""

import argparse
import os
import shlex
import subprocess
import sys
from pathlib import Path

from . import cluster, limits, server, workloads
from .cache import cache
from .chart import draw
from .deleted import deleted
from .growth import growth
from .options import Options
from .report import Report
from .scripts import scripts
from .soak import soak

SUITES = {
    "text": workloads.tpch_text,
    "parquet": workloads.tpch_parquet,
    "orc": workloads.tpch_orc,
    "tpcds": workloads.tpcds,
    "functions": workloads.functions,
    "insert": workloads.insert,
    "cache": cache,
    "startup": limits.startup,
    "memory": limits.memory,
    "lookup": limits.lookup,
    "partitions": limits.partitions,
    "growth": growth,
    "deleted": deleted,
    "cluster": cluster.tpch,
    "cluster-ds": cluster.tpcds,
    "shuffles": cluster.shuffles,
    "many-files": cluster.many_files,
    "scripts": scripts,
    "latency": server.latency,
    "sessions": server.sessions,
    "fetch": server.fetch,
    "soak": soak,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="bench/run",
        description="Data is generated once, under $SKEP_BENCH_DIR. The exit code is 1 if skep gives a wrong answer.",
        epilog="suites:\n" + "\n".join(f"  {name:12}{suite.__doc__}" for name, suite in SUITES.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("suites", nargs="+", choices=SUITES, metavar="SUITE")
    parser.add_argument("--skep", type=Path, metavar="BIN", help="the binary to measure (default: build a release)")
    parser.add_argument("--repeats", type=int, default=3, metavar="N", help="take the best of N runs (default: 3)")
    parser.add_argument("--scale", type=float, default=1, help="the scale factor of the data (default: 1)")
    parser.add_argument("--only", type=lambda text: text.split(","), default=[], metavar="Q,...", help="these queries")
    parser.add_argument("--no-datafusion", action="store_true", help="leave stock DataFusion out")
    parser.add_argument("--spark", action="store_true", help="add Spark as a peer (needs Java 17)")
    parser.add_argument("--hive", type=shlex.split, default=[], metavar="COMMAND", help="Hive's CLI, to compare with")
    parser.add_argument("--store", metavar="URI", help="an empty folder on S3 or HDFS for the tables of `cluster`")
    parser.add_argument("--cpu", action="store_true", help="compare processor time, for a busy machine")
    parser.add_argument("--chart", type=Path, metavar="SVG", help="draw the totals")
    return parser.parse_args()


def build_release() -> Path:
    root = Path(__file__).resolve().parents[2]
    subprocess.run(["cargo", "build", "--release", "--locked"], cwd=root, check=True)
    return root / os.environ.get("CARGO_TARGET_DIR", "target") / "release" / "skep"


def main() -> int:
    arguments = parse_arguments()
    options = Options(
        skep=(arguments.skep or build_release()).resolve(),
        folder=Path(os.environ["SKEP_BENCH_DIR"]).resolve(),
        repeats=max(1, arguments.repeats),
        scale=arguments.scale,
        only=arguments.only,
        datafusion=not arguments.no_datafusion,
        spark=arguments.spark,
        hive=arguments.hive,
        store=arguments.store,
    )
    report = Report(cpu=arguments.cpu)
    for name in arguments.suites:
        SUITES[name](options, report)
    if arguments.chart:
        arguments.chart.write_text(draw(report.totals))
    return report.finish()


if __name__ == "__main__":
    sys.exit(main())
