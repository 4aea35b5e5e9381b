"""Runs `skep check` over the conformance cases that skep passes, and fails on an error in a statement that runs.

Usage: conformance.py SKEP CORPUS LIST
"""

import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

# Those under which the cases run.
SETTINGS = [
    "hive.local.time.zone=US/Pacific",
    "hive.strict.timestamp.conversion=false",
    "hive.default.rcfile.serde=org.apache.hadoop.hive.serde2.columnar.ColumnarSerDe",
    "hive.exec.dynamic.partition.mode=nonstrict",
]
# A check that passed over everything would report no error either.
LEAST_CHECKED, LEAST_CAUGHT = 0.98, 0.8


@dataclass(frozen=True)
class Result:
    false_errors: list[str]
    statements: int = 0
    unchecked: int = 0
    # Whether the statement that must fail is reported, if the case ends in one.
    caught: bool | None = None


def script_of(case: Path) -> tuple[list[str], int | None]:
    """The lines of the case's statements, and the number of those before the one that must fail."""
    lines: list[str] = []
    running, is_sql = None, False
    for line in case.read_bytes().decode().split("\n"):
        if line.startswith("#> "):
            lines += [";"] if is_sql else []
            kind = line.split()[1]
            is_sql = kind not in ("needs", "expect", "lineage") and running is None
            running = len(lines) if is_sql and kind == "fails" else running
        elif is_sql:
            lines.append(line)
    return lines, running


def check(skep: str, corpus: Path, name: str) -> Result:
    lines, running = script_of(corpus / "cases" / f"{name}.case")
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "case.hql")
        script.write_bytes("\n".join(lines).encode())
        options = [f"--hiveconf={setting}" for setting in SETTINGS]
        options += [f"--hivevar={variable}={folder}/{variable}" for variable in ("data", "tmp", "warehouse")]
        command = [skep, "check", "--format=json", *options, str(script)]
        done = subprocess.run(command, env=os.environ | {"SKEP_HOME": folder}, capture_output=True, timeout=600)
    if done.returncode not in (0, 1) or not done.stdout:
        return Result([f"{name}: exit code {done.returncode}: {done.stderr.decode()[-500:]}"])
    report = json.loads(done.stdout)
    errors = [finding for finding in report["findings"] if finding["severity"] == "error"]
    false = [error for error in errors if running is None or error["line"] <= running]
    return Result(
        [f"{name}: {error['message']}\n    {lines[error['line'] - 1][:200]}" for error in false],
        report["statements"],
        report["unchecked"],
        None if running is None else len(errors) > len(false),
    )


def main(skep: str, corpus: str, listed: str) -> int:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(partial(check, skep, Path(corpus)), Path(listed).read_text().split()))
    false = [error for result in results for error in result.false_errors]
    statements = sum(result.statements for result in results)
    checked = statements - sum(result.unchecked for result in results)
    refused = [result.caught for result in results if result.caught is not None]
    print(*false, sep="\n")
    print(f"{len(results)} scripts, {checked} of {statements} statements checked, {len(false)} false errors")
    print(f"{sum(refused)} of the {len(refused)} statements that must fail are reported")
    return int(bool(false) or checked < LEAST_CHECKED * statements or sum(refused) < LEAST_CAUGHT * len(refused))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
