"""Many sessions of the server at once, among clients that misbehave."""

import random
import time
import urllib.request
from base64 import b64encode
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from .options import Options
from .report import Report
from .server import HOST, NUMBERS, Server, serve

SESSIONS, SECONDS, SAMPLES = 200, 300, 10
STALL_SECONDS = 10
SETUP = f"""{NUMBERS}; GRANT SELECT ON numbers TO ROLE public; ALTER DATABASE default SET OWNER ROLE public;
    CREATE TRANSACTIONAL TABLE events (n INT) PARTITIONED BY (who INT) STORED AS ORC;
    GRANT ALL ON events TO ROLE public"""
# So that stalled clients meet their limits many times within the run.
SETTINGS = [
    f"skep.server.stall.timeout={STALL_SECONDS}s",
    "skep.server.spool.size=16m",
    "hive.server2.idle.session.timeout=120s",
]
ENDLESS_ROWS = "SELECT a.n, b.n, c.n FROM numbers a, numbers b, numbers c"


class Worker:
    """A session of a user of its own, which knows what each of its statements should give."""

    def __init__(self, server: Server, number: int) -> None:
        self.number, self.random = number, random.Random(number)
        self.connection, self.cursor = server.connect(f"user{number}", over_http=number % 4 == 0)
        self.statements = 0
        self.events: list[int] = []

    def run(self, text: str, expected: list[tuple[Any, ...]] | None = None) -> None:
        self.cursor.execute(text)
        self.statements += 1
        if expected is not None and (rows := self.cursor.fetchall()) != expected:
            raise AssertionError(f"{text} gave {rows[:3]}, and not {expected[:3]}")

    def variable(self, n: int) -> None:
        self.run(f"set hivevar:mine={n}")
        self.run("SELECT ${mine}, current_user()", [(n, f"user{self.number}")])

    def group(self, n: int) -> None:
        expected = [(rest, sum(range(rest, n, 3))) for rest in range(3)]
        self.run(f"SELECT n % 3 AS rest, sum(n) FROM numbers WHERE n < {n} GROUP BY n % 3 ORDER BY rest", expected)

    def join(self, n: int) -> None:
        self.run(f"SELECT count(*) FROM numbers a JOIN numbers b ON a.n = b.n + {n}", [(10_000 - n,)])

    def sort(self, n: int) -> None:
        self.run(f"SELECT n FROM numbers WHERE n < {n} ORDER BY n DESC", [(it,) for it in reversed(range(n))])

    def table(self, kind: str, n: int) -> None:
        name = f"scratch{self.number}"
        self.run(f"CREATE {kind} {name} STORED AS PARQUET AS SELECT n FROM numbers WHERE n < {n}")
        self.run(f"SELECT count(*), max(n) FROM {name}", [(n, n - 1)])
        self.run(f"DROP TABLE {name} PURGE")

    def event(self, n: int) -> None:
        self.run(f"INSERT INTO events PARTITION (who = {self.number}) VALUES ({n})")
        self.events.append(n)
        self.run(
            f"SELECT count(*), sum(n) FROM events WHERE who = {self.number}", [(len(self.events), sum(self.events))]
        )

    def describe(self, _: int) -> None:
        self.run("DESCRIBE numbers", [("n", "int", "")])

    def work(self, deadline: float) -> int:
        steps: list[Callable[[int], None]] = 5 * [self.variable, self.group, self.join, self.sort, self.describe]
        steps += [partial(self.table, "TEMPORARY TABLE"), partial(self.table, "TABLE"), self.event]
        while time.monotonic() < deadline:
            self.random.choice(steps)(self.random.randrange(3, 3000))
        self.cursor.close()
        self.connection.close()
        return self.statements


def misbehave(server: Server, deadline: float) -> int:
    """Starts endless results, and in turn hangs up or stays connected without fetching."""
    stalled = []
    while time.monotonic() < deadline:
        for over_http, vanishes in ((False, True), (False, False), (True, True)):
            connection, cursor = server.connect(over_http=over_http)
            cursor.execute(ENDLESS_ROWS)
            cursor.fetchmany(10)
            if vanishes:
                connection.close()
            # Collecting the cursor would close its session properly.
            stalled.append(cursor)
        time.sleep(STALL_SECONDS)
    wait_for_quiet(server)
    return len(stalled)


def metrics(server: Server) -> dict[str, float]:
    login = {"Authorization": "Basic " + b64encode(f"admin:{server.password}".encode()).decode()}
    request = urllib.request.Request(f"http://{HOST}:{server.http_port}/metrics", headers=login)
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
        lines = [line.split() for line in response.read().decode().splitlines() if not line.startswith("#")]
    return {name.removeprefix("skep_"): float(value) for name, value in lines}


def wait_for_quiet(server: Server) -> None:
    held = ("statements_running", "statements_queued", "spooled_bytes", "memory_used_bytes")
    deadline = time.monotonic() + 120
    while left := {name: value for name, value in metrics(server).items() if name in held and value}:
        if time.monotonic() > deadline:
            raise AssertionError(f"clients that vanished or stalled still hold {left}")
        time.sleep(1)


def soak(options: Options, report: Report) -> None:
    """200 sessions with mixed statements for five minutes, and the server's memory over time"""
    sessions, seconds = max(1, int(SESSIONS * options.scale)), SECONDS * options.scale
    report.heading(f"{sessions} sessions for {seconds:.0f} seconds")
    with serve(options, SETUP, *SETTINGS) as server, ThreadPoolExecutor(sessions + 1) as threads:
        workers = [Worker(server, number) for number in range(sessions)]
        deadline = time.monotonic() + seconds
        working = [threads.submit(worker.work, deadline) for worker in workers]
        misbehaving = threads.submit(misbehave, server, deadline)
        for sample in range(1, SAMPLES + 1):
            time.sleep(seconds / SAMPLES)
            now = metrics(server)
            state = "{sessions:6.0f} sessions{statements_queued:6.0f} queued{statements_succeeded_total:9.0f} done"
            report.line(f"{sample * seconds / SAMPLES:.0f}", f"{server.megabytes():6.0f} MB" + state.format(**now))
        for future in (*working, misbehaving):
            if error := future.exception():
                report.fail("soak", repr(error))
        report.line("statements", str(sum(worker.statements for worker in workers)))
        if not misbehaving.exception():
            report.line("bad clients", f"{misbehaving.result()}, which hold no statement, disk or query memory now")
        report.line("afterwards", f"{server.megabytes():6.0f} MB")
