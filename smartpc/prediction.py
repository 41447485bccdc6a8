"""What the classifier says about one object."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

UNKNOWN = "unknown"


@dataclass(eq=False)
class Prediction:
    """Positions and lengths are in the input's own coordinates."""

    label: str  # a class, or "unknown" when unsure or unusable
    score: float  # the highest of `scores`
    probabilities: np.ndarray  # by class; sums to 1
    votes: np.ndarray  # by class: the chance that it is right, negated for an excluded class; these may be averaged
    spheres: np.ndarray  # (M, 4): x, y, z, radius
    center: np.ndarray  # of an upright box around the object
    size: np.ndarray  # the box's length, width and height
    rotation: np.ndarray  # (3, 3); the columns are the box's axes
    points: np.ndarray  # (K, 3): those that the network was given, thinned and cleaned
    problem: str = ""  # why the object is unusable
    feature: np.ndarray | None = None  # what the class head was given, with `none` and `stream`

    @property
    def scores(self) -> np.ndarray:
        """By class: the chance that it is right. Zero for an excluded class, and for all if an excluded one is best."""
        return np.maximum(self.votes, 0) * (self.votes.max() >= -self.votes.min())

    @classmethod
    def unusable(cls, points: np.ndarray, classes: int, problem: str) -> "Prediction":
        """`points` are finite, and may be none."""
        corners = np.asarray(points if len(points) else [[0, 0, 0]], dtype=np.float64)
        low, high = corners.min(axis=0), corners.max(axis=0)
        uniform, spheres = np.full(classes, 1 / classes), np.empty((0, 4))
        box = (low + high) / 2, high - low, np.eye(3)
        return cls(UNKNOWN, 0.0, uniform, np.zeros(classes), spheres, *box, np.empty((0, 3)), problem)


def decide(votes: np.ndarray, classes: Sequence[str], threshold: float) -> tuple[str, float]:
    """A label and its score. An excluded class can win the vote, and the object is then `unknown`."""
    best = int(np.abs(votes).argmax())
    return verdict(classes[best], votes.item(best), threshold)


def decide_each(votes: np.ndarray, classes: Sequence[str], threshold: float) -> list[tuple[str, float]]:
    winners = enumerate(np.abs(votes).argmax(axis=1).tolist())
    return [verdict(classes[best], votes.item(row, best), threshold) for row, best in winners]


def verdict(winner: str, vote: float, threshold: float) -> tuple[str, float]:
    return winner if vote >= threshold and vote > 0 else UNKNOWN, max(vote, 0.0)
