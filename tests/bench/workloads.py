"""Writes one of the benchmark's tables or workloads, of taxi trips: `workloads.py KIND SIZE FOLDER`."""

import csv
import json
import random
import shutil
import sys
import uuid
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from manifests import write_table

# Whatever the table, a file or a row group holds this many consecutive trip ids.
IDS_PER_UNIT = 500
NEW_YEAR = date(2026, 1, 1)
NEW_YEAR_MILLIS = 1_767_225_600_000
ZONES = ["Centro", "Norte", "Sul", "Leste", "Oeste", "Aeroporto", "Porto", "Serra"]
TYPES = {"trip": "long", "day": "date", "zone": "string", "rider": "long", "fare": "double", "paid_by": "string"}
Action = dict[str, Any]


def trips(first: int, count: int, of_all: int) -> Any:
    """Some of `of_all` trips, which are spread evenly over a year."""
    generator, ids = np.random.default_rng(first), np.arange(first, first + count)
    columns = {
        "trip": ids,
        "day": np.datetime64(NEW_YEAR) + ids * 365 // of_all,
        "zone": pa.array(ZONES).take(generator.binomial(len(ZONES) - 1, 0.3, count)),
        "rider": generator.integers(1, 1_500_000, count),
        "fare": generator.gamma(2, 4_000, count).astype(int) / 100,
        "paid_by": pa.array(["card", "pix", "cash"]).take(generator.binomial(2, 0.2, count)),
    }
    return pa.table(columns)


