"""What a run was asked for."""

from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Options:
    skep: Path
    folder: Path
    repeats: int
    scale: float
    only: list[str]
    datafusion: bool
    spark: bool
    hive: list[str]
    store: str | None

    def chosen(self, queries: dict[str, T]) -> dict[str, T]:
        return {name: query for name, query in queries.items() if not self.only or name in self.only}
