"""Samples that were changed with every button and saved from the page, as Spark reads them."""

import json
import subprocess
import zipfile
from pathlib import Path

from pyspark.sql import SparkSession

from score import Score

PLAYER = Path(__file__).parents[2] / "browser" / "played.js"


def observe(spark: SparkSession, folder: Path) -> None:
    """Spark then carries on as a class would, and must lose no row by it."""
    subprocess.run(["node", str(PLAYER), str(folder)], check=True)
    found = []
    for archive in sorted(folder.glob("*.zip")):
        zipfile.ZipFile(archive).extractall(folder / archive.stem)
        table = f"delta.`{next((folder / archive.stem).iterdir())}`"
        for statement in ("DESCRIBE HISTORY", "OPTIMIZE"):
            spark.sql(f"{statement} {table}").collect()
            for where, ours in json.loads(archive.with_suffix(".json").read_text()).items():
                # Hashing reads every column, where a bare count is answered from the log.
                rows = spark.sql(f"SELECT hash(*) FROM {table} WHERE {where}").collect()
                found.append((f"{archive.stem}, after {statement}: {where}", ours, len(rows)))
    (folder / "found.json").write_text(json.dumps(found))


def judge(folder: Path, score: Score) -> None:
    for case, ours, sparks in json.loads((folder / "found.json").read_text()):
        score.count("played samples", ours == sparks, f"{case}: the page found {ours}, and Spark {sparks}")
