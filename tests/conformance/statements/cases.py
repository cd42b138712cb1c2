"""Spark's answers, as lines of JSON beside the tables."""

import json
from pathlib import Path
from typing import Any, Literal

Case = dict[str, Any]
Kind = Literal["static", "dynamic", "dml"]


def add(folder: Path, kind: Kind, case: Case) -> None:
    with (folder / f"{kind}.jsonl").open("a") as output:
        print(json.dumps(case), file=output)


def load(folder: Path, kind: Kind) -> list[Case]:
    path = folder / f"{kind}.jsonl"
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []
