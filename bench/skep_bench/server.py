"""`skep serve`, with impyla as its client. The server's memory is read from /proc."""

import os
import re
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import impala.dbapi

from .engines import Skep
from .options import Options
from .report import Report

HOST = "127.0.0.1"
NUMBERS = "CREATE TABLE numbers AS SELECT n FROM (SELECT posexplode(split(space(9999), ' ')) AS (n, s)) t"


@dataclass(frozen=True)
class Server:
    pid: int
    binary_port: int
    http_port: int
    password: str

    def connect(self, user: str = "admin", over_http: bool = False) -> Any:
        """Any user but admin is one that admin acts for."""
        port = self.http_port if over_http else self.binary_port
        login = {"auth_mechanism": "PLAIN", "user": "admin", "password": self.password}
        connection = impala.dbapi.connect(HOST, port, use_http_transport=over_http, http_path="cliservice", **login)
        return connection, connection.cursor(configuration={"hive.server2.proxy.user": user})

    def megabytes(self) -> float:
        resident_pages = int(Path(f"/proc/{self.pid}/statm").read_text().split()[1])
        return resident_pages * os.sysconf("SC_PAGE_SIZE") / (1 << 20)


@contextmanager
def serve(options: Options, setup: str, *settings: str) -> Iterator[Server]:
    skep = Skep(options, [])
    skep.execute(setup)
    settings = ("hive.server2.thrift.port=0", "hive.server2.thrift.http.port=0", *settings)
    command = [str(options.skep), "serve", *(f"--hiveconf={setting}" for setting in settings)]
    environment = os.environ | {"SKEP_HOME": str(skep.home), "TZ": "UTC"}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            binary, http = map(int, re.findall(r":(\d+)/", process.stdout.readline() + process.stdout.readline()))
            yield Server(process.pid, binary, http, (skep.home / "admin.password").read_text().strip())
        finally:
            process.kill()


def latency(options: Options, report: Report) -> None:
    """select 1 over an open session of the server, from the call to the last row"""
    report.heading("select 1 over an open session")
    with serve(options, "SELECT 1") as server:
        for label, over_http in (("binary", False), ("HTTP", True)):
            _, cursor = server.connect("analyst", over_http)
            seconds = []
            for _ in range(300 * options.repeats):
                start = time.perf_counter()
                cursor.execute("select 1")
                rows = cursor.fetchall()
                seconds.append(time.perf_counter() - start)
                report.check(f"select 1, {label}", [[str(cell) for cell in row] for row in rows], [["1"]])
            cursor.close()
            centiles = statistics.quantiles(seconds, n=100)
            report.line(label, f"median {centiles[49]:.4f}, 99th percentile {centiles[98]:.4f}")


def sessions(options: Options, report: Report) -> None:
    """the server's memory for each of 200 open sessions that have run a query"""
    count = max(1, int(200 * options.scale))
    report.heading(f"{count} idle sessions")
    with serve(options, NUMBERS) as server, ExitStack() as stack:

        def open_session() -> None:
            _, cursor = server.connect()
            stack.callback(cursor.close)
            cursor.execute("SELECT max(n) FROM numbers")
            report.check("idle sessions", [[str(cell) for cell in row] for row in cursor.fetchall()], [["9999"]])

        open_session()
        before = server.megabytes()
        for _ in range(count):
            open_session()
        report.line("server's MB", f"{before:.0f} before, and {(server.megabytes() - before) / count:.2f} a session")


def fetch(options: Options, report: Report) -> None:
    """ten million rows through the server, and its memory on the way"""
    factor = max(1, int(1000 * options.scale))
    count = 10_000 * factor
    setup = f"""{NUMBERS}; CREATE TABLE big AS SELECT id, concat('customer ', id) AS name, id / 8 AS share
        FROM (SELECT CAST(b.n AS BIGINT) * 10000 + a.n AS id FROM numbers a, numbers b WHERE b.n < {factor}) t"""
    report.heading(f"A fetch of {count:,} rows")
    with serve(options, setup) as server:
        _, cursor = server.connect()
        before, start = server.megabytes(), time.perf_counter()
        cursor.execute("SELECT * FROM big")
        seen, total, peaks = 0, 0, [0.0] * 10
        while rows := cursor.fetchmany(10_000):
            tenth = min(9, seen * 10 // count)
            peaks[tenth] = max(peaks[tenth], server.megabytes())
            seen += len(rows)
            total += sum(key for key, name, share in rows if name == f"customer {key}" and share == key / 8)
        cursor.close()
        report.line("time", f"{time.perf_counter() - start:.1f}, with the client's decoding and checking")
        report.line("server's MB", f"{before:.0f} before; in each tenth " + " ".join(f"{it:.0f}" for it in peaks))
        report.check("fetch", [[str(seen), str(total)]], [[str(count), str(count * (count - 1) // 2)]])
