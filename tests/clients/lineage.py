"""Loads the requests of skep's hooks with OpenLineage's and Atlas's clients. The argument is the skep binary."""

import json
import os
import subprocess
import sys
import tempfile
import threading
import typing
import unittest
from dataclasses import dataclass
from enum import Enum
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

import attr
from apache_atlas.client.base_client import AtlasClient
from apache_atlas.model.instance import AtlasEntitiesWithExtInfo, AtlasEntity, AtlasEntityWithExtInfo, AtlasObjectId
from apache_atlas.utils import type_coerce
from openlineage.client import OpenLineageClient, event_v2, facet_v2
from openlineage.client.transport.http import HttpConfig, HttpTransport

SKEP = Path(sys.argv.pop(1)).resolve()
HOOKS = "org.apache.atlas.hive.hook.HiveHook,io.openlineage.hive.hooks.HiveOpenLineageHook"
SCRIPT = """
CREATE DATABASE shop;
USE shop;
CREATE EXTERNAL TABLE orders (id INT, who STRING COMMENT 'a "name"', total DOUBLE) PARTITIONED BY (day STRING)
  CLUSTERED BY (id) SORTED BY (id) INTO 2 BUCKETS LOCATION '${home}/orders';
INSERT INTO orders VALUES (1, 'ann', 5, 'mon');
CREATE VIEW big AS SELECT * FROM orders WHERE total > 1;
CREATE TABLE spent AS SELECT who, sum(total) AS total FROM big GROUP BY who;
INSERT OVERWRITE TABLE spent SELECT upper(who), count(*) FROM orders GROUP BY who;
INSERT OVERWRITE DIRECTORY '${home}/out' SELECT * FROM spent;
ALTER TABLE spent RENAME TO totals;
DROP VIEW big;
INSERT INTO totals SELECT * FROM totals WHERE assert_true(total < 0) IS NULL;
"""
FACETS = {
    "columnLineage": facet_v2.column_lineage_dataset.ColumnLineageDatasetFacet,
    "errorMessage": facet_v2.error_message_run.ErrorMessageRunFacet,
    "jobType": facet_v2.job_type_job.JobTypeJobFacet,
    "lifecycleStateChange": facet_v2.lifecycle_state_change_dataset.LifecycleStateChangeDatasetFacet,
    "processing_engine": facet_v2.processing_engine_run.ProcessingEngineRunFacet,
    "schema": facet_v2.schema_dataset.SchemaDatasetFacet,
    "sql": facet_v2.sql_job.SQLJobFacet,
}


@dataclass
class Request:
    method: str
    path: str
    body: Any


