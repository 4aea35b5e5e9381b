"""Real clients against `skep serve`. `.ci/clients` installs them, and names the programs in the environment."""

import hashlib
import os
import re
import shutil
import ssl
import struct
import subprocess
import tempfile
import unittest
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import impala.dbapi
import impala.error
import sqlalchemy
from impala.hiveserver2 import HiveServer2Connection
from pyhive import hive
from TCLIService.ttypes import TOperationState

HOST = "127.0.0.1"
HIVE = os.environ.get("REFERENCE_HIVE")
SCRATCH = Path(unittest.enterModuleContext(tempfile.TemporaryDirectory()))
CERTIFICATE, KEY = SCRATCH / "certificate.pem", SCRATCH / "key.pem"
TABLES = """
CREATE TABLE things (id INT COMMENT 'the key', ok BOOLEAN, share DOUBLE, price DECIMAL(7, 2), name VARCHAR(9),
  raw BINARY, seen TIMESTAMP, tags ARRAY<STRING>) PARTITIONED BY (day DATE) STORED AS ORC;
INSERT INTO things PARTITION (day = '2024-05-01')
  SELECT 1, true, 0.25, 12.5, 'café', unhex('00ff'), '2024-05-01 10:20:30.5', array('a', 'b');
INSERT INTO things PARTITION (day = '2024-05-01') (id) VALUES (2);
CREATE TABLE numbers AS SELECT n FROM (SELECT posexplode(split(space(24999), ' ')) AS (n, s)) t;
"""
THINGS = "SELECT id, ok, share, price, name, raw, seen, tags FROM things ORDER BY id"
ROWS = [
    (1, True, 0.25, Decimal("12.50"), "café", b"\0\xff", datetime(2024, 5, 1, 10, 20, 30, 500000), '["a","b"]'),
    (2, *[None] * 7),
]
ENDLESS = "SELECT count(*) FROM numbers a, numbers b, numbers c WHERE a.n + b.n + c.n < 0"


@dataclass(frozen=True)
class Door:
    """One way into a server."""

    port: int
    http: bool
    tls: bool
    # None goes without SASL.
    password: str | None

    def url(self) -> str:
        options = [";transportMode=http;httpPath=cliservice"] * self.http + [";ssl=true"] * self.tls
        return f"jdbc:hive2://{HOST}:{self.port}/default{''.join(options)}{'' if self.password else ';auth=noSasl'}"


DOORS: dict[str, Door] = {}


def serve(name: str, *settings: str) -> tuple[int, int, str | None]:
    """Gives the ports of a new server, and admin's password."""
    home = SCRATCH / name
    environment = {"SKEP_HOME": str(home), "TZ": "UTC"}
    subprocess.run([os.environ["SKEP"], "-S", "-e", TABLES], env=environment, check=True)
    settings = ("hive.server2.thrift.port=0", "hive.server2.thrift.http.port=0", *settings)
    command = [os.environ["SKEP"], "serve", *(f"--hiveconf={setting}" for setting in settings)]
    process = unittest.enterModuleContext(subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True))
    unittest.addModuleCleanup(process.kill)
    binary, http = (int(re.search(r":(\d+)/", process.stdout.readline())[1]) for _ in range(2))
    file = home / "admin.password"
    return binary, http, file.read_text().strip() if file.exists() else None


def setUpModule() -> None:
    request = f"req -x509 -newkey rsa:2048 -nodes -subj /CN={HOST} -addext subjectAltName=IP:{HOST}"
    subprocess.run(["openssl", *request.split(), "-keyout", KEY, "-out", CERTIFICATE], check=True, capture_output=True)
    os.environ["SSL_CERT_FILE"] = str(CERTIFICATE)
    binary, http, password = serve("plain")
    DOORS.update(binary=Door(binary, False, False, password), http=Door(http, True, False, password))
    binary, http, password = serve("tls", f"skep.server.tls.certificate={CERTIFICATE}", f"skep.server.tls.key={KEY}")
    DOORS.update(tls=Door(binary, False, True, password), https=Door(http, True, True, password))
    binary, _, _ = serve("nosasl", "hive.server2.authentication=NOSASL")
    DOORS.update(nosasl=Door(binary, False, False, None))


