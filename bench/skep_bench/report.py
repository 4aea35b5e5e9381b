"""Running contestants side by side, and printing how they did."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

from .answers import Rows, difference
from .measure import Run

# For each engine, the function that does one piece of work.
Contestants = dict[str, Callable[[], Run]]

SKEP, YARDSTICK = "skep", "DuckDB"


@dataclass
class Report:
    cpu: bool
    # For each suite, each engine's total time as a multiple of the yardstick's.
    totals: dict[str, dict[str, float]] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)

    def heading(self, title: str, processor: bool = False) -> None:
        print(f"\n{title} ({'processor' if self.cpu or processor else 'elapsed'} seconds)", flush=True)

    def line(self, label: str, text: str) -> None:
        print(f"{label:20}{text}", flush=True)

    def time(self, run: Run) -> float:
        return run.cpu if self.cpu else run.seconds

    def best(self, repeats: int, work: Callable[[], Run]) -> Run:
        return min((work() for _ in range(repeats)), key=self.time)

    def check(self, label: str, actual: Rows, expected: Rows) -> None:
        if problem := difference(actual, expected):
            self.fail(label, problem)

    def fail(self, label: str, problem: str) -> None:
        self.failures.append(f"{label}: {problem[:400]}")

    def compare(self, title: str, repeats: int, work: dict[str, Contestants]) -> None:
        """A table with a row for each piece of work. A ratio of totals covers what both engines got right."""
        if not work:
            return
        engines = list(next(iter(work.values())))
        self.heading(title)
        self.line("", "".join(f"{name:>12}" for name in [*engines, "ratio"]))
        table = []
        for label, contestants in work.items():
            times = self._contest(f"{title}, {label}", repeats, contestants)
            table.append(times)
            self.line(label, cells([*(times[name] for name in engines), times[SKEP] / times[YARDSTICK]]))
        self.line("total", cells([sum(row[name] for row in table if not math.isnan(row[name])) for name in engines]))
        self.line("skep's ratio to it", cells([ratio(table, SKEP, name) for name in engines]))
        self.totals[title] = {name: ratio(table, name, YARDSTICK) for name in engines}

    def _contest(self, label: str, repeats: int, contestants: Contestants) -> dict[str, float]:
        """Each engine's best time; NaN if it fails or its answer isn't the yardstick's."""
        reference = self.best(repeats, contestants[YARDSTICK])
        times = {YARDSTICK: self.time(reference)}
        for name in (name for name in contestants if name != YARDSTICK):
            try:
                run = self.best(repeats, contestants[name])
                # A peer is timed even where its dialect answers differently, as in the order of NULLs.
                problem = difference(run.rows, reference.rows) if name == SKEP else None
            except Exception as error:
                problem = str(error)
            times[name] = math.nan if problem else self.time(run)
            if problem and name == SKEP:
                self.fail(label, problem)
        return times

    def finish(self) -> int:
        print("\nWRONG:" if self.failures else "\nAll of skep's answers are right.", *self.failures, sep="\n")
        return 1 if self.failures else 0


def ratio(table: list[dict[str, float]], engine: str, other: str) -> float:
    both = [row for row in table if not math.isnan(row[engine] + row[other])]
    return sum(row[engine] for row in both) / sum(row[other] for row in both) if both else math.nan


def cells(numbers: list[float]) -> str:
    return "".join(f"{'-':>12}" if math.isnan(number) else f"{number:12.3f}" for number in numbers)