class Recorder(BaseHTTPRequestHandler):
    requests: typing.ClassVar[list[Request]] = []

    def record(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.requests.append(Request(self.command, self.path.replace("/?", "?").rstrip("/"), json.loads(body or "0")))
        self.send_response(200)
        self.send_header("Content-Length", "2")
        self.end_headers()
        self.wfile.write(b"{}")

    do_POST = do_PUT = do_DELETE = record

    def log_message(self, *_: object) -> None:
        pass


def load(kind: Any, value: Any) -> Any:
    """Builds the client's classes, which refuse an unknown field, a missing one and a malformed id, time or URL."""
    arguments = [argument for argument in typing.get_args(kind) if argument is not type(None)]
    if typing.get_origin(kind) is list:
        return [load(arguments[0], item) for item in value]
    if typing.get_origin(kind) is dict:
        is_facet = issubclass(arguments[1], facet_v2.BaseFacet)
        return {key: load(FACETS[key] if is_facet else arguments[1], item) for key, item in value.items()}
    if arguments:
        return load(arguments[0], value)
    if issubclass(kind, Enum):
        return kind(value)
    if not attr.has(kind):
        assert isinstance(value, kind), (kind, value)
        return value
    fields = {key.lstrip("_"): item for key, item in value.items()}
    if "schemaURL" in fields:
        assert fields.pop("schemaURL") == kind._get_schema(), (kind, value)
    hints = {name.lstrip("_"): hint for name, hint in typing.get_type_hints(kind).items()}
    return kind(**{name: load(hints[name], item) for name, item in fields.items()})


def references(value: Any) -> list[AtlasObjectId]:
    items = value if isinstance(value, list) else [value]
    return [AtlasObjectId(item) for item in items if isinstance(item, dict) and "guid" in item]


class Clients(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        server = HTTPServer(("127.0.0.1", 0), Recorder)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        cls.url = f"http://127.0.0.1:{server.server_port}"
        os.environ["no_proxy"] = "127.0.0.1"
        settings = {f"hive.exec.{when}.hooks": HOOKS for when in ("pre", "post", "failure")} | {
            "atlas.rest.address": cls.url,
            "hive.openlineage.transport.type": "http",
            "hive.openlineage.transport.url": cls.url,
            "skep.hooks.timeout": "600",
        }
        with tempfile.TemporaryDirectory() as home:
            options = [word for key, value in settings.items() for word in ("--hiveconf", f"{key}={value}")]
            command = [SKEP, "-S", *options, "--hivevar", f"home={home}", "-e", SCRIPT]
            environment = {"SKEP_HOME": f"{home}/skep", "HOME": f"{home}/user", "USER": "tester"}
            run = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
        assert "ASSERT_TRUE" in run.stderr and "Warning" not in run.stderr, run.stderr
        cls.sent = list(Recorder.requests)

    def assert_client_repeats(self, request: Request) -> None:
        last = Recorder.requests[-1]
        self.assertIsNot(last, request)
        self.assertEqual((last.method, last.path), (request.method, request.path))

    def test_openlineage(self) -> None:
        client = OpenLineageClient(transport=HttpTransport(HttpConfig(url=self.url)))
        events = []
        for request in (request for request in self.sent if "atlas" not in request.path):
            events.append(load(event_v2.RunEvent, request.body))
            client.emit(events[-1])
            self.assert_client_repeats(request)
        self.assertEqual([event.eventType.name for event in events], ["START", "COMPLETE"] * 8 + ["START", "FAIL"])
        created = events[7]
        self.assertEqual(created.job.name, "createtable_as_select.shop.spent")
        self.assertEqual([dataset.name for dataset in created.inputs], ["shop.big", "shop.orders"])
        [source] = created.outputs[0].facets["columnLineage"].fields["total"].inputFields
        self.assertEqual((source.name, source.field), ("shop.orders", "total"))
        self.assertEqual(source.transformations[0].description, "sum(shop.orders.total)")

    def test_atlas(self) -> None:
        client = AtlasClient(self.url, ("user", "password")).entity
        known = {}
        for request in (request for request in self.sent if "atlas" in request.path):
            if request.method == "POST":
                batch = type_coerce(request.body, AtlasEntitiesWithExtInfo)
                self.assert_references_resolve(batch.entities)
                known |= {entity.attributes["qualifiedName"]: entity for entity in batch.entities}
                client.create_entities(batch)
            elif request.method == "DELETE":
                client.delete_entity_by_attribute("hive_table", {"qualifiedName": "shop.big@primary"})
            else:
                renamed = type_coerce(request.body, AtlasEntityWithExtInfo).entity
                self.assertIn("shop.totals", renamed.attributes["qualifiedName"])
                self.assertTrue(
                    request.path.startswith(f"/{client.UPDATE_ENTITY_BY_ATTRIBUTE.path}{renamed.typeName}?")
                )
                continue
            self.assert_client_repeats(request)
        kinds = "hdfs_path hive_column hive_column_lineage hive_db hive_process hive_storagedesc hive_table"
        self.assertEqual(sorted({entity.typeName for entity in known.values()}), kinds.split())
        lineage = known[f"shop.spent@primary:{known['shop.spent@primary'].attributes['createTime']}:total"]
        [source] = references(lineage.attributes["inputs"])
        self.assertEqual(source.uniqueAttributes["qualifiedName"], "shop.orders.total@primary")

    def assert_references_resolve(self, entities: list[AtlasEntity]) -> None:
        by_id = {entity.guid: (entity.typeName, entity.attributes["qualifiedName"]) for entity in entities}
        self.assertEqual(len(by_id), len(entities))
        for entity in entities:
            self.assertIsInstance(entity, AtlasEntity)
            for reference in (found for value in entity.attributes.values() for found in references(value)):
                self.assertEqual(
                    by_id[reference.guid], (reference.typeName, reference.uniqueAttributes["qualifiedName"])
                )


if __name__ == "__main__":
    unittest.main()
