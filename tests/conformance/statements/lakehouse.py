"""A folder of Delta tables, which Spark knows as a database of the same name."""

from dataclasses import dataclass
from math import ceil
from pathlib import Path

from pyspark.sql import DataFrame, SparkSession


@dataclass
class Layout:
    sort: str
    # A partition that ends within a file adds one.
    files: int = 4
    partition: str | None = None


def create(spark: SparkSession, folder: Path) -> None:
    """Also makes it the current database."""
    spark.sql(f"CREATE DATABASE {folder.name} LOCATION '{folder}'")
    spark.sql(f"USE {folder.name}")


def register(spark: SparkSession, name: str, path: Path) -> None:
    spark.sql(f"DROP TABLE IF EXISTS {name}")
    spark.sql(f"CREATE TABLE {name} USING DELTA LOCATION '{path}'")


def append(frame: DataFrame, name: str, layout: Layout) -> None:
    partitions = [layout.partition] if layout.partition else []
    writer = frame.coalesce(1).sortWithinPartitions(*partitions, *layout.sort.split(", ")).write.format("delta")
    writer = writer.option("maxRecordsPerFile", ceil(frame.count() / layout.files))
    (writer.partitionBy(*partitions) if partitions else writer).mode("append").saveAsTable(name)
