"""One object's label over time."""

from collections.abc import Sequence

import numpy as np

from smartpc.jit import kernel
from smartpc.prediction import UNKNOWN, verdict

PATIENCE = 3  # frames for which a label must be contradicted before it changes
CLEARLY = 1.1  # times the threshold: such a score names an unknown object at once
NO_CLASS_WEIGHT = 0.15  # of a view that shows nothing nameable, such as a sliver at the image's edge


def weight_of(scores: np.ndarray) -> float:
    return _weigh(scores)[2]


class SmoothedLabel:
    """A running average of the scores, and a label that follows it only once it has settled.

    A label is withdrawn as soon as its score is under the threshold. A narrow return waits, against flicker.
    """

    def __init__(self) -> None:
        self.label = UNKNOWN
        self.score = 0.0
        self.scores = np.empty(0)
        self.sightings = 0
        self._weight = 0.0
        self._doubts = 0
        self._latest = ""
        self._streak = 0

    @property
    def is_steady(self) -> bool:
        """The last few frames have each borne it out."""
        return self._streak >= PATIENCE and self._latest == self.label

    def update(self, scores: np.ndarray, classes: Sequence[str], threshold: float, smoothing: float) -> None:
        best, vote, weight = _weigh(scores)
        seen, _ = verdict(classes[best], vote, threshold)
        self._streak = self._streak + 1 if seen == self._latest else 1
        self._latest = seen
        another_object = self._streak >= PATIENCE and seen not in (self.label, UNKNOWN)
        if another_object or not smoothing:
            self.sightings, self._weight = 0, 0.0

        self.sightings += 1
        self._weight = smoothing * self._weight + weight
        if past := 1 - weight / self._weight:
            best, vote = _mix(self.scores, scores, past)
        else:
            self.scores = scores.copy()
        label, self.score = verdict(classes[best], vote, threshold)
        self._doubts = self._doubts + 1 if label != self.label else 0
        is_clear = self.label == UNKNOWN and self.score >= CLEARLY * threshold
        if self.sightings == 1 or self._doubts >= PATIENCE or is_clear:
            self.label, self._doubts = label, 0
        if self.label not in (label, UNKNOWN):
            held, score = verdict(self.label, self.scores.item(classes.index(self.label)), threshold)
            if held == UNKNOWN:
                self.label, self._doubts = UNKNOWN, 0 if label == UNKNOWN else self._doubts
            else:
                self.score = score


def warm_up() -> None:
    """Compiles the kernels, or loads them, so that no frame has to wait."""
    weight_of(np.ones(1))
    _mix(np.ones(1), np.ones(1), 0.5)


@kernel
def _weigh(votes: np.ndarray) -> tuple[int, float, float]:
    """The class that wins, its vote, and the view's weight."""
    best, total = 0, 0.0
    for k in range(len(votes)):
        best, total = k if abs(votes[k]) > abs(votes[best]) else best, total + abs(votes[k])
    return best, votes[best], max(total, NO_CLASS_WEIGHT)


@kernel
def _mix(average: np.ndarray, votes: np.ndarray, past: float) -> tuple[int, float]:
    """Moves the `average` toward the votes. Returns the class that then wins, and its vote."""
    for k in range(len(votes)):
        average[k] = past * average[k] + (1 - past) * votes[k]
    return _weigh(average)[:2]
