"""What a run was asked for."""

from dataclasses import dataclass
from pathlib import Path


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

    def chosen(self, queries: dict[str, str]) -> dict[str, str]:
        return {name: query for name, query in queries.items() if not self.only or name in self.only}
