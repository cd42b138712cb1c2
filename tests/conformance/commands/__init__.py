"""Each kind of command that Skipmap prints, run as printed, against the figures that stand beside it."""

import json
from pathlib import Path

import engine
from score import Score

from . import compaction, int96, layouts, placeholder, statistics, vacuums
from .notebook import Notebook

KINDS = [vacuums, layouts, statistics, int96, compaction, placeholder]
FLOORS = dict.fromkeys([*(measure for kind in KINDS for measure in kind.MEASURES), "settings put back"], 1.0)


def observe(folder: Path) -> None:
    """A command is only known once its table is, so the comparisons are made here."""
    notebook = Notebook(engine.start(folder / "warehouse"), folder)
    for kind in KINDS:
        print(f"running {kind.__name__}", flush=True)
        kind.observe(notebook)
    (folder / "comparisons.json").write_text(json.dumps(notebook.comparisons, indent=1))
    notebook.spark.stop()


def judge(folder: Path) -> Score:
    score = Score(FLOORS)
    for measure, holds, detail in json.loads((folder / "comparisons.json").read_text()):
        score.count(measure, holds, detail)
    return score
