"""Counts comparisons, and holds each kind to its floor."""

from collections import Counter

import engine


class Score:
    def __init__(self, floors: dict[str, float], on_every_release: bool = False) -> None:
        """`floors` gives the share of each measure that must hold, by default on the newest release alone."""
        self._floors = floors
        self._binds = on_every_release or engine.IS_NEWEST
        self._held: Counter[str] = Counter()
        self._tried: Counter[str] = Counter()

    def count(self, measure: str, holds: bool, detail: str) -> None:
        self._tried[measure] += 1
        self._held[measure] += holds
        if not holds:
            print(f"differs, {measure}: {detail}", flush=True)

    def report(self, part: str) -> bool:
        """Prints the score, and tells whether it passes."""
        measures = self._floors.items()
        holds = all(0 < floor * self._tried[measure] <= self._held[measure] for measure, floor in measures if floor)
        verdict = ("holds" if holds else "falls short") if self._binds else "measured"
        figures = ", ".join(f"{measure} {self._held[measure]}/{self._tried[measure]}" for measure in self._floors)
        print(f"{part} {verdict} against {engine.NAME}: {figures}")
        return holds or not self._binds