def pyhive_options(door: Door) -> dict[str, object]:
    if door.http:
        checks = {"scheme": "https", "ssl_cert": "required", "check_hostname": "true"}
        return {"password": door.password, **(checks if door.tls else {"scheme": "http"})}
    return {"auth": "LDAP", "password": door.password} if door.password else {"auth": "NOSASL"}


def impyla(door: Door) -> HiveServer2Connection:
    return impala.dbapi.connect(
        HOST,
        door.port,
        auth_mechanism="PLAIN" if door.password else "NOSASL",
        user="admin",
        password=door.password,
        use_http_transport=door.http,
        http_path="cliservice",
        use_ssl=door.tls,
        ca_cert=str(CERTIFICATE) if door.tls else None,
    )


class Clients(unittest.TestCase):
    maxDiff = None

    def check_pyhive(self, door: Door) -> None:
        options = {"username": "admin", "configuration": {"hive.mapred.mode": "nonstrict"}, **pyhive_options(door)}
        with hive.connect(HOST, door.port, **options) as connection, connection.cursor() as cursor:
            cursor.execute(THINGS)
            self.assertEqual(cursor.fetchall(), ROWS)
            self.assertEqual([column[1] for column in cursor.description[2:4]], ["DOUBLE_TYPE", "DECIMAL_TYPE"])
            self.assertIn("Query ID = admin_", cursor.fetch_logs()[0])
            cursor.execute("SELECT n FROM numbers WHERE %s = 'it\\'s' ORDER BY n", ("it's",))
            self.assertEqual([n for (n,) in cursor], list(range(25000)))
            cursor.execute("set hive.mapred.mode")
            self.assertEqual(cursor.fetchall(), [("hive.mapred.mode=nonstrict",)])
            with self.assertRaisesRegex(hive.OperationalError, "42S02"):
                cursor.execute("SELECT * FROM absent")
            cursor.execute(ENDLESS, async_=True)
            cursor.cancel()
            while (state := cursor.poll().operationState) == TOperationState.RUNNING_STATE:
                pass
            self.assertEqual(state, TOperationState.CANCELED_STATE)

    def check_sqlalchemy(self, door: Door) -> None:
        options = pyhive_options(door)
        dialect = f"hive+{options['scheme']}" if door.http else "hive"
        engine = sqlalchemy.create_engine(f"{dialect}://admin@{HOST}:{door.port}/default", connect_args=options)
        self.addCleanup(engine.dispose)
        inspector = sqlalchemy.inspect(engine)
        self.assertIn("default", inspector.get_schema_names())
        self.assertEqual(inspector.get_table_names(), ["numbers", "things"])
        self.assertEqual([inspector.has_table(name) for name in ("things", "absent")], [True, False])
        self.assertEqual(inspector.get_indexes("things")[0]["column_names"], ["day"])
        things = sqlalchemy.Table("things", sqlalchemy.MetaData(), autoload_with=engine)
        with engine.connect() as connection:
            query = sqlalchemy.select(things.c.price, things.c.day).where(things.c.name == "café")
            self.assertEqual(connection.execute(query).all(), [(Decimal("12.50"), date(2024, 5, 1))])

    def check_impyla(self, door: Door) -> None:
        with closing(impyla(door)) as connection, connection.cursor(user="admin") as cursor:
            self.assertTrue(cursor.ping())
            cursor.execute(THINGS)
            # It doesn't decode the text of an array.
            self.assertEqual(cursor.fetchall(), [(*ROWS[0][:-1], b'["a","b"]'), ROWS[1]])
            self.assertEqual(cursor.description[3], ("price", "DECIMAL", None, None, 7, 2, None))
            cursor.execute("SELECT n FROM numbers ORDER BY n")
            self.assertEqual([n for (n,) in cursor], list(range(25000)))
            cursor.execute("CREATE TEMPORARY TABLE mine AS SELECT NULL IS NULL AS yes")
            cursor.execute("SELECT yes, NULL FROM mine")
            self.assertEqual(cursor.fetchall(), [(True, None)])
            self.assertEqual([cursor.table_exists(name) for name in ("things", "absent")], [True, False])
            self.assertTrue(cursor.database_exists("default"))
            self.assertEqual(cursor.get_table_schema("numbers"), [("n", "INT")])
            with self.assertRaisesRegex(impala.error.HiveServer2Error, "Table not found"):
                cursor.execute("SELECT * FROM absent")

    def check_beeline(self, door: Door) -> None:
        """Hive's beeline and skep's shell print the same."""
        login = ["-n", "admin", "-p", door.password or "none", "--silent=true"]
        store = f";sslTrustStore={trust_store()};trustStorePassword=public" if door.tls else ""
        query = "SELECT id, ok, share, price, name, seen, tags[0] AS tag, day FROM things ORDER BY id"
        formats = [f"!outputformat {name}" for name in ("table", "csv2", "tsv2", "vertical")]
        script = [text for command in formats for text in ("-e", command, "-e", query)]
        script += ["-e", "SELECT * FROM absent"]
        metadata = ["-e", "!outputformat csv2", "-e", "!tables", "-e", "!columns things", "-e", "!typeinfo"]
        theirs = run(HIVE, "beeline", "-u", door.url() + store, *login, *metadata, *script)
        self.assertEqual(theirs.returncode, 1, theirs.stderr)
        self.assertIn("(state=42S02,code=10001)", theirs.stderr)
        for line in (",default,things,TABLE,", ",default,things,price,3,", "BIGINT,-5,19,"):
            self.assertIn(line, theirs.stdout)
        if not door.tls:
            ours = run(os.environ["SKEP"], "-u", door.url(), *login, *script)
            results = re.sub(r"0: jdbc:hive2:\S+> ", "", theirs.stdout[theirs.stdout.index("+--") :])
            self.assertEqual(ours.stdout, results)
            self.assertEqual((ours.returncode, ours.stderr), (1, theirs.stderr[theirs.stderr.index("Error:") :]))

    def check_dbt(self, door: Door) -> None:
        schema = f"shop_{door.port}"
        project = shutil.copytree(Path(__file__).with_name("dbt"), SCRATCH / schema)
        target = {"PORT": door.port, "SCHEMA": schema, "PASSWORD": door.password, "OVER_HTTP": door.http}
        environment = os.environ | {f"HIVE_{key}": str(value) for key, value in target.items()} | {"DO_NOT_TRACK": "1"}
        for today in ("2024-05-01", "2024-05-02"):
            built = run(os.environ["DBT"], "build", "--vars", f"today: '{today}'", cwd=project, env=environment)
            self.assertIn("PASS=10 WARN=0 ERROR=0 SKIP=0", built.stdout, built.stdout + built.stderr)
        with closing(impyla(door)) as connection, connection.cursor() as cursor:
            cursor.execute(f"SELECT id, booked FROM {schema}.ledger ORDER BY id")
            self.assertEqual(cursor.fetchall(), list(enumerate(["2024-05-01"] * 2 + ["2024-05-02"] * 2, start=1)))
            cursor.execute(f"SELECT customer, spent FROM {schema}.balances ORDER BY customer")
            self.assertEqual(cursor.fetchall(), [("Ann", Decimal("13.25")), ("Bob", 3), ("O'Hara", 10)])

    def over(self, check: Callable[[Door], None], *names: str) -> None:
        for name in names:
            with self.subTest(name):
                check(DOORS[name])

    def test_pyhive(self) -> None:
        self.over(self.check_pyhive, "binary", "nosasl", "http", "https")

    def test_sqlalchemy(self) -> None:
        self.over(self.check_sqlalchemy, "binary", "nosasl", "http", "https")

    def test_impyla(self) -> None:
        self.over(self.check_impyla, *DOORS)

    @unittest.skipUnless(HIVE, "Hive's beeline is not at hand")
    def test_beeline(self) -> None:
        self.over(self.check_beeline, *DOORS)

    def test_dbt(self) -> None:
        self.over(self.check_dbt, "binary", "http")


def run(*command: str, **options: object) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, **options)


def trust_store() -> Path:
    """The certificate in Java's JKS format: a header, one trusted entry, and a keyed digest."""
    entry = ssl.PEM_cert_to_DER_cert(CERTIFICATE.read_text())
    body = struct.pack(">4IH4sQH5sI", 0xFEEDFEED, 2, 1, 2, 4, b"skep", 0, 5, b"X.509", len(entry)) + entry
    store = SCRATCH / "trusted.jks"
    store.write_bytes(body + hashlib.sha1("public".encode("utf-16-be") + b"Mighty Aphrodite" + body).digest())
    return store


if __name__ == "__main__":
    unittest.main(warnings="ignore")
