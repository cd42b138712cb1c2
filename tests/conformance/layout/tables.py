"""Tables to rewrite, each with its queries and the layouts that are run whether or not they are advised."""

from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path

from pyspark.sql import SparkSession

ROWS = 240_000
APPENDS = 4
FILES_PER_APPEND = 16


def draw(seed: int, below: int) -> str:
    return f"pmod(xxhash64(id, {seed}), {below})"


@dataclass
class Table:
    name: str
    columns: dict[str, str]
    # For each of three columns, the filters on it.
    queries: dict[str, list[str]]
    layouts: list[str]
    partition_by: list[str] = field(default_factory=list)

    def write(self, spark: SparkSession, path: Path) -> None:
        for append in range(APPENDS):
            ids = spark.range(ROWS * append // APPENDS, ROWS * (append + 1) // APPENDS, 1, FILES_PER_APPEND)
            rows = ids.selectExpr(*(f"{expression} AS {name}" for name, expression in self.columns.items()))
            rows.write.format("delta").mode("append").partitionBy(*self.partition_by).save(str(path))

    def all_queries(self) -> list[str]:
        return [query for queries in self.queries.values() for query in queries]

    def rivals(self) -> list[str]:
        """Compaction, and every clustering of the filtered columns, whatever Skipmap would try."""
        keys = [keys for count in range(1, len(self.queries) + 1) for keys in combinations(self.queries, count)]
        return ["OPTIMIZE", *(f"CLUSTER BY ({', '.join(columns)})" for columns in keys)]

    def workloads(self) -> list[dict[str, int]]:
        """Queries with their weights: on one column, mostly on one of two, and on all three."""
        first, second, third = self.queries.values()
        return [
            dict.fromkeys(first, 1),
            dict.fromkeys(second, 3) | dict.fromkeys(third, 1),
            dict.fromkeys(first + second + third, 1),
        ]


TABLES = [
    Table(
        "orders",
        {
            "order_id": "id",
            "day": f"date_add(DATE'2026-01-01', int(id * 360 / {ROWS}))",
            "state": f"concat('S', lpad(string(int(sqrt({draw(1, 729)}))), 2, '0'))",
            "customer": draw(2, 50_000),
            "amount": f"CAST({draw(3, 300)} * {draw(4, 300)} / 90 AS DECIMAL(10,2))",
        },
        {
            "day": ["day = '2026-03-05'", "day BETWEEN '2026-06-10' AND '2026-07-09'", "day >= '2026-11-20'"],
            "state": ["state = 'S20'", "state = 'S03'", "state IN ('S10', 'S11')"],
            "customer": ["customer = 12345", "customer < 2500", "customer BETWEEN 30000 AND 36000"],
        },
        [
            "PARTITIONED BY (state)",
            "PARTITIONED BY (months(day))",
            "ZORDER BY (state, customer)",
            "ZORDER BY (day, customer)",
            "ORDER BY (customer)",
        ],
    ),
    Table(
        "payments",
        {
            "payment_id": "md5(string(id))",
            "day": f"date_add(DATE'2026-01-01', int({draw(1, 120)}))",
            "status": f"CASE WHEN {draw(2, 100)} < 90 THEN 'paid' WHEN {draw(2, 100)} < 97 THEN 'due' END",
            "merchant": f"int({draw(3, 100)} * {draw(4, 100)})",
            "amount": f"double({draw(5, 100_000)}) / 100",
        },
        {
            "day": ["day = '2026-02-14'", "day < '2026-01-15'", "day BETWEEN '2026-03-01' AND '2026-03-31'"],
            "merchant": ["merchant = 0", "merchant = 4200", "merchant > 8000"],
            "amount": ["amount > 999", "amount < 50", "amount BETWEEN 400 AND 450"],
        },
        [
            "PARTITIONED BY (day)",
            "PARTITIONED BY (status)",
            "ZORDER BY (day, merchant)",
            "ZORDER BY (day, merchant, amount)",
            "PARTITIONED BY (status) ZORDER BY (amount)",
        ],
    ),
    Table(
        "events",
        {
            "at": f"timestamp_seconds(1767225600 + id * 10 + {draw(1, 3_600)})",
            "device": f"concat('d', lpad(string({draw(2, 9_000)}), 4, '0'))",
            "kind": f"int({draw(3, 12)})",
            "reading": draw(4, 1_000_000),
        },
        {
            "device": ["device = 'd0042'", "device = 'd7000'", "device LIKE 'd31%'"],
            "at": ["at < '2026-01-03'", "at BETWEEN '2026-01-10' AND '2026-01-11'", "at > '2026-01-27 12:00:00'"],
            "kind": ["kind = 3", "kind >= 10", "kind IN (0, 1)"],
        },
        [
            "PARTITIONED BY (days(at))",
            "PARTITIONED BY (kind)",
            "PARTITIONED BY (bucket(8, device))",
            "ZORDER BY (device, at)",
            "SORT BY (device)",
        ],
    ),
    Table(
        "visits",
        {
            "region": f"concat('r', {draw(1, 3)})",
            "visit": "id",
            "person": draw(2, 200_000),
            "seconds": f"int(exp({draw(3, 800)} / 100))",
        },
        {
            "person": ["person = 77777", "person < 10000", "person BETWEEN 150000 AND 160000"],
            "region": ["region = 'r1'", "region <> 'r0'"],
            "visit": ["visit = 5", "visit > 220000", "visit BETWEEN 100000 AND 130000"],
        },
        ["OPTIMIZE ZORDER BY (person)", "OPTIMIZE ZORDER BY (person, visit)", "ARRIVAL ORDER"],
        partition_by=["region"],
    ),
]
