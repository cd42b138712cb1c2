"""Holds Skipmap's answers against the cases that Spark gave."""

from collections.abc import Callable
from json import JSONDecodeError
from pathlib import Path
from typing import Any

from score import Score
from skipmap import Refused, Skipmap

from . import cases
from .cases import Case

FLOORS = {
    "accepted": 1.0,
    "same files": 0.98,
    "same scans": 0.9,
    "pasted plans": 0.9,
    "after dynamic pruning": 0.9,
    "files rewritten": 0.95,
    "deletion vectors": 0.95,
    # Of the cases, not of Skipmap: agreeing on a statement that reads everything shows little.
    "statements that skip": 2 / 3,
}


def paths(files: list[Any]) -> set[str]:
    return {file["path"] for file in files}


class Comparison:
    """One case, against the table that Skipmap is asked about."""

    def __init__(self, skipmap: Skipmap, score: Score, case: Case, table: str) -> None:
        self._skipmap, self._score, self._case, self._table = skipmap, score, case, table

    def _detail(self, difference: str) -> str:
        """A benchmark's query is too long to print, and is known by its name."""
        case = self._case
        sql = "" if case["name"].startswith("tpc") else f": {case['sql']}"
        return f"{case['name']} on {case['platform']}, {self._table}, {difference}{sql}"

    def _scan(self, how: str, text: str | None = None) -> Any:
        """Gives `None` if Skipmap refuses."""
        question = {"where": text or self._case["sql"], "platform": self._case["platform"]}
        try:
            answer = self._skipmap.ask("Scan", question | {"engine": "spark", "depth": "files", "list": True})
        except Refused as error:
            self._score.count("accepted", False, self._detail(f"{how}, {error}"))
            return None
        except JSONDecodeError as error:
            raise RuntimeError(self._detail(f"{how}, the driver stopped")) from error
        self._score.count("accepted", True)
        return answer

    def _same(self, measure: str, ours: Any, sparks: Any) -> None:
        self._score.count(measure, ours == sparks, self._detail(f"ours {ours}, Spark {sparks}"))

    def _compare_files(self, measure: str | None, how: str, ours: set[str]) -> None:
        sparks = {path for scan in self._case["scans"][self._table] for path in scan}
        detail = self._detail(f"{how}, ours {len(ours)}, Spark {len(sparks)}")
        if not sparks <= ours:
            self._score.wrong_skip(detail)
        if measure:
            # A wrong skip has been printed already.
            self._score.count(measure, ours == sparks, detail if sparks <= ours else None)

    def in_lakehouse(self) -> None:
        if answer := self._scan("in the lakehouse"):
            self._compare_files("same files", "in the lakehouse", paths(answer["read"]))
            ours = sorted(scan["totals"]["files"]["read"] for scan in answer["scans"])
            self._same("same scans", ours, sorted(map(len, self._case["scans"][self._table])))
        for kind, plan in self._case.get("plans", {}).items():
            # A plan has no trace of a table whose scans were all removed.
            if self._case["scans"][self._table] and (answer := self._scan(f"{kind} plan", plan)):
                self._compare_files("pasted plans", f"{kind} plan", paths(answer["read"]))

    def alone(self) -> None:
        """Without the other tables' schemas, Skipmap may read more."""
        if answer := self._scan("opened alone"):
            self._compare_files(None, "opened alone", paths(answer["read"]))

    def dynamic(self) -> None:
        if answer := self._scan("dynamic"):
            read = set(answer["dynamic"]["read"]) if answer["dynamic"] else paths(answer["read"])
            self._compare_files("after dynamic pruning", "dynamic", read)

    def dml(self) -> None:
        def metric(name: str, in_merge: str) -> int:
            return int(self._case["metrics"].get(name, self._case["metrics"].get(in_merge, 0)))

        if answer := self._scan("DML"):
            removed = metric("numRemovedFiles", "numTargetFilesRemoved")
            if self._case["deletion_vectors"]:
                vectors = metric("numDeletionVectorsAdded", "numTargetDeletionVectorsAdded")
                ours = [(write["deletion_vectors"], write["files_emptied"]) for write in answer["writes"]]
                self._same("deletion vectors", ours, [(vectors, removed)])
            else:
                self._same("files rewritten", [write["files_rewritten"] for write in answer["writes"]], [removed])


def tables_of(case: Case) -> list[str]:
    return list(case["scans"]) if "scans" in case else [case["table"]]


def compare(folder: Path, score: Score, found: list[Case], how: Callable[[Comparison], None]) -> None:
    """Goes table by table, so that each is opened once."""
    for lakehouse in sorted({case["lakehouse"] for case in found}):
        skipmap, here = Skipmap(), [case for case in found if case["lakehouse"] == lakehouse]
        if how is not Comparison.alone:
            skipmap.open_lakehouse(folder / lakehouse)
        for table in sorted({table for case in here for table in tables_of(case)}):
            if how is Comparison.alone:
                # A new process, which knows of no table that was opened before.
                skipmap = Skipmap()
                skipmap.open(folder / lakehouse / table)
            else:
                skipmap.use(table)
            for case in here:
                if table in tables_of(case):
                    how(Comparison(skipmap, score, case, table))


def count_skips(score: Score, static: list[Case]) -> None:
    """A table has at least as many files as its largest scan."""
    most: dict[tuple[str, str], int] = {}
    for case in static:
        for table, scans in case["scans"].items():
            most[case["lakehouse"], table] = max([most.get((case["lakehouse"], table), 0), *map(len, scans)])
    for case in static:
        fewest = {table: min(map(len, scans), default=0) for table, scans in case["scans"].items()}
        score.count("statements that skip", any(fewest[table] < most[case["lakehouse"], table] for table in fewest))


def judge(folder: Path) -> Score:
    score, static = Score(FLOORS), cases.load(folder, "static")
    count_skips(score, static)
    compare(folder, score, static, Comparison.in_lakehouse)
    compare(folder, score, static, Comparison.alone)
    compare(folder, score, cases.load(folder, "dynamic"), Comparison.dynamic)
    compare(folder, score, cases.load(folder, "dml"), Comparison.dml)
    return score
