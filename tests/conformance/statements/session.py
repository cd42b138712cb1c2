"""The settings under which Spark plans each kind of case."""

from pyspark.sql import SparkSession

import engine

# Either would answer from fewer files than the filters leave.
NO_SHORTCUTS = {
    "spark.databricks.delta.optimizeMetadataQuery.enabled": "false",
    "spark.databricks.delta.stats.limitPushdown.enabled": "false",
}
# Compiling takes longer than running, on tiny tables.
INTERPRETED = {"spark.sql.codegen.wholeStage": "false", "spark.sql.codegen.factoryMode": "NO_CODEGEN"}
ADAPTIVE = NO_SHORTCUTS
DYNAMIC = NO_SHORTCUTS | INTERPRETED | {"spark.sql.adaptive.enabled": "false"}
STATIC = DYNAMIC | {
    "spark.sql.optimizer.dynamicPartitionPruning.enabled": "false",
    "spark.sql.optimizer.runtime.bloomFilter.enabled": "false",
    "spark.sql.exchange.reuse": "false",
    "spark.sql.execution.reuseSubquery": "false",
}
# The page's platforms differ in ANSI mode, which is off in Spark 3.5 and in Fabric.
ANSI_PLATFORM = "delta-41"
LEGACY_PLATFORM = "fabric-20" if engine.IS_NEWEST else engine.PLATFORM
PLATFORMS = sorted({engine.PLATFORM, LEGACY_PLATFORM})


def configure(spark: SparkSession, settings: dict[str, str], platform: str = engine.PLATFORM) -> None:
    """What `settings` leaves out returns to its default."""
    for name in STATIC.keys() - settings.keys():
        spark.conf.unset(name)
    for name, value in settings.items():
        spark.conf.set(name, value)
    spark.conf.set("spark.sql.ansi.enabled", platform == ANSI_PLATFORM)
