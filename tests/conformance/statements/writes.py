"""Runs DELETE, UPDATE and MERGE on copies of the tables, and keeps Delta's metrics."""

import json
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from pyspark.sql import SparkSession

import engine

from . import lakehouse, session
from .cases import Case

TARGET = re.compile(r"(?:DELETE FROM|UPDATE|MERGE INTO) (\w+)")


def copy_with_deletion_vectors(spark: SparkSession, source: Path, folder: Path) -> None:
    shutil.copytree(source, folder)
    for table in folder.iterdir():
        spark.sql(f"ALTER TABLE delta.`{table}` SET TBLPROPERTIES ('delta.enableDeletionVectors' = 'true')")


def commits(table: Path) -> set[Path]:
    return set((table / "_delta_log").glob("*.json"))


def metrics_of(spark: SparkSession, sql: str, table: Path) -> dict[str, int]:
    """A command that changes nothing may commit nothing, and then has no metrics."""
    before = commits(table)
    spark.sql(sql).collect()
    actions = [json.loads(line) for commit in commits(table) - before for line in commit.read_text().splitlines()]
    found = [action["commitInfo"]["operationMetrics"] for action in actions if "commitInfo" in action]
    return {name: int(value) for metrics in found for name, value in metrics.items()}


def observe(spark: SparkSession, folder: Path, statements: dict[str, str]) -> Iterator[Case]:
    session.configure(spark, session.DYNAMIC)
    with TemporaryDirectory() as scratch:
        lakehouse.create(spark, Path(scratch) / f"copy_of_{folder.name}")
        for table in folder.iterdir():
            lakehouse.register(spark, table.name, table)
        for name, sql in statements.items():
            target = TARGET.findall(sql)[0]
            # Delta caches a log by its path, so each copy has its own.
            copy = Path(shutil.copytree(folder / target, Path(scratch) / name))
            lakehouse.register(spark, target, copy)
            metrics = metrics_of(spark, sql, copy)
            lakehouse.register(spark, target, folder / target)
            case = {"name": name, "lakehouse": folder.name, "sql": sql, "platform": engine.PLATFORM}
            yield case | {"table": target, "metrics": metrics}
