"""Time and memory."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from .answers import Rows, as_text


@dataclass(frozen=True)
class Run:
    rows: Rows
    seconds: float
    cpu: float
    # In bytes, and known only for a process of its own.
    peak: int = 0
    read: int | None = None
    log: str = ""


def run_process(command: Sequence[str | Path], **environment: str) -> Run:
    """From the start of a process to its end, with what it printed as the rows."""
    with tempfile.NamedTemporaryFile("r") as usage:
        launcher: list[str | Path] = [sys.executable, "-IS", Path(__file__).with_name("launch.py"), usage.name]
        done = subprocess.run([*launcher, *command], env=os.environ | environment, capture_output=True, text=True)
        if done.returncode != 0:
            raise RuntimeError(done.stderr.strip() or f"exit code {done.returncode}")
        return Run([line.split("\t") for line in done.stdout.splitlines()], log=done.stderr, **json.load(usage))


def run_here(fetch: Callable[[], Iterable[Iterable[object]]]) -> Run:
    """A call into an engine that is already running."""
    start, start_cpu = time.perf_counter(), time.process_time()
    rows = fetch()
    seconds, cpu = time.perf_counter() - start, time.process_time() - start_cpu
    return Run([[as_text(value) for value in row] for row in rows], seconds, cpu)
