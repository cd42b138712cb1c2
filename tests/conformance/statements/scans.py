"""The files that the scans of a whole statement select."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from pyspark.sql import DataFrame, SparkSession

import engine

# For each table that a statement names, the files of each of its scans.
Scans = dict[str, list[list[str]]]


def leaves(plan: Any, kind: str) -> Iterator[Any]:
    return (leaf for leaf in engine.items(plan.collectLeaves()) if leaf.getClass().getSimpleName() == kind)


def table_of(leaf: Any) -> str:
    return str(leaf.relation().location().rootPaths().head().getName())


def tables_named(execution: Any) -> list[str]:
    """Includes those whose scans the optimizer removes."""
    plans = [execution.analyzed(), *engine.items(execution.analyzed().subqueriesAll())]
    return sorted({table_of(leaf) for plan in plans for leaf in leaves(plan, "LogicalRelation")})


def file_scans(execution: Any) -> list[Any]:
    """A subquery counts once, though the plan repeats it in a `Filter`, in the scan below, and across a join."""
    plan = execution.executedPlan()
    subqueries = {
        (each.nodeName(), each.name(), each.output().toString()): each for each in engine.items(plan.subqueriesAll())
    }
    return [scan for each in [plan, *subqueries.values()] for scan in leaves(each, "FileSourceScanExec")]


def without_subqueries(spark: SparkSession, filters: Any) -> Any:
    subqueries = spark._jvm.org.apache.spark.sql.execution.ExecSubqueryExpression
    return spark._jvm.PythonUtils.toSeq([each for each in engine.items(filters) if not subqueries.hasSubquery(each)])


def files_of(spark: SparkSession, scan: Any, dynamic: bool) -> list[str]:
    """Spark lists files by the filters that hold no subquery. With `dynamic`, it then runs those and prunes again."""
    index, static = scan.relation().location(), without_subqueries(spark, scan.partitionFilters())
    if dynamic and static.size() < scan.partitionFilters().size():
        scan.prepare()
        scan.waitForSubqueries()
        root = engine.path_of(index.path().toUri().toString())
        return sorted(str(path.relative_to(root)) for path in engine.files_of(scan))
    files = index.matchingFiles(static, without_subqueries(spark, scan.dataFilters()))
    return sorted(unquote(file.path()) for file in engine.items(files))


def of(spark: SparkSession, query: DataFrame, dynamic: bool) -> Scans:
    """Adaptive execution must be off, since it hides the scans."""
    execution = query._jdf.queryExecution()
    found: Scans = {table: [] for table in tables_named(execution)}
    for scan in file_scans(execution):
        found[table_of(scan)].append(files_of(spark, scan, dynamic))
    return found
