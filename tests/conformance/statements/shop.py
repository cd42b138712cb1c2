"""The tables of the generated statements: two partitioned facts and two dimensions."""

from pathlib import Path

from pyspark.sql import DataFrame, SparkSession

from . import lakehouse
from .lakehouse import Layout

# Some columns rise through the table and others through each partition, so that they skip different files.
SALES = {
    "id": "id",
    "store_id": "int(IF(id % 97 = 0, NULL, id % 200 * 16 DIV 200))",
    "day": "IF(id % 61 = 0, NULL, date_add(DATE '2025-01-06', int(id DIV 200 * 7)))",
    "sold_at": "IF(id % 89 = 0, NULL, TIMESTAMP '2025-01-06 00:00:00' + id * INTERVAL 3024 SECONDS)",
    "amount": "CAST(IF(id % 43 = 0, NULL, id % 200 * 2.25 + pmod(hash(id), 5000) / 100) AS DECIMAL(10,2))",
    "quantity": "int(IF(id < 600 AND id % 7 = 0, NULL, id DIV 60 + pmod(hash(id, 1), 8)))",
    "code": "IF(id % 71 = 0, NULL, lpad(string(id DIV 150), 2, '0'))",
    "channel": "element_at(array('app', 'phone', 'shop', 'web'), int(id % 200 DIV 50 + 1))",
}
REFUNDS = {
    "id": "id * 2",
    "store_id": "int(IF(id % 53 = 0, NULL, id % 100 * 16 DIV 100))",
    "day": "IF(id % 47 = 0, NULL, date_add(DATE '2025-01-06', int(id * 7 DIV 100)))",
    "refunded_at": "TIMESTAMP '2025-01-06 12:00:00' + id * INTERVAL 6000 SECONDS",
    "amount": "CAST(IF(id % 31 = 0, NULL, id * 0.4 + pmod(hash(id), 2000) / 100) AS DECIMAL(12,2))",
    "reason": "IF(id % 29 = 0, NULL, element_at(array('broken', 'late', 'unwanted', 'wrong'), int(id DIV 300 + 1)))",
}
STORES = {
    "store_id": "int(id)",
    "region": "try_element_at(array('east', 'north', 'south', 'west'), int(id DIV 4 + 1))",
    "parent_id": "IF(id = 5, NULL, id DIV 2 * 2)",
    "code": "lpad(string(id), 2, '0')",
    "opened": "IF(id = 9, NULL, date_add(DATE '2025-01-06', int(id * 7 DIV 2)))",
    "area": "CAST(id % 4 * 120 + id * 2.5 AS DECIMAL(6,1))",
}
CALENDAR = {
    "day": "date_add(DATE '2025-01-06', int(id))",
    "week": "int(id DIV 7)",
    "month": "date_format(date_add(DATE '2025-01-06', int(id)), 'yyyy-MM')",
    "holiday": "CASE id WHEN 14 THEN 'winter' WHEN 56 THEN 'carnival' WHEN 60 THEN 'spring' END",
}
PARTITIONED = ["sales", "refunds", "stores"]


def write(spark: SparkSession, folder: Path) -> None:
    """`sales` has three versions: a write, an append and a delete."""

    def rows(columns: dict[str, str], start: int, end: int) -> DataFrame:
        return spark.range(start, end, 1, 1).selectExpr(*(f"{sql} AS {name}" for name, sql in columns.items()))

    lakehouse.create(spark, folder)
    lakehouse.append(rows(SALES, 0, 1600), "sales", Layout("id", 24, "day"))
    lakehouse.append(rows(SALES, 1600, 2400), "sales", Layout("id", 12, "day"))
    spark.sql("DELETE FROM sales WHERE id BETWEEN 420 AND 540")
    lakehouse.append(rows(REFUNDS, 0, 1200), "refunds", Layout("id", 28, "store_id"))
    lakehouse.append(rows(STORES, 0, 18), "stores", Layout("store_id", 9, "region"))
    lakehouse.append(rows(CALENDAR, 0, 84), "calendar", Layout("day", 6))
