"""The Python interface: a frame of clouds in, a prediction for each out."""

import copy
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import compress
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from smartpc import DEFAULT_MODEL
from smartpc.adaptation.head import Head, HeadAdapter
from smartpc.adaptation.lookalikes import PREFIX as LOOKALIKES
from smartpc.adaptation.lookalikes import Lookalikes
from smartpc.adaptation.modes import Mode, parse_mode
from smartpc.engines import LARGE_FRAME
from smartpc.errors import InputError
from smartpc.io.folders import plain_name
from smartpc.model import Model
from smartpc.prediction import UNKNOWN, Prediction, decide_each
from smartpc.preprocess import MIN_POINTS, Batch, Placement, upright_rotation, usable_points
from smartpc.runtime import Runtime
from smartpc.scoring import Scorer
from smartpc.teaching.taught import at_most
from smartpc.teaching.variants import variants
from smartpc.weights import open_model, save_model

SHORTEST = 0.01  # metres; no sensor resolves a smaller object, so the cloud has another unit
MAX_VIEWS, COPIES = 64, 12  # views that one lesson uses, evenly chosen; and copies of each, for ten views


class Classifier:
    """Names objects, and adapts to the sensor as it goes. It has state: use one per stream and thread.

    model: a shipped name, a weights file, or a loaded Model (which is copied).
    adaptation: a mode's name, which settings may follow, or a Mode.
    denoise: drop stray points first.
    threads: bounds the cores used; given a number, torch's own process-wide setting follows it.
    threshold: a lower score is `unknown`; by default the model's own.
    classes: answer with these only.
    use_size: go by the object's size in metres too, if the model can. Turn it off for scale models.
    """

    def __init__(
        self,
        model: str | Path | Model = DEFAULT_MODEL,
        adaptation: str | Mode = "stream",
        device: str = "auto",
        precision: str = "auto",
        denoise: bool = True,
        *,
        threads: int | None = None,
        threshold: float | None = None,
        classes: Sequence[str] | None = None,
        use_size: bool = True,
    ) -> None:
        if threshold is not None and not 0 <= threshold <= 1:
            raise InputError(f"threshold must be from 0 to 1, not {threshold}")
        self.runtime = Runtime(device, precision, threads)
        self.mode = parse_mode(adaptation) if isinstance(adaptation, str) else adaptation
        self.model = copy.deepcopy(model) if isinstance(model, Model) else open_model(model)
        self.threshold = self.model.info.threshold if threshold is None else threshold
        self.device = self.runtime.device_name
        self._use_size = use_size and bool(self.model.info.min_sizes)
        self._lengths = (SHORTEST, self.model.info.max_size) if use_size else (0.0, 0.0)
        self._preprocessor = self.model.preprocessor(denoise)
        self.adapter = self.mode.start(self.model, self.runtime)
        if self.model.info.taught:
            self._require_head("use taught classes")
        self._allowed = [classes] if isinstance(classes, str) else list(classes or ())
        self._list_classes()
        self.lookalikes = Lookalikes(self.model, len(self.classes), self.mode.lookalikes)

    def __call__(
        self,
        clouds: Sequence[ArrayLike],
        ids: Sequence[int] | None = None,
        up: ArrayLike | None = None,
        *,
        sensor: ArrayLike | None = None,
        floor: float | None = None,
    ) -> list[Prediction]:
        """One frame of (N, 3) clouds. `ids` tell which objects were seen before; `up` defaults to +z.

        `sensor`, its position in the clouds' frame, and `floor`, the floor's level along `up`, help where known.
        """
        arrays = [_as_cloud(cloud, index) for index, cloud in enumerate(clouds)]
        if ids is not None and len(ids) != len(arrays):
            raise InputError(f"got {len(ids)} ids for {len(arrays)} objects")
        batch = self.prepare(arrays, up, sensor, floor)
        usable_ids = None if ids is None else list(compress(ids, batch.counts >= MIN_POINTS))
        return self._for_usable(partial(self.predict, ids=usable_ids), batch, arrays)

    def unadapted(self, clouds: Sequence[np.ndarray], floor: float | None = None) -> list[Prediction]:
        """As a call with z up, but nothing is learnt from it, and nothing that was learnt applies."""
        batch = self.prepare(clouds, floor=floor)
        return self._for_usable(lambda rows: self._decide(rows, *self._plain.predict_unadapted(rows)), batch, clouds)

    def prepare(
        self,
        clouds: Sequence[np.ndarray],
        up: ArrayLike | None = None,
        sensor: ArrayLike | None = None,
        floor: float | None = None,
    ) -> Batch:
        """The first half of a call: clean, normalise and group."""
        if sensor is not None and np.shape(sensor) != (3,):
            raise InputError(f"sensor must be a position of three numbers, not {sensor}")
        position, level = (np.asarray(np.nan if known is None else known, np.float64) for known in (sensor, floor))
        preprocess = self._preprocessor
        if len(clouds) >= LARGE_FRAME and isinstance(self.adapter, HeadAdapter) and self.adapter.grouping:
            preprocess = replace(preprocess, patches=0)  # the GPU will make them
        return preprocess(clouds, upright_rotation(up), self.runtime, Placement(position, level, self._lengths))

    def predict(self, batch: Batch, ids: Sequence[int] | None = None) -> list[Prediction]:
        """The second half of a call, for usable objects: adapt, classify and score."""
        if not len(batch):
            return []
        self._check_metres(batch)
        if not isinstance(self.adapter, HeadAdapter):
            return self._decide(batch, *self.adapter.predict(batch, ids))
        logits, spheres, features = self.adapter.answer(batch, ids)
        predictions = self._decide(batch, logits, spheres)
        for prediction, feature in zip(predictions, features, strict=True):
            prediction.feature = feature
        return predictions

    def teach(self, name: str, clouds: Sequence[ArrayLike], up: ArrayLike | None = None) -> None:
        """Adds a class from a list of (N, 3) views, or more views to a class. About ten are enough."""
        adapter, name = self._require_head("be taught"), self._spelling(name)
        given = [_as_cloud(cloud, index) for index, cloud in enumerate(clouds)]
        if not given:
            raise InputError(f"'{name}' needs at least one view")
        chosen = at_most(MAX_VIEWS, np.arange(len(given)))
        batch = self.prepare([given[index] for index in chosen], up)
        if (unusable := chosen[batch.counts < MIN_POINTS]).size:
            raise InputError(f"view {unusable[0]} of '{name}' has fewer than {MIN_POINTS} distinct finite points")
        views = [points @ upright_rotation(up).T for points in batch.points_in_input()]
        copies, placement = variants(views, min(10 * COPIES // len(views) + 1, 2 * COPIES), np.random.default_rng(0))
        batch = self._preprocessor(copies, None, self.runtime, replace(placement, lengths=self._lengths))
        batch = batch[batch.counts >= MIN_POINTS]
        adapter.taught.add(name, adapter.backbone(batch.patches, batch.sizes)[0])
        self._allowed += [name] * bool(self._allowed)
        self._list_classes()
        self.lookalikes.clear(len(self.classes))

    def forget(self, name: str) -> None:
        """Drops all that `teach` was given under that name."""
        taught, name = self._require_head("be taught").taught, self._spelling(name)
        if name not in taught.features:
            raise InputError(f"'{name}' was not taught; the taught classes are: {', '.join(taught.features) or 'none'}")
        if name in taught.new_names and set(self._allowed) == {name}:
            raise InputError(f"'{name}' is the only class in `classes`, so it can't be forgotten")
        self._allowed = [each for each in self._allowed if each != name or name not in taught.new_names]
        taught.remove(name)
        self._list_classes()
        self.lookalikes.clear(len(self.classes))

    def save(self, path: str | Path) -> None:
        """An ordinary weights file, with the taught classes and what `stream` has learnt."""
        adapter, model = self._require_head("be saved"), copy.copy(self.model)
        state = adapter.head.state()
        stale = ("taught.", LOOKALIKES) if state is None else ("taught.", "adapted.")
        kept = {name: array for name, array in model.extras.items() if not name.startswith(stale)}
        model.extras = kept | adapter.taught.extras() | (state or {}) | self.lookalikes.state()
        model.info = replace(model.info, taught=tuple(adapter.taught.features))
        save_model(model, Path(path).expanduser())

    def reset(self) -> None:
        """Forget what was adapted. Taught classes stay."""
        self.adapter.reset()
        self.lookalikes.clear(len(self.classes))

    def warm_up(self) -> None:
        """Pays the first frame's costs now."""
        clouds = list(np.random.default_rng(0).normal(size=(2, 256, 3)))
        for kind in np.float32, np.float64:
            self.unadapted([cloud.astype(kind) for cloud in clouds])
        if self.adapter is not self._plain:
            self(clouds)
            self.reset()

    @property
    def drift(self) -> float:
        """How far adaptation has moved from the source statistics, in standard deviations."""
        return self.adapter.drift

    @property
    def engine(self) -> str:
        return self.adapter.engine

    @cached_property
    def _plain(self) -> HeadAdapter:
        if isinstance(self.adapter, HeadAdapter):
            return self.adapter
        return HeadAdapter(Head(self.model, self.runtime), self.model, self.runtime)

    def _require_head(self, purpose: str) -> HeadAdapter:
        if not isinstance(self.adapter, HeadAdapter):
            raise InputError(f"with this adaptation, a classifier can't {purpose}; use stream or none")
        return self.adapter

    def _spelling(self, name: str) -> str:
        """That of a class which it already has, however the name is written."""
        if not (isinstance(name, str) and name.strip() and name.isprintable()) or plain_name(name) == UNKNOWN:
            raise InputError(f"{name!r} can't be the name of a class")
        return next((each for each in self.classes if plain_name(each) == plain_name(name)), name.strip())

    def _list_classes(self) -> None:
        taught = self.adapter.taught.new_names if isinstance(self.adapter, HeadAdapter) else []
        self.classes = [*self.model.info.classes, *taught]
        self._score = Scorer(replace(self.model.info, classes=tuple(self.classes)), self._allowed)

    def _for_usable(
        self, predict: Callable[[Batch], list[Prediction]], batch: Batch, clouds: Sequence[np.ndarray]
    ) -> list[Prediction]:
        is_usable = batch.counts >= MIN_POINTS
        if is_usable.all():
            return predict(batch)
        found = iter(predict(batch[is_usable]) if is_usable.any() else ())
        return [
            next(found) if usable else self._unusable(cloud) for cloud, usable in zip(clouds, is_usable, strict=True)
        ]

    def _decide(self, batch: Batch, logits: np.ndarray, spheres: np.ndarray) -> list[Prediction]:
        probabilities, scores = self._score(logits, batch.boxes[:, 1] if self._use_size else None)
        boxes = batch.boxes[:, 0], batch.boxes[:, 1], batch.boxes[:, 2:]
        rows = zip(probabilities, scores, batch.spheres_in_input(spheres), *boxes, batch.points_in_input(), strict=True)
        verdicts = decide_each(scores, self.classes, self.threshold)
        return [Prediction(*own, *row) for own, row in zip(verdicts, rows, strict=True)]

    def _check_metres(self, batch: Batch) -> None:
        longest = self._lengths[1]
        if longest and self._preprocessor.placement_input and batch.boxes[:, 1].max() > 2 * longest:
            problem = f"an object is far over {longest:g} m long, so it isn't in metres; it is named by shape alone"
            warnings.warn(problem, RuntimeWarning, stacklevel=2)

    def _unusable(self, cloud: np.ndarray) -> Prediction:
        problem = f"fewer than {MIN_POINTS} distinct finite points"
        return Prediction.unusable(usable_points(cloud), len(self.classes), problem)


def _as_cloud(cloud: ArrayLike, index: int) -> np.ndarray:
    try:
        points = np.asarray(cloud)
    except (ValueError, TypeError) as error:
        raise InputError(f"object {index} is not an array of points: {error}") from error
    if points.shape == (0,):
        return np.empty((0, 3))
    if points.ndim != 2 or points.shape[1] != 3 or points.dtype.kind not in "fiu":
        raise InputError(
            f"object {index} is {points.dtype} of shape {points.shape}, not numbers of shape (N, 3);"
            " a frame is a list of clouds, even for one object"
        )
    return points
