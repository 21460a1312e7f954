"""A measure beside what it is compared with, and its row in the table."""

from __future__ import annotations

from typing import NamedTuple

HEADER = "| Measure | Ours | Beside | Ratio | Target | Met |\n|---|---|---|---|---|---|"


class Figure(NamedTuple):
    """One measure and its baseline. The target is met if `ours` is at most `bound` times `theirs`."""

    measure: str
    ours: float
    theirs: float
    bound: float | None = None
    unit: str = "s"

    def row(self) -> str:
        ratio = self.ours / self.theirs
        amounts = [f"{n:,.0f} {self.unit}" if n >= 100 else f"{n:.3g} {self.unit}" for n in (self.ours, self.theirs)]
        verdict = ["", ""] if self.bound is None else [f"{self.bound:g}", "yes" if ratio <= self.bound else "**no**"]
        return f"| {' | '.join([self.measure, *map(str.strip, amounts), f'{ratio:.3g}', *verdict])} |"
