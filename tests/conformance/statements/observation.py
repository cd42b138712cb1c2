"""Writes the lakehouses, and puts each statement to Spark."""

from pathlib import Path

from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

import engine

from . import cases, dml, queries, reads, session, shop, tpc, writes
from .generator import draw

QUERIES = 250
LEGACY_QUERIES = 100
# One query in so many has its plans kept, and every other one of those is run first.
PLANS_EVERY = 6
STAR_JOINS = 40
DML = 50
DML_WITH_VECTORS = 20


def observe_queries(spark: SparkSession, folder: Path) -> None:
    templates = queries.QUERIES + (queries.PIPES if engine.IS_NEWEST else [])
    legacy = draw("legacy", templates + queries.COERCIONS * 3, LEGACY_QUERIES)
    for platform, statements in (engine.PLATFORM, draw("query", templates, QUERIES)), (session.LEGACY_PLATFORM, legacy):
        for place, (name, sql) in enumerate(statements.items()):
            try:
                case = {"name": name, "lakehouse": "shop", **reads.static(spark, sql, platform)}
            except PySparkException as error:
                print(f"Spark refuses {sql}: {str(error)[:80]}", flush=True)
                continue
            # A plan does not show which version it reads.
            if name not in legacy and place % PLANS_EVERY == 0 and "VERSION AS OF" not in sql:
                case["plans"] = reads.plans(spark, sql, run=place // PLANS_EVERY % 2 == 1)
            cases.add(folder, "static", case)


def observe_star_joins(spark: SparkSession, folder: Path) -> None:
    for name, sql in draw("star", queries.STAR_JOINS, STAR_JOINS).items():
        cases.add(folder, "static", {"name": name, "lakehouse": "shop", **reads.static(spark, sql, engine.PLATFORM)})
        cases.add(folder, "dynamic", {"name": name, "lakehouse": "shop", **reads.dynamic(spark, sql, shop.PARTITIONED)})


def observe_dml(spark: SparkSession, folder: Path) -> None:
    writes.copy_with_deletion_vectors(spark, folder / "shop", folder / "vectors")
    for lakehouse, name, count in ("shop", "dml", DML), ("vectors", "vectors", DML_WITH_VECTORS):
        for case in writes.observe(spark, folder / lakehouse, draw(name, dml.STATEMENTS, count)):
            cases.add(folder, "dml", case | {"deletion_vectors": lakehouse == "vectors"})


def observe_benchmark(spark: SparkSession, folder: Path, benchmark: tpc.Benchmark) -> None:
    """Spark must accept each of these."""
    benchmark.write(spark, folder / benchmark.name)
    for name, sql in benchmark.queries().items():
        case = {"name": name, "lakehouse": benchmark.name}
        for platform in session.PLATFORMS:
            cases.add(folder, "static", case | reads.static(spark, sql, platform))
        cases.add(folder, "dynamic", case | reads.dynamic(spark, sql, benchmark.partitioned))


def observe(folder: Path) -> None:
    spark = engine.start(folder, "local[1]")
    session.configure(spark, session.STATIC)
    shop.write(spark, folder / "shop")
    print("running generated queries", flush=True)
    observe_queries(spark, folder)
    observe_star_joins(spark, folder)
    print("running DML", flush=True)
    observe_dml(spark, folder)
    for benchmark in tpc.TPCH, tpc.TPCDS:
        print(f"running {benchmark.name}", flush=True)
        observe_benchmark(spark, folder, benchmark)
