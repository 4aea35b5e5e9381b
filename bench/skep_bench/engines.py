"""skep and its peers. skep is timed as a whole process; the peers are started beforehand."""

import math
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Protocol

import datafusion
import duckdb

from .data import Table, to_hive
from .measure import Run, run_here, run_process
from .options import Options

STORED_AS = {
    "text": "ROW FORMAT DELIMITED FIELDS TERMINATED BY '|'",
    "parquet": "STORED AS PARQUET",
    "orc": "STORED AS ORC",
}


class Engine(Protocol):
    name: str

    def run(self, query: str) -> Run: ...


def declaration(columns: dict[str, str]) -> str:
    return ", ".join(f"{name} {kind}" for name, kind in columns.items())


def text_columns(table: Table) -> dict[str, str]:
    """The generator ends each line with a delimiter, which the peers take for one more field."""
    return table.columns | {"line_end": "STRING"}


class Skep:
    """With a new metastore and warehouse, which go when it does."""

    name = "skep"

    def __init__(self, options: Options, tables: list[Table], settings: dict[str, object] | None = None) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="home-", dir=options.folder)
        self.home = Path(self._scratch.name)
        settings = {"hive.query.results.cache.enabled": "false", **(settings or {})}
        self._command = [str(options.skep), "-S", *(f"--hiveconf={key}={value}" for key, value in settings.items())]
        if tables:
            self.execute(";\n".join(map(self._create, tables)))

    @staticmethod
    def _create(table: Table) -> str:
        columns = declaration(table.columns)
        return f"CREATE EXTERNAL TABLE {table.name} ({columns}) {STORED_AS[table.format]} LOCATION '{table.folder}'"

    def run(self, query: str, **environment: str) -> Run:
        return self.execute(to_hive(query), **environment)

    def execute(self, script: str, **environment: str) -> Run:
        file = self.home / "script.hql"
        file.write_text(script + ";\n")
        return run_process([*self._command, "-f", file], SKEP_HOME=str(self.home), TZ="UTC", **environment)


class DuckDB:
    name = "DuckDB"

    def __init__(self, tables: list[Table]) -> None:
        self._connection = duckdb.connect(config={"autoinstall_known_extensions": False})
        self._connection.sql("SET default_null_order = 'nulls_last_on_asc_first_on_desc'")
        self._connection.sql("SET ieee_floating_point_ops = false")  # Division by zero is NULL, as in Hive.
        # Hive rounds a double as it prints: 0.575 goes up, though the nearest double is a little less.
        self._connection.sql("CREATE MACRO round(x, places := 0) AS system.main.round(x::DECIMAL(38, 12), places)")
        self._connection.sql("SET enable_progress_bar = false")
        for table in tables:
            files = f"'{table.folder}/*'"
            if table.format == "text":
                options = "delim='|', quote='', header=false, auto_detect=false"
                source = f"read_csv({files}, {options}, columns={text_columns(table)})"
            else:
                source = f"read_parquet({files})"
            self._connection.sql(f"CREATE VIEW {table.name} AS SELECT {', '.join(table.columns)} FROM {source}")

    def run(self, query: str) -> Run:
        return run_here(lambda: self._connection.execute(query).fetchall())


class DataFusion:
    name = "DataFusion"

    def __init__(self, tables: list[Table]) -> None:
        self._context = datafusion.SessionContext()
        for table in tables:
            location = f"LOCATION '{next(table.folder.iterdir())}'"
            if table.format == "text":
                options = "OPTIONS ('format.delimiter' '|', 'format.has_header' 'false')"
                storage = f"({declaration(text_columns(table))}) STORED AS CSV {location} {options}"
            else:
                storage = f"STORED AS PARQUET {location}"
            self._context.sql(f"CREATE EXTERNAL TABLE {table.name} {storage}")

    def run(self, query: str) -> Run:
        def fetch() -> list[tuple[object, ...]]:
            batches = self._context.sql(query).collect()
            return [row for batch in batches for row in zip(*(c.to_pylist() for c in batch.columns), strict=True)]

        return run_here(fetch)


class Spark:
    name = "Spark"

    def __init__(self, options: Options, tables: list[Table]) -> None:
        from pyspark.sql import SparkSession

        settings = {
            "spark.driver.memory": "8g",
            "spark.driver.host": "127.0.0.1",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.sql.warehouse.dir": str(options.folder / "spark"),
        }
        self._session = SparkSession.builder.master("local[*]").config(map=settings).getOrCreate()
        self._session.sparkContext.setLogLevel("OFF")
        for table in tables:
            if table.format == "text":
                rows = self._session.read.csv(str(table.folder), declaration(text_columns(table)), sep="|")
            else:
                rows = self._session.read.parquet(str(table.folder))
            rows.createOrReplaceTempView(table.name)

    def run(self, query: str) -> Run:
        # The work is done in another process, whose processor time we don't see.
        return replace(run_here(lambda: self._session.sql(to_hive(query)).collect()), cpu=math.nan)


def peers(options: Options, tables: list[Table]) -> list[Engine]:
    """DuckDB comes first: its answers and times are the yardstick."""
    engines: list[Engine] = [DuckDB(tables)]
    if options.datafusion:
        engines.append(DataFusion(tables))
    if options.spark:
        engines.append(Spark(options, tables))
    return engines
