"""Asks Spark what a query reads."""

from contextlib import suppress

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

import engine

from . import scans, session
from .cases import Case


def static(spark: SparkSession, sql: str, platform: str) -> Case:
    session.configure(spark, session.STATIC, platform)
    return {"sql": sql, "platform": platform, "scans": scans.of(spark, spark.sql(sql), dynamic=False)}


def dynamic(spark: SparkSession, sql: str, partitioned: list[str]) -> Case:
    session.configure(spark, session.DYNAMIC)
    found = scans.of(spark, spark.sql(sql), dynamic=True)
    found = {table: files for table, files in found.items() if table in partitioned}
    return {"sql": sql, "platform": engine.PLATFORM, "scans": found}


def plans(spark: SparkSession, sql: str, run: bool) -> dict[str, str]:
    """As a user would paste them. Running the query first makes them final plans."""
    session.configure(spark, session.ADAPTIVE)
    query, stage = spark.sql(sql), "initial"
    if run:
        # In ANSI mode, a query that plans can still fail on a row.
        with suppress(PySparkException, Py4JJavaError):
            query.collect()
            stage = "final"
    return {f"{stage} {mode}": engine.explain(spark, query, mode) for mode in ("simple", "formatted")}
