"""What an engine is, and a fast one that plain PyTorch stands behind."""

import warnings
from collections.abc import Callable, Sequence
from functools import cache
from typing import Protocol

import numpy as np

TOLERANCE = 0.05  # relative; well above half precision's rounding, well below a wrong graph's error


class Engine(Protocol):
    """Runs a module. Its inputs and outputs are float32 arrays, with a row for each object."""

    name: str

    def __call__(self, *inputs: np.ndarray) -> Sequence[np.ndarray]: ...


def answers_to(engine: Engine, examples: Sequence[np.ndarray]) -> list[np.ndarray]:
    """To all of them and to the last alone, since an export may have fixed the number of objects."""
    return [*engine(*examples), *engine(*(array[-1:] for array in examples))]


def relative_error(actual: np.ndarray, right: np.ndarray) -> float:
    return float(np.linalg.norm(actual - right)) / (float(np.linalg.norm(right)) + 1e-30)


class CheckedEngine:
    """Runs what `build` returns. If that disagrees with `plain` on the examples, or ever fails, `plain` takes over.

    Given the answers that are `expected` of it, the plain engine isn't even built until then.
    """

    def __init__(
        self,
        build: Callable[[], Engine],
        plain: Callable[[], Engine],
        examples: Sequence[np.ndarray],
        expected: Sequence[np.ndarray] = (),
    ) -> None:
        self._plain = cache(plain)
        try:
            self._engine = build()
            self.name = self._engine.name
            self._compare(answers_to(self._engine, examples), expected or answers_to(self._plain(), examples))
        except Exception as failure:  # ONNX Runtime's errors share no narrower base class
            self._fall_back(failure)

    def __call__(self, *inputs: np.ndarray) -> Sequence[np.ndarray]:
        try:
            return self._engine(*inputs)
        except Exception as failure:
            if self._engine is self._plain():
                raise
            outputs = self._plain()(*inputs)  # if the input is at fault, this raises too, and the fast engine stays
            self._fall_back(failure)
            return outputs

    def _compare(self, answers: Sequence[np.ndarray], expected: Sequence[np.ndarray]) -> None:
        for actual, right in zip(answers, expected, strict=True):
            if not (error := relative_error(actual, right)) <= TOLERANCE:  # NaN fails too
                raise RuntimeError(f"{self.name} differed by {error:.0%}")

    def _fall_back(self, failure: Exception) -> None:
        reason, self._engine = str(failure).partition("\n")[0] or type(failure).__name__, self._plain()
        self.name = f"{self._engine.name} (fallback: {reason})"
        warnings.warn(f"smartpc is using its slow path, {self.name}", RuntimeWarning, stacklevel=2)
