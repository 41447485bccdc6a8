"""One object's label over time."""

from collections.abc import Sequence

import numpy as np

from smartpc.prediction import UNKNOWN, decide

PATIENCE = 3  # frames for which a label must be contradicted before it changes
CLEARLY = 1.1  # times the threshold: such a score names an unknown object at once
NO_CLASS_WEIGHT = 0.15  # of a view that shows nothing nameable, such as a sliver at the image's edge


def weight_of(scores: np.ndarray) -> float:
    return max(sum(map(abs, scores.tolist())), NO_CLASS_WEIGHT)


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
        seen, _ = decide(scores, classes, threshold)
        self._streak = self._streak + 1 if seen == self._latest else 1
        self._latest = seen
        another_object = self._streak >= PATIENCE and seen not in (self.label, UNKNOWN)
        if another_object or not smoothing:
            self.sightings, self._weight = 0, 0.0

        self.sightings += 1
        weight = weight_of(scores)
        self._weight = smoothing * self._weight + weight
        past = 1 - weight / self._weight
        self.scores = past * self.scores + (1 - past) * scores if past else scores
        label, self.score = decide(self.scores, classes, threshold)
        self._doubts = self._doubts + 1 if label != self.label else 0
        is_clear = self.label == UNKNOWN and self.score >= CLEARLY * threshold
        if self.sightings == 1 or self._doubts >= PATIENCE or is_clear:
            self.label, self._doubts = label, 0
        if self.label not in (label, UNKNOWN):
            held, score = decide(self.scores[[classes.index(self.label)]], [self.label], threshold)
            if held == UNKNOWN:
                self.label, self._doubts = UNKNOWN, 0 if label == UNKNOWN else self._doubts
            else:
                self.score = score
