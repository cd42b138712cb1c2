"""Tables that real Delta writes, with their pasts spread over weeks."""

import json
import os
import time
from pathlib import Path

from pyspark.sql import SparkSession

DAY = 86_400_000
CHECKPOINT = "CHECKPOINT"
# A statement with `{t}` for the table, or CHECKPOINT, and how many days ago it ran.
Step = tuple[float, str]


def rows(first: int, count: int, place: str = "'SP'") -> str:
    return f"INSERT INTO {{t}} SELECT id, {place} FROM range({first}, {first + count}, 1, 2)"


def create(clause: str, place: str = "place") -> str:
    return f"CREATE TABLE {{t}} (id BIGINT, {place} STRING) USING DELTA {clause}"


AWKWARD = "element_at(array('São Paulo', 'a b:c', '50%', 'x=y/z', 'a+b', NULL), CAST(id % 6 AS INT) + 1)"
HISTORIES: dict[str, list[Step]] = {
    "deletion_vectors": [
        (25.3, create("TBLPROPERTIES ('delta.enableDeletionVectors' = 'true')")),
        (24.3, rows(0, 40)),
        (20.3, "DELETE FROM {t} WHERE id % 10 = 0"),
        (12.3, "DELETE FROM {t} WHERE id = 1"),
        (9.3, "DELETE FROM {t} WHERE id = 21"),
        (5.3, "UPDATE {t} SET place = 'RS' WHERE id = 2"),
        (2.3, "OPTIMIZE {t}"),
        (0.3, "DELETE FROM {t} WHERE id = 3"),
    ],
    "change_data": [
        (25.3, create("PARTITIONED BY (_place) TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true')", "_place")),
        (24.3, rows(0, 40, "IF(id % 2 = 0, 'SP', 'RS')")),
        (20.3, "UPDATE {t} SET id = id + 100 WHERE id = 1"),
        (10.3, "DELETE FROM {t} WHERE id = 2"),
        (8.3, "RESTORE TABLE {t} TO VERSION AS OF 2"),
        (3.3, "DELETE FROM {t} WHERE id = 23"),
    ],
    "escaped_folders": [
        (25.3, create("PARTITIONED BY (place) TBLPROPERTIES ('delta.deletedFileRetentionDuration' = '3 days')")),
        (24.3, rows(0, 24, AWKWARD)),
        (14.3, "DELETE FROM {t} WHERE id < 6"),
        (5.3, "DELETE FROM {t} WHERE id BETWEEN 12 AND 17"),
        (1.3, "OPTIMIZE {t}"),
    ],
    # The second checkpoint cleans up the log before the first.
    "trimmed_log": [
        (60.3, create("")),
        (59.3, rows(0, 20)),
        (50.3, "DELETE FROM {t} WHERE id = 1"),
        (40.3, "DELETE FROM {t} WHERE id = 2"),
        (40.3, CHECKPOINT),
        (10.3, "DELETE FROM {t} WHERE id = 3"),
        (3.3, "DELETE FROM {t} WHERE id = 14"),
        (3.3, CHECKPOINT),
    ],
}
# Files that no commit names, and their ages in days.
UNTRACKED = {
    "notes.txt": 15.3,
    "part-00000-aborted.snappy.parquet": 9.3,
    "part-00001-in-flight.snappy.parquet": 0.1,
    "backup/2026/export.csv": 30.3,
    "checkpoints/offsets/0": 30.3,
    "inner/part-00000.parquet": 30.3,
    "inner/_delta_log/00000000000000000000.json": 30.3,
    "_checkpoints/offsets/0": 30.3,
    "_delta_index/a": 30.3,
    "_SUCCESS": 30.3,
    "backup/.hidden": 30.3,
    "backup/_hidden/a": 30.3,
}


def files_in(table: Path) -> set[Path]:
    return {path for path in table.rglob("*") if path.is_file()}


def touch(path: Path, millis: int) -> None:
    os.utime(path, ns=(millis * 1_000_000, millis * 1_000_000))


def backdate_commit(path: Path, millis: int) -> None:
    actions = [json.loads(line) for line in path.read_text().splitlines()]
    for fields in (fields for action in actions for fields in action.values()):
        fields.update(
            {name: millis for name in ("timestamp", "modificationTime", "deletionTimestamp") if name in fields}
        )
    path.write_text("".join(json.dumps(action) + "\n" for action in actions))
    path.with_name(f".{path.name}.crc").unlink(missing_ok=True)


def forget(spark: SparkSession) -> None:
    spark._jvm.org.apache.spark.sql.delta.DeltaLog.clearCache()


def checkpoint(spark: SparkSession, table: Path) -> None:
    log = spark._jvm.org.apache.spark.sql.delta.DeltaLog.forTable(spark._jsparkSession, str(table))
    log.checkpoint()


def write(spark: SparkSession, table: Path, steps: list[Step]) -> None:
    """Each step's files, and the times in its commit, are put back to its day."""
    now = int(time.time() * 1000)
    pending: dict[Path, int] = {}

    def backdate() -> None:
        for path, millis in pending.items():
            if path.parent.name == "_delta_log" and path.suffix == ".json":
                backdate_commit(path, millis)
            if path.exists():
                touch(path, millis)
        pending.clear()
        forget(spark)

    for days, step in steps:
        before = files_in(table)
        if step == CHECKPOINT:
            backdate()
            checkpoint(spark, table)
        else:
            spark.sql(step.replace("{t}", f"delta.`{table}`")).collect()
        pending.update(dict.fromkeys(files_in(table) - before, now - int(days * DAY)))
    backdate()
    for name, days in UNTRACKED.items():
        (table / name).parent.mkdir(parents=True, exist_ok=True)
        (table / name).write_text("{}\n")
        touch(table / name, now - int(days * DAY))
