"""What each query reads once real Delta has run Skipmap's DDL, against what Skipmap predicted and advised."""

import json
import shutil
from pathlib import Path
from typing import Any

from pyspark.sql import SparkSession

import engine
from score import Score
from skipmap import Skipmap

from . import tables

# Files and the cost of opening one are scaled down together, so that a small table stands for a large one.
FILES_PER_TABLE = 20
FILE_TO_OPEN_COST = 256
# Holds about a tenth of the rows.
SMALL_BUDGET_BYTES = 2_500_000
TOLERANCES = {"partition filters": 0.0, "other filters on partitions": 0.005, "other layouts": 0.05}
FLOORS = {"partition filters": 1.0, "other filters on partitions": 1.0, "other layouts": 0.93, "advice": 1.0}
FLOORS |= {
    "sampled partition filters": 1.0,
    "sampled other filters on partitions": 0.9,
    "sampled other layouts": 0.9,
    "sampled advice": 1.0,
    "sampled within 5 points": 0.91,
    "files": 0.9,
    "bytes": 0.9,
    "sampled files": 0.9,
    "sampled bytes": 0.9,
}
AS_IT_IS = "as it is"
Real = dict[str, Any]


class Lab:
    """One table, open in Skipmap."""

    def __init__(self, path: Path, budget: int | None = None) -> None:
        self._skipmap = Skipmap()
        file_bytes = self._skipmap.open(path)["bytes"] // FILES_PER_TABLE
        self.open_cost = file_bytes // FILE_TO_OPEN_COST
        self._choices = {
            "target_file_bytes": file_bytes,
            "open_cost_bytes": self.open_cost,
            "memory_budget_bytes": budget,
        }

    def _question(self, workload: dict[str, int]) -> Any:
        queries = [{"sql": sql, "weight": weight} for sql, weight in workload.items()]
        return {
            "choices": {**self._choices, "workload": queries},
            "engine": "spark",
            "settings": {"platform": engine.PLATFORM},
        }

    def report(self, layout: str, queries: list[str]) -> Any:
        question = self._question(dict.fromkeys(queries, 1))
        arguments = {"question": question, "layouts": [layout], "selection": {"layout": 0, "query": 0}, "most_rows": 9}
        return self._skipmap.ask("Layouts", arguments)

    def suggest(self, workload: dict[str, int]) -> str:
        found = self._skipmap.ask("Suggest", self._question(workload))
        return str(found["advisable"][0][0]) if found["has_winner"] else AS_IT_IS


def measure(spark: SparkSession, name: str, queries: list[str]) -> Real:
    files = spark.sql(f"SELECT _metadata.file_name, _metadata.file_size, count(*) FROM {name} GROUP BY 1, 2").collect()
    sizes = {file[0]: (file[1], file[2]) for file in files}
    reads = {}
    for query in queries:
        read = [sizes[path.name] for path in engine.files_planned(spark.sql(f"SELECT * FROM {name} WHERE {query}"))]
        reads[query] = {"files": len(read), "bytes": sum(size for size, _ in read), "rows": sum(n for _, n in read)}
    return {"files": len(sizes), "bytes": sum(size for size, _ in sizes.values()), "reads": reads}


def rewrite(spark: SparkSession, table: tables.Table, source: Path, copy: Path, ddl: Any) -> Real:
    shutil.copytree(source, copy)
    spark.sql(f"CREATE TABLE {table.name} USING DELTA LOCATION '{copy}'")
    engine.run_sql(spark, ddl["command"]["code"])
    real = measure(spark, ddl["new_table"] or table.name, table.all_queries())
    for name in filter(None, [ddl["new_table"], table.name]):
        spark.sql(f"DROP TABLE {name}")
    return real


def observe(folder: Path) -> None:
    spark = engine.start(folder / "warehouse")
    spark.conf.set("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS")
    for table in tables.TABLES:
        source = folder / table.name
        table.write(spark, source)
        lab, sampled = Lab(source), Lab(source, SMALL_BUDGET_BYTES)
        advised = [one.suggest(load) for one in (lab, sampled) for load in table.workloads()]
        reals = {}
        for number, layout in enumerate(dict.fromkeys([AS_IT_IS, *table.layouts, *table.rivals(), *advised])):
            print(f"running {table.name}: {layout}", flush=True)
            unchanged = {"command": {"code": ""}, "new_table": None}
            ddl = unchanged if layout == AS_IT_IS else lab.report(layout, table.all_queries())["detail"]["ddl"]
            reals[layout] = rewrite(spark, table, source, folder / "copies" / f"{table.name}-{number}", ddl)
        (folder / f"{table.name}.json").write_text(json.dumps(reals, indent=1))
    spark.stop()


def kind_of(layout: str, column: str) -> str:
    if not layout.startswith("PARTITIONED BY") or "ZORDER" in layout:
        return "other layouts"
    return "partition filters" if layout == f"PARTITIONED BY ({column})" else "other filters on partitions"


def judge_reads(score: Score, prefix: str, lab: Lab, table: tables.Table, layout: str, real: Real) -> None:
    outcome = lab.report(layout, table.all_queries())["tried"][0][1]["Ok"]
    for figure, tolerance in [("files", 0.1), ("bytes", 0.2)]:
        ours = outcome["profile"][figure]["value"]
        detail = f"{table.name} {layout}: {ours}, Delta {real[figure]}"
        score.count(prefix + figure, abs(ours - real[figure]) <= tolerance * real[figure], detail)
    asked = [(column, query) for column, queries in table.queries.items() for query in queries]
    for (column, query), reads in zip(asked, outcome["reads"], strict=True):
        ours = reads["file_rows"]["value"] / outcome["profile"]["rows"]["value"]
        deltas = real["reads"][query]["rows"] / tables.ROWS
        files = f"{outcome['profile']['files']['value']} files, Delta {real['files']}"
        detail = f"{table.name} {layout}: {query} reads {ours:.1%}, Delta {deltas:.1%}; {files}"
        kind = kind_of(layout, column)
        # A sample cannot count a partition's rows exactly, so it is held to the margin that the page shows.
        tolerance = reads["share"]["margin"] if prefix and kind == "partition filters" else TOLERANCES[kind]
        score.count(prefix + kind, abs(ours - deltas) <= tolerance, f"{detail}; {tolerance:.2%} allowed")
        if prefix:
            score.count("sampled within 5 points", abs(ours - deltas) <= 0.05, detail)


def judge_advice(
    score: Score, prefix: str, lab: Lab, table: tables.Table, workload: dict[str, int], reals: dict[str, Real]
) -> None:
    def cost(layout: str) -> int:
        reads = [(reals[layout]["reads"][query], weight) for query, weight in workload.items()]
        return int(sum(weight * (read["bytes"] + read["files"] * lab.open_cost) for read, weight in reads))

    advised, best = lab.suggest(workload), min([AS_IT_IS, *table.rivals()], key=cost)
    ratio = cost(advised) / cost(best)
    score.count(prefix + "advice", ratio <= 1.1, f"{list(workload)}: {advised} costs {ratio:.2f} times {best}")


def judge(folder: Path) -> Score:
    score = Score(FLOORS)
    for table in tables.TABLES:
        reals = json.loads((folder / f"{table.name}.json").read_text())
        for prefix, budget in [("", None), ("sampled ", SMALL_BUDGET_BYTES)]:
            lab = Lab(folder / table.name, budget)
            for layout in reals.keys() - {AS_IT_IS}:
                judge_reads(score, prefix, lab, table, layout, reals[layout])
            for workload in table.workloads():
                judge_advice(score, prefix, lab, table, workload, reals)
    return score
