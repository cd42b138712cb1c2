"""The interpreter of `spark-shell`, inside this session's JVM, so that it sees the same catalog."""

import os
import re
from pathlib import Path

from pyspark.sql import SparkSession

# The shell sets these as it starts.
SETTINGS = {"spark.home", "spark.repl.class.outputDir"}


def error_of(spark: SparkSession, code: str) -> str | None:
    """Types the code into a new shell, line by line. Gives what the shell printed, if that holds an error."""
    jvm = spark._jvm
    settings = jvm.scala.tools.nsc.Settings()
    settings.embeddedDefaults(jvm.Thread.currentThread().getContextClassLoader())
    packages = map(str, Path(os.environ["SKIPMAP_IVY"], "jars").glob("*.jar"))
    ours = [jar for jar in packages if jar in spark.conf.get("spark.jars")]
    settings.classpath().tryToSetFromPropertyValue(os.pathsep.join([jvm.System.getProperty("java.class.path"), *ours]))
    shell = getattr(getattr(jvm.org.apache.spark.repl, "SparkILoop$"), "MODULE$")
    printed = str(shell.run(code + "\n", settings))
    error = re.search(r"(?m)^.*(\berror:|Exception\b)", printed)
    return printed[error.start() :] if error else None
