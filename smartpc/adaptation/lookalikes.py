"""The part of `stream` that learns a site: other objects that looked like this one have a say in its name."""

from typing import NamedTuple

import numpy as np

from smartpc.errors import InputError
from smartpc.jit import kernel
from smartpc.model import Model

REMEMBERED, ASKED = 512, 10  # views; and the objects among them that have a say
UNLIKE, SAME_VIEW = 0.3, 0.9  # cosines between features
SHARPENING = 0.5
DOUBTFUL = 0.5  # votes whose best is this far under 1, or further, give lookalikes their whole weight
PREFIX = "adapted.lookalike_"
STATE = "features", "chances", "objects"


class Opinion(NamedTuple):
    """Of an object's lookalikes."""

    votes: np.ndarray  # their weighted mean
    weight: float  # in all, where the object's own votes have 1


class Lookalikes:
    """weight = say * the mean of (cosine - UNLIKE) / (1 - UNLIKE), over the ASKED other objects that were most alike.

    Features are centred and scaled by the source's statistics. Votes are remembered as they were before their own
    lookalikes had a say, so nothing can feed on itself.
    """

    def __init__(self, model: Model, classes: int, say: float) -> None:
        tensors = model.tensors()
        self._say = say if tensors["class_variance"].any() else 0.0
        self._center, self._deviation = tensors["class_means"].mean(0), np.sqrt(tensors["class_variance"]) + 1e-6
        self.clear(classes)
        if PREFIX + STATE[0] in model.extras:
            self._restore(model.extras)

    def clear(self, classes: int) -> None:
        self._features = np.zeros((REMEMBERED, len(self._center)), np.float32)
        self._chances = np.zeros((REMEMBERED, classes), np.float32)
        self._objects = np.zeros(REMEMBERED, np.int64)
        self._stored = 0

    def __call__(self, views: list[tuple[int, np.ndarray, np.ndarray]]) -> list[Opinion | None]:
        """What earlier frames say of each view: an object's id, a feature and votes. New ones are then remembered."""
        if not (self._say and views):
            return [None] * len(views)
        ids, features, own = map(np.array, zip(*views, strict=True))
        units = (features.astype(np.float32) - self._center) / self._deviation
        units /= np.linalg.norm(units, axis=1, keepdims=True) + 1e-6
        known = min(self._stored, REMEMBERED)
        memory = self._features[:known], self._chances[:known], self._objects[:known]
        means, likeness, is_new = _ask(units, ids.astype(np.int64), *memory)
        for row in np.flatnonzero(is_new).tolist():
            place, self._stored = self._stored % REMEMBERED, self._stored + 1
            self._features[place], self._chances[place], self._objects[place] = units[row], np.abs(own[row]), ids[row]
        return list(map(Opinion, np.copysign(means, own), (self._say * likeness).tolist()))

    def state(self) -> dict[str, np.ndarray]:
        """Oldest first. The objects get negative numbers, since ids begin again at the next start."""
        rows = np.arange(max(self._stored - REMEMBERED, 0), self._stored) % REMEMBERED
        numbers = -1 - np.unique(self._objects[rows], return_inverse=True)[1]
        arrays: list[np.ndarray] = [self._features[rows], self._chances[rows], numbers]
        return {PREFIX + name: array for name, array in zip(STATE, arrays, strict=True)} if len(rows) else {}

    def _restore(self, extras: dict[str, np.ndarray]) -> None:
        self._stored = len(extras[PREFIX + STATE[0]])
        for name in STATE:
            stored, own = extras.get(PREFIX + name), getattr(self, f"_{name}")[: self._stored]
            if stored is None or stored.shape != own.shape:
                raise InputError(f"the model's adapted state is damaged, at lookalike_{name}")
            own[:] = stored


def with_opinion(votes: np.ndarray, opinion: Opinion | None) -> np.ndarray:
    """Their weighted mean, to a power over 1, since a mean alone would lower every score. Sure votes heed it less."""
    return votes if opinion is None else _blend(votes, opinion.votes, opinion.weight)


def warm_up() -> None:
    """Compiles the kernels, or loads them, so that no frame has to wait."""
    rows, ids = np.ones((1, 2), np.float32), np.zeros(1, np.int64)
    with_opinion(np.ones(2), Opinion(_ask(rows, ids, rows, rows, ids)[0][0], 1.0))


@kernel
def _ask(
    units: np.ndarray, ids: np.ndarray, features: np.ndarray, chances: np.ndarray, objects: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    means, likeness = np.zeros((len(units), chances.shape[1]), np.float64), np.zeros(len(units), np.float64)
    is_new, cosines = np.full(len(units), True), np.empty(len(features), np.float32)
    for row in range(len(units)):
        for i in range(len(features)):
            cosine = np.float32(0)
            for k in range(units.shape[1]):
                cosine += units[row, k] * features[i, k]
            is_new[row] &= cosine < SAME_VIEW  # whatever its id: an object that is met again has a new one
            cosines[i] = cosine if objects[i] != ids[row] else -1
        for _ in range(min(ASKED, len(features))):
            best = 0
            for i in range(len(features)):
                best = i if cosines[i] > cosines[best] else best
            weight = max(cosines[best] - UNLIKE, 0) / (1 - UNLIKE) / ASKED
            likeness[row] += weight
            for k in range(chances.shape[1]):
                means[row, k] += weight * chances[best, k]
            for i in range(len(features)):  # each object has one say
                cosines[i] = -1 if objects[i] == objects[best] else cosines[i]
        for k in range(chances.shape[1]):
            means[row, k] /= likeness[row] + 1e-12
    return means, likeness, is_new


@kernel
def _blend(own: np.ndarray, theirs: np.ndarray, weight: float) -> np.ndarray:
    surest = 0.0
    for vote in own:
        surest = max(surest, abs(vote))
    weight *= min(max(1 - surest, 0.0) / DOUBTFUL, 1.0)
    share, blend, no_class, total = weight / (1 + weight), np.empty(len(own), np.float64), 1.0, 0.0
    power = 1 + SHARPENING * share
    for k in range(len(own)):
        chance = (1 - share) * abs(own[k]) + share * abs(theirs[k])
        blend[k] = chance**power
        no_class, total = no_class - chance, total + blend[k]
    total += max(no_class, 0.0) ** power
    for k in range(len(own)):
        blend[k] /= -total if own[k] + theirs[k] < 0 else total
    return blend
