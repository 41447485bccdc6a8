"""What the report shows of a raw frame that went wrong."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from smartpc.io.fields import coordinates
from smartpc.prediction import UNKNOWN
from smartpc.result import Result
from smartpc_tools.replay.scoring.truth import NOTHING

RIGHT, WRONG, MISSED = "right", "wrong or false", "missed"


@dataclass(frozen=True)
class JudgedFrame:
    result: Result
    marks: list[tuple[str, str, np.ndarray]]  # verdict, caption, and rows in the cloud

    @classmethod
    def of(
        cls, result: Result, truths: Sequence[str | None], missed: Sequence[tuple[str, np.ndarray]], judged: set[str]
    ) -> "JudgedFrame":
        """A name is false only if it is among the `judged` classes."""
        marks = [(MISSED, name, rows) for name, rows in missed if name != UNKNOWN]
        for found, truth in zip(result.detections, truths, strict=True):
            if truth == found.label != UNKNOWN:
                marks.append((RIGHT, found.label, found.rows))
            elif truth != found.label and (truth != NOTHING or found.label in judged):
                marks.append((WRONG, found.label if truth == NOTHING else f"{found.label}, truly {truth}", found.rows))
        return cls(result, marks)

    @property
    def errors(self) -> int:
        return sum(verdict != RIGHT for verdict, _, _ in self.marks)

    def points(self, rows: np.ndarray | None = None) -> np.ndarray:
        assert self.result.frame
        return coordinates(self.result.frame.cloud, rows)[0]
