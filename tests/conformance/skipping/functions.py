"""Whether Skipmap knows each function that Spark lists."""

import json
from pathlib import Path

from pyspark.sql import SparkSession

from score import Score
from skipmap import Refused, Skipmap

# These show that the two ways of not knowing a name can be seen from here.
STRANGERS = ["yaer", "my_own_function"]
NO_SUCH_FUNCTION = ["UNRESOLVED_ROUTINE", "NOT_A_SCALAR_FUNCTION"]


def is_scalar(spark: SparkSession, name: str) -> bool:
    """A table function, such as `range`, is no function in a `WHERE`, so there the name can only be the user's own."""
    try:
        spark.sql(f"SELECT {name}(1)")
    except Exception as error:  # Spark raises several unrelated kinds.
        return not any(kind in str(error) for kind in NO_SUCH_FUNCTION)
    return True


def observe(spark: SparkSession, folder: Path) -> None:
    """The list also holds operators, such as `<=>`."""
    listed = [name for (name,) in spark.sql("SHOW FUNCTIONS").collect()]
    names = [name for name in listed if name.isidentifier() and is_scalar(spark, name)]
    (folder / "functions.json").write_text(json.dumps(names))


def is_known(skipmap: Skipmap, name: str) -> bool:
    """Any other mistake, such as the number of arguments, is about a call that was recognized."""
    try:
        answer = skipmap.ask("Scan", {"where": f"{name}(id) IS NULL", "engine": "spark", "depth": "files"})
    except Refused as problem:
        return "NoFunction" not in str(problem)
    return {"OwnFunction": name} not in answer["caveats"]


def judge(folder: Path, score: Score) -> None:
    skipmap = Skipmap()
    skipmap.open(folder / "people")
    assert not any(is_known(skipmap, name) for name in STRANGERS)
    for name in json.loads((folder / "functions.json").read_text()):
        score.count("functions known", is_known(skipmap, name), name)
