"""Joins the map to the pipeline: it puts a frame into the map's terms, and the map's answers back."""

from dataclasses import replace

import numpy as np

from smartpc.adaptation.recall import Recalled
from smartpc.classifier import Classifier
from smartpc.frame import Frame
from smartpc.io.fields import make_cloud
from smartpc.mapping.entry import fused
from smartpc.mapping.matching import agreement
from smartpc.mapping.object_map import Glimpse, ObjectMap
from smartpc.mapping.sight import Sight
from smartpc.mapping.view import View, offsets
from smartpc.prediction import Prediction
from smartpc.preprocess.nearness import bounds, gaps, spaced_out
from smartpc.tracking.trackers import Match
from smartpc.upright import Orientation

LEVEL = 0.95  # the cosine between up and the fixed frame's z, at least


class Mapper:
    def __init__(self, classifier: Classifier) -> None:
        self.map, self.problem = ObjectMap(), ""
        self._classifier, self._classes = classifier, list(classifier.classes)
        self._floor: float | None = None  # its height in the map, by the last frame
        self._sight: Sight | None = None

    def survey(self, frame: Frame, orientation: Orientation) -> None:
        """The first half of adding a frame, which needs none of its objects."""
        pose = np.array(orientation.pose, float, order="C")
        self._sight = Sight(frame.cloud, pose, orientation.sensor) if orientation.world else None

    def __call__(
        self,
        frame: Frame,
        orientation: Orientation,
        match: Match,
        predictions: list[Prediction],
        votes: np.ndarray,
    ) -> dict[int, Recalled]:
        """Adds the surveyed frame, with a row of votes for each object. Returns what is recalled, by index."""
        if not self._accepts(orientation) or (sight := self._sight) is None:
            return {}
        pose, columns = np.array(orientation.pose, float, order="C"), self._columns()
        usable = [index for index, prediction in enumerate(predictions) if not prediction.problem]
        tracks, eye = [match.tracks[index].id for index in usable], pose[:3, 3] if sight.eye is None else sight.eye
        views = View.of_each(tracks, self._spread(votes[usable], columns), [predictions[i] for i in usable], pose, eye)
        self._floor = None if orientation.floor is None else orientation.floor + pose[2, 3]
        found = self.map.update(Glimpse(frame.frame_id, match.time, pose, views, sight))
        rows = zip(usable, found, strict=True)
        return {index: known._replace(votes=known.votes[columns]) for index, known in rows if known}

    def catch_up(self) -> None:
        self.map.settle(self._name, self._classifier.threshold)

    def clear(self) -> None:
        """Ids are not used again."""
        old, self.map = self.map, ObjectMap()
        self.map.next_id, self.map.version = old.next_id, old.version + 1

    def follow_classes(self) -> None:
        """After teaching or forgetting."""
        self.map.reconsider([name for name in self._classes if name not in self._classifier.classes])
        self._classes = list(self._classifier.classes)

    def _accepts(self, orientation: Orientation) -> bool:
        self.problem = ""
        if not orientation.world or orientation.up is None or orientation.pose[2, :3] @ orientation.up < LEVEL:
            return False
        if not (self.map.frame_id and len(self.map)) and self.map.frame_id != orientation.world:
            self.map.frame_id, self.map.version = orientation.world, self.map.version + 1
        if self.map.frame_id != orientation.world:
            self.problem = (
                f"The map is in '{self.map.frame_id}' and the clouds are placed in '{orientation.world}', so it is "
                "left as it is. Set `fixed_frame` to the map's, or clear the map."
            )
        return not self.problem

    def _name(self, clouds: list[np.ndarray]) -> list[Prediction]:
        wholes, columns = self._classifier.unadapted(clouds, self._floor), self._columns()
        return [replace(whole, votes=self._spread(whole.votes, columns)) for whole in wholes]

    def _columns(self) -> np.ndarray:
        return np.array(self.map.columns(self._classifier.classes))

    def _spread(self, votes: np.ndarray, columns: np.ndarray) -> np.ndarray:
        spread = np.zeros((*votes.shape[:-1], len(self.map.classes)))
        spread[..., columns] = votes
        return spread


def warm_up() -> None:
    """Compiles the kernels, or loads them, so that the first frame needn't wait."""
    points = np.random.default_rng(0).random((3, 20), np.float32)
    Sight(make_cloud(points.T), np.eye(4), np.zeros(3)).at(points, np.zeros(3))
    gaps(points, points, np.zeros(3))
    bounds(points, np.zeros(3))
    spaced_out(points, 0.1)
    offsets(np.ones((1, 3)), np.ones(3), np.eye(4))
    near, states = np.zeros(20, np.float32), np.zeros(20, np.uint8)
    fused(points, states.astype("i1"), states, near > 0, 0, points, near > 0, np.zeros(3))
    agreement(near, states, 0.1, near > 0, near > 0)
