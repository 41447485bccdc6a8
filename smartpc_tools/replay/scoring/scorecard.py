"""The figures of one adaptation mode."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from smartpc.prediction import UNKNOWN
from smartpc.result import Detection, Result
from smartpc_tools.replay.scoring.tallies import Extremes, Percentiles, Timeline
from smartpc_tools.replay.scoring.truth import NOTHING

MISSED = "(missed)"  # the guess for a labelled object that was not found
EXAMPLES = 12
REMEMBERED_TRACKS = 10_000


@dataclass(frozen=True)
class Example:
    detection: Detection
    guess: str
    truth: str | None
    stamp: int
    up: np.ndarray | None


class Scorecard:
    """Accuracy, F1 and the confusion matrix are of the best guess, before rejection as unknown and before smoothing."""

    def __init__(self, classes: Sequence[str]) -> None:
        self._classes = classes
        self.confusion: Counter[tuple[str, str]] = Counter()  # by truth and guess
        self.labels: Counter[str] = Counter()  # as published
        self._on_nothing: Counter[str] = Counter()  # labels likewise
        self._wrong_labels = self._right_names = 0
        self.latency = Percentiles()
        self.accuracy_over_time, self.latency_over_time = Timeline(), Timeline()
        self.least_certain, self.wrong = Extremes[Example](EXAMPLES), Extremes[Example](EXAMPLES)
        self.tracks = self.found = self.missed = self._flips = self._right_labels = 0
        self._last_label: dict[int, str] = {}

    def add(self, result: Result, truths: Sequence[str | None], time: float, latency: float | None) -> None:
        if latency is not None and result.detections:
            self.latency.add(latency)
            self.latency_over_time.add(time, latency)
        right = []
        for detection, truth in zip(result.detections, truths, strict=True):
            self._on_nothing[detection.label] += truth == NOTHING
            truth = None if truth == NOTHING else truth
            guess = self._guess(detection, truth)
            example = Example(detection, guess, truth, result.stamp, result.up)
            self.labels[detection.label] += 1
            if detection.id >= 0:
                self._follow(detection)
                self.least_certain.offer(detection.id, -detection.prediction.score, example)
            if truth is not None:
                right.append(guess == truth)
                self.confusion[truth, guess] += 1
                self._right_labels += detection.label == truth
                self._wrong_labels += detection.label not in (truth, UNKNOWN)
                self._right_names += detection.label == truth != UNKNOWN
                if guess != truth:
                    self.wrong.offer(detection.id, detection.prediction.score, example)
        self.found += len(right)
        self.accuracy_over_time.add(time, sum(right), len(right))

    def add_missed(self, truth: str) -> None:
        if truth != UNKNOWN:  # to overlook clutter is no mistake
            self.confusion[truth, MISSED] += 1
            self.missed += 1

    @property
    def accuracy(self) -> float:
        return _share(self._right_guesses(), self.confusion.total())

    @property
    def accuracy_of_found(self) -> float:
        return _share(self._right_guesses(), self.found)

    @property
    def right_labels(self) -> float:
        """The share of published labels that are right: after rejection and smoothing."""
        return _share(self._right_labels, self.confusion.total())

    @property
    def false_objects(self) -> int:
        """Named as a class that the truth has, where it has no object."""
        return sum(self._on_nothing[name] for name in self.support() if name != UNKNOWN)

    @property
    def published_f1(self) -> float:
        wanted = sum(count for name, count in self.support().items() if name != UNKNOWN)
        return _share(2 * self._right_names, wanted + self._right_names + self._wrong_labels + self.false_objects)

    @property
    def unknown(self) -> float:
        return _share(self.labels[UNKNOWN], self.labels.total())

    @property
    def flips_per_track(self) -> float:
        return _share(self._flips, self.tracks)

    def support(self) -> dict[str, int]:
        names = sorted({truth for truth, _ in self.confusion})
        return {name: sum(n for (truth, _), n in self.confusion.items() if truth == name) for name in names}

    def f1(self, name: str) -> float:
        return _share(2 * self.confusion[name, name], sum(n * pair.count(name) for pair, n in self.confusion.items()))

    def _right_guesses(self) -> int:
        return sum(n for (truth, guess), n in self.confusion.items() if truth == guess)

    def _guess(self, detection: Detection, truth: str | None) -> str:
        prediction = detection.prediction
        if prediction.problem or truth == UNKNOWN:  # clutter is right only if it is rejected
            return prediction.label
        return self._classes[int(prediction.probabilities.argmax())]

    def _follow(self, detection: Detection) -> None:
        last = self._last_label.pop(detection.id, None)
        self._last_label[detection.id] = detection.label
        self.tracks += last is None
        self._flips += last not in (None, detection.label)
        if len(self._last_label) > REMEMBERED_TRACKS:
            del self._last_label[next(iter(self._last_label))]


def _share(part: int, whole: int) -> float:
    return part / whole if whole else math.nan
