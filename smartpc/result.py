"""The pipeline's answer to one frame."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from smartpc.frame import Frame, Segments
from smartpc.upright import Orientation

if TYPE_CHECKING:
    from smartpc.prediction import Prediction


@dataclass(slots=True)  # a frozen one takes several times as long to make
class Detection:
    id: int  # stable from frame to frame; negative for an unusable object, which is not tracked
    segment_id: int | None  # the segmenter's own id, where the message had one
    label: str
    score: float
    scores: np.ndarray  # per class, smoothed
    prediction: Prediction  # this frame's alone
    points: np.ndarray
    rows: np.ndarray  # each point's flat index in the frame's cloud


@dataclass(frozen=True)
class Result:
    stamp: int  # nanoseconds
    frame_id: str
    detections: list[Detection] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # what the user should put right
    orientation: Orientation = field(default_factory=lambda: Orientation(None, "", np.eye(4)))
    period: float = 0.0  # seconds between this sensor's frames, lately
    frame: Frame | None = None  # what the detections' rows index
    objects: Segments = field(default_factory=lambda: Segments([], [], []))

    @property
    def up(self) -> np.ndarray | None:
        return self.orientation.up

    @classmethod
    def refused(cls, stamp: int, frame_id: str, why: str) -> Result:
        """An empty answer, since none at all would stall a synchroniser downstream."""
        return cls(stamp, frame_id, problems=[why])
