"""Precision and recall."""

from typing import NamedTuple


class Detection(NamedTuple):
    """Percentages are None where there is nothing to divide by."""

    said: int = 0
    heard: int = 0
    right: int = 0

    @property
    def precision(self) -> float | None:
        return percent(self.right, self.heard)

    @property
    def recall(self) -> float | None:
        return percent(self.right, self.said)

    @property
    def f1(self) -> float | None:
        return percent(2 * self.right, self.said + self.heard)


def percent(part: float, whole: float) -> float | None:
    return 100 * part / whole if whole else None
