"""Small tables that Spark writes, each with a feature that bears on skipping."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from delta.tables import DeltaTable
from pyspark.sql import DataFrame, SparkSession

ROWS = 720
ROWS_PER_FILE = 120

# Most columns drift with `id` and have some noise, so that ranges overlap only in part.
COLUMNS = {
    "id": "id",
    "n": "CAST(IF(id % 37 = 0, NULL, id DIV 9 + pmod(hash(id), 12)) AS INT)",
    "tiny": "CAST(id DIV 240 AS TINYINT)",
    "customer": "CAST(pmod(hash(id, 1), 5000) AS BIGINT)",
    "price": "CAST(id * 1.37 + pmod(hash(id, 2), 9000) / 100 AS DECIMAL(10,2))",
    "big": "CAST(id * 12345678901234567.891 AS DECIMAL(24,3))",
    "x": "IF(id = 300, double('NaN'), double(id - 100) / 8)",
    "f": "float(id / 10)",
    "uf": "IF(id % 53 = 0, NULL, element_at(array('AC', 'BA', 'MG', 'PR', 'RJ', 'RS', 'SC', 'SP', 'São'),"
    " int(id DIV 120 + pmod(hash(id, 3), 2) * 3 + 1)))",
    "url": "concat('https://shop.example/orders/20', lpad(string(id DIV 3), 4, '0'), '/é', id % 7)",
    "digits": "lpad(string(id DIV 7), 3, '0')",
    "flag": "IF(id % 91 = 0, NULL, id > 400)",
    "sparse": "IF(id < 240 OR id % 5 = 0 AND id < 480, NULL, int(id DIV 120))",
    "day": "date_add(DATE '2025-11-20', int(id DIV 8))",
    "ts": "IF(id = 5, NULL, timestamp_micros(1767052800000000 + id * 700000123))",
    "st": "IF(id % 41 = 0, NULL, named_struct('a', int(id DIV 20), 'b', concat('k', id DIV 100)))",
    "tags": "IF(id < 130, NULL, array(int(id % 3)))",
}


@dataclass
class Table:
    name: str
    write: Callable[[SparkSession, Path], None]
    # The columns that predicates name more often.
    favourites: list[str] = field(default_factory=list)
    format: str = "delta"
    # Few other columns have statistics or partitions, so few predicates on them skip a file.
    skips_by_favourites: bool = False
    # The writer's session time zone.
    zone: str = "UTC"


def rows(spark: SparkSession, *extra: str, only: str = "true") -> DataFrame:
    columns = [f"{sql} AS {name}" for name, sql in COLUMNS.items()]
    return spark.range(0, ROWS, 1, 1).where(only).selectExpr(*columns).selectExpr("*", *extra)


def append(frame: DataFrame, path: Path, *partitions: str, format: str = "delta") -> None:
    writer = frame.write.format(format).mode("append").option("maxRecordsPerFile", ROWS_PER_FILE)
    (writer.partitionBy(*partitions) if partitions else writer).save(str(path))


def alter(spark: SparkSession, path: Path, change: str) -> None:
    spark.sql(f"ALTER TABLE delta.`{path}` {change}")


def plain(spark: SparkSession, path: Path) -> None:
    append(rows(spark, "CAST(ts AS TIMESTAMP_NTZ) AS local", "CAST(uf AS BINARY) AS raw"), path)


def micros(spark: SparkSession, path: Path) -> None:
    """`spring` spans the day on which Los Angeles sets its clocks forward."""
    spark.conf.set("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS")
    append(rows(spark, "ts + INTERVAL 66 DAYS AS spring"), path)
    spark.conf.unset("spark.sql.parquet.outputTimestampType")


def partitioned(spark: SparkSession, path: Path) -> None:
    append(rows(spark, "trunc(day, 'MM') AS month"), path, "month", "flag")


def hive(spark: SparkSession, path: Path) -> None:
    append(rows(spark, "to_date(ts) AS dt", "left(uf, 1) AS lead"), path, "dt", "lead", format="parquet")


def generated(**columns: tuple[str, str]) -> Callable[[SparkSession, Path], None]:
    """Statistics are kept for `id` alone, so that only the partitions can answer for the other columns."""

    def write(spark: SparkSession, path: Path) -> None:
        builder = DeltaTable.create(spark).location(str(path)).addColumns(rows(spark).schema)
        for name, (kind, sql) in columns.items():
            builder = builder.addColumn(name, kind, generatedAlwaysAs=sql)
        builder.partitionedBy(*columns).property("delta.dataSkippingNumIndexedCols", "1").execute()
        append(rows(spark), path)

    return write


def deletions(spark: SparkSession, path: Path) -> None:
    append(rows(spark), path)
    alter(spark, path, "SET TBLPROPERTIES ('delta.enableDeletionVectors' = 'true')")
    spark.sql(f"DELETE FROM delta.`{path}` WHERE id BETWEEN 100 AND 150 OR (sparse IS NULL AND id > 300)")
    spark.sql(f"UPDATE delta.`{path}` SET uf = 'TO' WHERE id % 100 = 7")


def mapped(spark: SparkSession, path: Path) -> None:
    append(rows(spark, only="id < 360"), path, "tiny")
    protocol = "'delta.minReaderVersion' = '2', 'delta.minWriterVersion' = '5'"
    alter(spark, path, f"SET TBLPROPERTIES ('delta.columnMapping.mode' = 'name', {protocol})")
    alter(spark, path, "RENAME COLUMN n TO `unit count`")
    alter(spark, path, "DROP COLUMN sparse")
    alter(spark, path, "ADD COLUMN sparse INT")
    append(rows(spark, only="id >= 360").withColumnRenamed("n", "unit count"), path)


def clustered(spark: SparkSession, path: Path) -> None:
    rows(spark).createOrReplaceTempView("source")
    spark.sql(f"CREATE TABLE delta.`{path}` USING DELTA CLUSTER BY (uf, customer) AS SELECT * FROM source LIMIT 0")
    append(rows(spark), path)
    spark.conf.set("spark.databricks.delta.optimize.maxFileSize", 12_000)
    spark.sql(f"OPTIMIZE delta.`{path}`")
    spark.conf.unset("spark.databricks.delta.optimize.maxFileSize")


def wide(spark: SparkSession, path: Path) -> None:
    extra = (f"int(id DIV {place}) AS w{place}" for place in range(1, 22))
    append(rows(spark, *extra), path, "tiny")


def restated(spark: SparkSession, path: Path) -> None:
    """Its older files lack the statistics that are kept now, and have some that no longer are."""
    append(rows(spark, only="false"), path)
    alter(spark, path, "SET TBLPROPERTIES ('delta.dataSkippingStatsColumns' = 'id,uf,day')")
    append(rows(spark, only="id < 360"), path)
    alter(spark, path, "SET TBLPROPERTIES ('delta.dataSkippingStatsColumns' = 'id,n,st,URL')")
    append(rows(spark, only="id >= 360"), path)


def required(spark: SparkSession, path: Path) -> None:
    builder = DeltaTable.create(spark).location(str(path))
    for column in rows(spark).schema:
        builder = builder.addColumn(column.name, column.dataType, nullable=column.name not in ("id", "day", "digits"))
    builder.execute()
    append(rows(spark), path)


YEAR_TO_DAY = {"y": ("INT", "YEAR(ts)"), "m": ("INT", "MONTH(ts)"), "d": ("INT", "DAY(ts)")}
TEXTS = {"ym": ("STRING", "DATE_FORMAT(day, 'yyyy-MM')"), "lead": ("STRING", "SUBSTRING(uf, 1, 1)")}
TRUNCATED = {"week": ("TIMESTAMP", "DATE_TRUNC('WEEK', ts)"), "month": ("DATE", "TRUNC(day, 'MONTH')")}
TABLES = [
    Table("partitioned", partitioned, ["month", "flag"]),
    Table("plain", plain, ["url", "local"], zone="Asia/Kolkata"),
    Table("micros", micros, ["ts", "spring"], zone="America/Los_Angeles"),
    Table("hive", hive, ["dt", "lead", "ts"], format="parquet", skips_by_favourites=True, zone="America/Sao_Paulo"),
    Table(
        "by_date",
        generated(dt=("DATE", "CAST(ts AS DATE)")),
        ["ts"],
        skips_by_favourites=True,
        zone="America/Sao_Paulo",
    ),
    Table("by_year_month_day", generated(**YEAR_TO_DAY), ["ts", "m"], skips_by_favourites=True, zone="+14:00"),
    Table("by_text", generated(**TEXTS), ["day", "uf"], skips_by_favourites=True),
    Table("by_truncation", generated(**TRUNCATED), ["ts", "day"], skips_by_favourites=True, zone="Asia/Kolkata"),
    Table("deletions", deletions, ["sparse", "id"]),
    Table("mapped", mapped, ["`unit count`", "sparse", "tiny"]),
    Table("clustered", clustered, ["uf", "customer"]),
    Table("wide", wide, ["w14", "w15", "w16", "w17", "w21"]),
    Table("restated", restated, ["n", "uf", "st.a", "id"], skips_by_favourites=True),
    Table("required", required, ["id", "day"], zone="+14:00"),
]


def use_small_row_groups(spark: SparkSession) -> None:
    """So that even these files have several row groups and pages, and a bloom filter."""
    settings = {
        "parquet.block.size": 7_000,
        "parquet.page.row.count.limit": 20,
        "parquet.page.size.row.check.min": 20,
        "parquet.page.size.row.check.max": 20,
        "parquet.bloom.filter.enabled#customer": "true",
        "parquet.bloom.filter.expected.ndv#customer": 100,
    }
    for name, value in settings.items():
        spark.sparkContext._jsc.hadoopConfiguration().set(name, str(value))
