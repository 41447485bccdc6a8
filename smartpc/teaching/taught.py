"""The head's part for taught classes."""

import numpy as np

from smartpc.errors import InputError
from smartpc.model import Model
from smartpc.scoring import softmax

MAX_CLASSES = 64
KEPT, FITTED = 384, 1536  # features: of a class, and of all classes in one fit
REFERENCES, DIMENSIONS = 1536, 128
WHITENING, SHARPNESS, RIDGE = 0.25, 2.0, 0.3
DOUBT, RESPECT, STEEPNESS = 0.19, 0.2, 30.0


class TaughtClasses:
    """Kernel ridge regression tells each class's views from the other classes', and from what the model was trained on.

        k(a, b)     = exp(SHARPNESS * (cos(a, b) - 1)), between partly whitened features
        likeness(x) = k(x, Z) (k(Z, Z) + RIDGE)^-1 Y, where Z holds the views and the references, and Y marks each class
        odds        = exp(STEEPNESS * (likeness - DOUBT - RESPECT * the best chance of a trained class))

    The odds are against all of the network's own outputs together, whose odds against each other stay as they were.
    """

    def __init__(self, model: Model) -> None:
        self._model, self._trained = model, len(model.info.classes)
        try:
            self.features = {name: model.extras[f"taught.{i}"] for i, name in enumerate(model.info.taught)}
            self._fit()
        except (KeyError, ValueError) as error:
            raise InputError(f"the model's taught classes are damaged ({error})") from error

    @property
    def new_names(self) -> list[str]:
        """A trained class may be taught more views too, and then keeps its one output."""
        return [name for name in self.features if name not in self._model.info.classes]

    def add(self, name: str, features: np.ndarray) -> None:
        if name not in self.features and len(self.features) == MAX_CLASSES:
            raise InputError(f"a model holds at most {MAX_CLASSES} taught classes; fine-tune it for more")
        if not self._model.tensors()["class_variance"].any():
            raise InputError("this model has no statistics of its features, so it can't be taught; fine-tune it")
        known = self.features.get(name, features[:0])
        self.features[name] = at_most(KEPT, np.concatenate([known, features], dtype=np.float32))
        self._fit()

    def remove(self, name: str) -> None:
        del self.features[name]
        self._fit()

    def extras(self) -> dict[str, np.ndarray]:
        return {f"taught.{i}": features for i, features in enumerate(self.features.values())}

    def __call__(self, features: np.ndarray, logits: np.ndarray) -> np.ndarray:
        """The logits, with those of the new names after the trained classes'."""
        if not self.features:
            return logits
        # einsum rather than @, which would wake BLAS's threads and leave them spinning.
        cosines = np.einsum("od,zd->oz", self._embed(features), self._known)
        likeness = np.einsum("oz,cz->oc", np.exp(SHARPNESS * (cosines - 1)), self._weights)
        temperature = self._model.info.temperature
        scaled = logits / temperature
        rival = softmax(scaled)[:, : self._trained].max(axis=1, keepdims=True)
        total = np.logaddexp.reduce(scaled, axis=1, keepdims=True)
        taught = total + STEEPNESS * (likeness - DOUBT - RESPECT * rival)
        scaled = np.insert(scaled, [self._trained] * len(self.new_names), -np.inf, axis=1)
        scaled[:, self._columns] = np.logaddexp(scaled[:, self._columns], taught)
        return scaled * temperature

    def _fit(self) -> None:
        if not self.features:
            return
        references = references_of(self._model)
        self._mean = references.mean(axis=0)
        variances, axes = np.linalg.eigh(np.cov(references.T))
        self._axes = (axes * (variances + 0.01 * variances.mean()) ** -WHITENING).T[-DIMENSIONS:].astype(np.float32)
        views = [at_most(FITTED // len(self.features), own) for own in self.features.values()]
        self._known = self._embed(np.concatenate([*views, references]))
        marks = np.repeat(np.eye(len(views) + 1, len(views), dtype="f4"), [*map(len, views), len(references)], axis=0)
        gram = np.exp(SHARPNESS * (self._known @ self._known.T - 1))
        gram[np.diag_indices_from(gram)] += RIDGE
        self._weights = np.ascontiguousarray(np.linalg.solve(gram, marks).T)
        names = [*self._model.info.classes, *self.new_names]
        self._columns = [names.index(name) for name in self.features]

    def _embed(self, features: np.ndarray) -> np.ndarray:
        whitened = np.einsum("of,df->od", features - self._mean, self._axes)
        return whitened / (np.linalg.norm(whitened, axis=1, keepdims=True) + 1e-9)


def references_of(model: Model) -> np.ndarray:
    """Features of training objects. For weights that store none, they are drawn around the classes' means."""
    if "references" in model.extras:
        return model.extras["references"].astype(np.float32)
    means, variance = (model.tensors()[name] for name in ("class_means", "class_variance"))
    noise = np.random.default_rng(0).standard_normal((REFERENCES, len(variance)), np.float32)
    return means[np.arange(REFERENCES) % len(means)] + noise * np.sqrt(variance)


def at_most(count: int, rows: np.ndarray) -> np.ndarray:
    return rows if len(rows) <= count else rows[np.linspace(0, len(rows) - 1, count).round().astype(int)]