def small_files(count: int, folder: Path) -> None:
    for number in range(count):
        rows = trips(number * IDS_PER_UNIT, IDS_PER_UNIT, count * IDS_PER_UNIT)
        partition = folder / f"day={rows['day'][0]}"
        partition.mkdir(exist_ok=True)
        pq.write_table(rows.drop_columns("day"), partition / f"{number}.parquet", row_group_size=IDS_PER_UNIT // 2)


def wide_file(groups: int, folder: Path) -> None:
    ids = np.arange(0, groups * IDS_PER_UNIT, IDS_PER_UNIT // 10)
    sensors = {f"sensor_{number}": (ids + number) % (5_000 + number) for number in range(199)}
    pq.write_table(pa.table({"trip": ids, **sensors}), folder / "wide.parquet", row_group_size=10)


def wide_files(count: int, folder: Path) -> None:
    """Each has 300 columns and 40 row groups. Past the tenth they are links, since each footer takes a megabyte."""
    for number in range(count):
        path = folder / f"part-{number:05}.parquet"
        if number >= 10:
            path.hardlink_to(folder / f"part-{number % 10:05}.parquet")
            continue
        ids = np.arange(400) + number * 1_000
        sensors = {f"sensor_{column}": (ids + column) % (5_000 + column) for column in range(299)}
        pq.write_table(pa.table({"trip": ids, **sensors}), path, row_group_size=10)


def large_files(rows: int, folder: Path) -> None:
    for first in range(0, rows, 500_000):
        pq.write_table(trips(first, 500_000, rows), folder / f"{first:09}.parquet", row_group_size=125_000)


def gigabyte_file(gigabytes: int, folder: Path) -> None:
    path, first = folder / "large.parquet", 0
    with pq.ParquetWriter(path, trips(0, 1, 1).schema, compression="none", use_dictionary=False) as writer:
        while path.stat().st_size < gigabytes << 30:
            writer.write_table(trips(first, 125_000, 25_000_000))
            first += 125_000


def iceberg(files: int, folder: Path) -> None:
    """The metadata alone, with 500 files in each manifest. Its paths name the folder that this one is renamed to."""
    write_table(folder, folder.with_suffix(""), files, 500, IDS_PER_UNIT)


def table_actions() -> list[Action]:
    fields = [{"name": name, "type": kind, "nullable": True, "metadata": {}} for name, kind in TYPES.items()]
    metadata = {
        "id": str(uuid.UUID(int=1)),
        "format": {"provider": "parquet", "options": {}},
        "schemaString": json.dumps({"type": "struct", "fields": fields}),
        "partitionColumns": ["day"],
        "configuration": {},
    }
    return [{"protocol": {"minReaderVersion": 1, "minWriterVersion": 2}}, {"metaData": metadata}]


def adds(numbers: range, of_all: int) -> Iterator[Action]:
    for number in numbers:
        day, first = str(NEW_YEAR + timedelta(days=number * 365 // of_all)), number * IDS_PER_UNIT
        lows = {"trip": first, "zone": "Aeroporto", "rider": number * 31 % 3_000, "fare": 4.5, "paid_by": "card"}
        highs = {"trip": first + IDS_PER_UNIT - 1, "zone": "Sul", "rider": 1_499_999, "fare": 612.9, "paid_by": "pix"}
        counts = {name: 0 for name in lows}
        stats = {"numRecords": IDS_PER_UNIT, "minValues": lows, "maxValues": highs, "nullCount": counts}
        yield {
            "path": f"day={day}/part-00000-{uuid.uuid5(uuid.NAMESPACE_OID, str(number))}.c000.snappy.parquet",
            "partitionValues": {"day": day},
            "size": 20_000 + number * 7_919 % 9_000_000,
            "modificationTime": NEW_YEAR_MILLIS + number * 1_000,
            "dataChange": True,
            "stats": json.dumps(stats, separators=(",", ":")),
        }


def commit(folder: Path, version: int, actions: list[Action]) -> None:
    (folder / "_delta_log").mkdir(exist_ok=True)
    lines = [{"commitInfo": {"operation": "WRITE", "timestamp": NEW_YEAR_MILLIS + version * 1_000}}, *actions]
    text = "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines)
    (folder / "_delta_log" / f"{version:020}.json").write_text(text)


def commits(count: int, folder: Path) -> None:
    for version in range(count):
        added = [{"add": add} for add in adds(range(version * 20, version * 20 + 20), count * 20)]
        commit(folder, version, added + ([] if version else table_actions()))


def bare_commits(files: int, folder: Path) -> None:
    """As many files as the limit is about, with nothing but their paths and sizes."""
    commit(folder, 0, table_actions())
    for version, first in enumerate(range(0, files, 100_000), 1):
        numbers = range(first, min(files, first + 100_000))
        commit(folder, version, [{"add": {"path": f"{number}.parquet", "size": 1}} for number in numbers])


def write_checkpoint(folder: Path, files: int, action: Callable[[Action], Action]) -> None:
    commit(folder, 10, [])
    text, number, pairs = pa.string(), pa.int64(), pa.map_(pa.string(), pa.string())
    file = {"path": text, "partitionValues": pairs, "size": number, "dataChange": pa.bool_()}
    metadata = {"id": text, "schemaString": text, "partitionColumns": pa.list_(text), "configuration": pairs}
    structs = {
        "add": {**file, "modificationTime": number, "stats": text},
        "remove": {**file, "deletionTimestamp": number},
        "metaData": {**metadata, "format": pa.struct({"provider": text, "options": pairs})},
        "protocol": {"minReaderVersion": pa.int32(), "minWriterVersion": pa.int32()},
    }
    schema = pa.schema({name: pa.struct(fields) for name, fields in structs.items()})
    with pq.ParquetWriter(folder / "_delta_log" / f"{10:020}.checkpoint.parquet", schema) as writer:
        writer.write(pa.Table.from_pylist(table_actions(), schema))
        for first in range(0, files, 100_000):
            writer.write(pa.Table.from_pylist(list(map(action, adds(range(first, first + 100_000), files))), schema))


def checkpoint(files: int, folder: Path) -> None:
    write_checkpoint(folder, files, lambda add: {"add": add})


def tombstones(files: int, folder: Path) -> None:
    write_checkpoint(folder, files, lambda add: {"remove": {**add, "deletionTimestamp": add["modificationTime"]}})


def lakehouse(tables: int, folder: Path) -> None:
    """Each table has 1,000 files, which came in ten commits."""
    versions = [[{"add": add} for add in adds(range(first, first + 100), 1_000)] for first in range(0, 1_000, 100)]
    (first := folder / "trips_0000").mkdir()
    for version, added in enumerate(versions):
        commit(first, version, added + ([] if version else table_actions()))
    for number in range(1, tables):
        shutil.copytree(first, folder / f"trips_{number:04}")


def history(count: int, folder: Path) -> None:
    """Statements about the table that `checkpoint` writes, of 100,000 files."""
    pick, rows = random.Random(1).randrange, [["statement_text", "execution_status"]]
    conditions: list[Callable[[], str]] = [
        lambda: f"trip = {pick(50_000_000)}",
        lambda: f"trip BETWEEN {(first := pick(50_000_000))} AND {first + pick(5_000_000)}",
        lambda: f"day = '{NEW_YEAR + timedelta(pick(365))}' AND fare > {pick(600)}",
        lambda: f"day >= '{NEW_YEAR + timedelta(pick(365))}' AND zone = '{ZONES[pick(8)]}'",
        lambda: f"rider IN ({pick(3_000)}, {pick(1_500_000)})",
        lambda: f"month(day) = {1 + pick(12)} AND rider < {pick(3_000)}",
    ]
    for number in range(count):
        where = conditions[number % len(conditions)]()
        rows.append([f"SELECT zone, sum(fare) FROM delta.`/checkpoint-100000` WHERE {where} GROUP BY zone", "FINISHED"])
    with (folder / "history.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)


def event_log(megabytes: int, folder: Path) -> None:
    """Four queries to a megabyte. As in Spark's own logs, two thirds of it are tasks, and the rest is plans."""
    names = ["number of files read", "size of files read", "number of output rows", "scan time", "metadata time"]
    updates = [
        {"ID": key, "Name": f"internal.metrics.{key}", "Update": key * 7, "Value": key * 91} for key in range(50)
    ]
    task = json.dumps({"Event": "SparkListenerTaskEnd", "Task Info": {"Accumulables": updates}}) + "\n"
    with (folder / "app-1").open("w") as file:
        for query in range(megabytes * 4):
            metrics = [{"name": name, "accumulatorId": query * 9 + key} for key, name in enumerate(names)]
            plan: Action = {
                "nodeName": "Scan parquet spark_catalog.default.trips",
                "simpleString": "FileScan parquet spark_catalog.default.trips[trip#1L,fare#2] Batched: true",
                "children": [],
                "metadata": {
                    "DataFilters": f"[(trip#1L = {query})]",
                    "Location": "PreparedDeltaFileIndex[file:/trips]",
                },
                "metrics": metrics,
            }
            for _ in range(40):
                plan = {"nodeName": "Project", "simpleString": "Project [a#1]", "children": [plan], "metrics": metrics}
            planned = {"physicalPlanDescription": "(1) Project [trip#1L, fare#2]\n" * 400, "sparkPlanInfo": plan}
            events: list[tuple[str, Action]] = [
                ("SQLExecutionStart", planned | {"time": NEW_YEAR_MILLIS + query}),
                *[("SQLAdaptiveExecutionUpdate", planned)] * 2,
                ("DriverAccumUpdates", {"accumUpdates": [[query * 9, 1], [query * 9 + 1, 20_000]]}),
                ("SQLExecutionEnd", {}),
            ]
            for name, fields in events:
                event = {"Event": f"org.apache.spark.sql.execution.ui.SparkListener{name}", "executionId": query}
                file.write(json.dumps(event | fields, separators=(",", ":")) + "\n")
            file.write(task * (((query + 1) * 2**18 - file.tell()) // len(task)))


if __name__ == "__main__":
    writers = [small_files, wide_file, large_files, gigabyte_file, commits, checkpoint, tombstones]
    writers += [lakehouse, history, event_log, iceberg, wide_files, bare_commits]
    kinds = {kind.__name__: kind for kind in writers}
    target = Path(sys.argv[3])
    target.mkdir(parents=True)
    kinds[sys.argv[1]](int(sys.argv[2]), target)
