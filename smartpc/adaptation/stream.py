"""`stream`, the default: follows the sensor from the pass that classifies, whatever order objects come in."""

import math
from collections.abc import Sequence

import numpy as np

from smartpc.adaptation.head import Head
from smartpc.adaptation.modes import Stream
from smartpc.adaptation.novelty import Novelty
from smartpc.errors import InputError
from smartpc.model import Model
from smartpc.runtime import Runtime
from smartpc.scoring import softmax

# Each pair is where a factor of the shift leaves zero, and where it reaches one.
UNDERSTOOD = 0.5, 0.6  # the share of objects that the plain head can be expected to name rightly
VARIETY = 7.0, 10.0  # classes in the stream

LESSON = 8  # new objects are learnt from this many at a time, which costs little more than one
NAME_MEMORY = 40.0  # objects; variety is judged on about this many
CLASS_MEMORY = 12.0  # objects; a class's residual follows about this many
RECENT_RATE = 0.05  # of the short average, which tells whether the shift still holds
QUIRK_MARGIN = 1.5  # times the shift that classes would show by chance, each with a quirk of its own
TINY = 1e-6
STATE = "residuals", "counts", "named", "recent", "seen", "right"


class StreamHead(Head):
    """logits = class_head(x - strength * understood * varied * agreed * holds * shift).

    x is the feature, in units of the source's deviation within a class. With p the plain head's probabilities:

        residual[c] = the average of x - sum over k of (sqrt(p[k]) / sum(sqrt(p))) * class_mean[k],
                      over the objects that the plain head named c
        shift       = the average of residual[c] over the classes other than the object's own,
                      weighted by count[c] / (count[c] + 1)

    The four factors run from 0 to 1. Only the plain head's answers are learnt from, so nothing can feed on itself,
    and an object keeps the plain head's chance of being no class. docs/adaptation.md has the reasons.
    """

    def __init__(self, mode: Stream, model: Model, runtime: Runtime) -> None:
        super().__init__(model, runtime)
        variance = model.tensors()["class_variance"]
        self._mode, self._info, self._adapts = mode, model.info, bool(variance.any())
        self._deviation = np.sqrt(variance) + TINY
        self._means = model.tensors()["class_means"] / self._deviation
        self.reset()
        if "adapted.residuals" in model.extras:
            self._restore(model.extras)

    def reset(self) -> None:
        self._residuals = np.zeros_like(self._means)
        self._counts = np.zeros(len(self._means), np.float32)  # how many objects each residual is worth
        self._named = np.zeros_like(self._counts)  # how often each name was given lately
        self._recent = np.zeros_like(self._deviation)  # the average residual of the last few objects
        self._seen = self._right = 0.0  # objects lately, and how many of them were probably named rightly
        self._novelty = Novelty(len(self._deviation))
        self._lesson: list[tuple[np.ndarray, np.ndarray, float]] = []  # x, the plain logits and a weight
        self._shifts: np.ndarray | None = None  # for an object of each class; None leaves the plain head as it is

    def __call__(self, features: np.ndarray, ids: Sequence[int] | None = None) -> np.ndarray:
        logits = plain = super().__call__(features)
        if self._shifts is not None:
            logits = super().__call__(features - self._shifts[plain[:, : len(self._means)].argmax(1)])
            if plain.shape[1] > len(self._means):
                logits[:, -1] = plain[:, -1] + self._any_class(logits) - self._any_class(plain)
        if self._adapts:
            standard = features / self._deviation
            self._lesson += [(standard[row], plain[row].copy(), weight) for row, weight in self._novelty(standard, ids)]
        if len(self._lesson) >= LESSON:
            self._learn(*(np.array(column, np.float32) for column in zip(*self._lesson, strict=True)))
            self._lesson, self._shifts = [], self._estimate_shifts()
        return logits

    @property
    def drift(self) -> float:
        return 0.0 if self._shifts is None else math.sqrt(np.square(self._shifts / self._deviation).mean())

    def state(self) -> dict[str, np.ndarray]:
        return {f"adapted.{name}": np.array(getattr(self, f"_{name}")) for name in STATE} if self._seen else {}

    def _restore(self, extras: dict[str, np.ndarray]) -> None:
        for name in STATE:
            stored = extras.get(f"adapted.{name}")
            if stored is None or stored.shape != np.shape(getattr(self, f"_{name}")):
                raise InputError(f"the model's adapted state is damaged, at {name}")
            setattr(self, f"_{name}", stored.copy() if stored.ndim else float(stored))
        self._shifts = self._estimate_shifts() if self._seen else None

    def _learn(self, standard: np.ndarray, plain: np.ndarray, weights: np.ndarray) -> None:
        classes = len(self._means)
        scaled = plain / self._info.temperature
        scores = softmax(scaled)[:, :classes].max(1)
        named = weights * (scores >= self._info.threshold)
        fading = math.exp(-weights.sum() / self._mode.memory)
        self._seen = fading * self._seen + float(weights.sum())
        self._right = fading * self._right + float(named @ scores)

        # einsum rather than @, which would wake BLAS's threads and leave them spinning.
        residuals = standard - np.einsum("oc,cf->of", softmax(scaled[:, :classes] / 2), self._means)
        members = named * (scaled[:, :classes].argmax(1) == np.arange(classes)[:, None])
        sums, kept = np.einsum("co,of->cf", members, residuals), fading * self._counts
        counts = kept + members.sum(1)
        self._residuals = (kept[:, None] * self._residuals + sums) / (counts[:, None] + TINY)
        self._counts = np.minimum(counts, CLASS_MEMORY)
        self._named = math.exp(-weights.sum() / NAME_MEMORY) * self._named + members.sum(1)
        self._recent = (self._recent + RECENT_RATE * sums.sum(0)) / (1 + RECENT_RATE * named.sum())

    def _estimate_shifts(self) -> np.ndarray | None:
        """Each sum leaves out the row's own class, so that an object can't be drawn towards its own guess."""
        understood = float(_ramp(self._right / self._seen, *UNDERSTOOD))
        shares = self._named[self._named > TINY] / self._named.sum()
        variety = math.exp(-(shares * np.log(shares)).sum())  # a few misread objects barely raise it
        trust = self._counts / (self._counts + 1)
        varied = float(_ramp(min(variety, trust.sum()), *VARIETY))
        if not (understood and varied):
            return None
        witnesses = _of_others(trust)
        weighted = trust[:, None] * self._residuals
        shifts = _of_others(weighted) / witnesses[:, None]
        energy = np.square(shifts).sum(1) + TINY
        by_chance = _of_others(np.square(weighted).sum(1)) / witnesses**2
        agreed = _ramp(1 - QUIRK_MARGIN * by_chance / energy, 0, 1)
        holds = _ramp((shifts * self._recent).sum(1) / energy, 0, 1)
        factors = self._mode.strength * understood * varied * agreed * holds
        return factors[:, None] * shifts * self._deviation if factors.any() else None

    def _any_class(self, logits: np.ndarray) -> np.ndarray:
        """The one logit that is worth as much as all of the classes' together."""
        return self._info.temperature * np.logaddexp.reduce(logits[:, :-1] / self._info.temperature, axis=1)


def _of_others(rows: np.ndarray) -> np.ndarray:
    return rows.sum(0) - rows


def _ramp(values: np.ndarray | float, low: float, high: float) -> np.ndarray:
    return np.clip((values - low) / (high - low), 0, 1)
