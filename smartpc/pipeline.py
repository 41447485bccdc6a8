"""The path of a frame, from a cloud to tracked labels. The node, bag replay and `smartpc classify` all take it."""

from functools import partial

import numpy as np

from smartpc import bands
from smartpc.adaptation import lookalikes, novelty
from smartpc.adaptation.recall import with_recall
from smartpc.checks.objects import check_objects
from smartpc.classifier import Classifier
from smartpc.frame import Frame, Segments, split_frame
from smartpc.gathering import Gatherer
from smartpc.io import fields
from smartpc.io import objects as splitting
from smartpc.mapping import mapper
from smartpc.outlines import boxed_objects, masked_objects
from smartpc.prediction import UNKNOWN, Prediction
from smartpc.preprocess import upright_rotation
from smartpc.result import Detection, Result
from smartpc.segmentation import segmenter
from smartpc.settings import Settings
from smartpc.tracking import boxes as rough_boxes
from smartpc.tracking import smoothing, stillness
from smartpc.tracking.boxes import Boxes
from smartpc.tracking.namer import Namer
from smartpc.tracking.trackers import Match, Trackers
from smartpc.upright import Lookup, Orientation, Upright, no_transforms


def warm_up_kernels() -> None:
    """Those that every frame needs, besides the classifier's."""
    for module in fields, splitting, rough_boxes, smoothing, stillness, lookalikes, novelty, bands:
        module.warm_up()


class Pipeline:
    def __init__(self, settings: Settings, lookup: Lookup = no_transforms) -> None:
        self.classifier = Classifier(
            settings.model,
            adaptation=settings.adaptation,
            device=settings.device,
            precision=settings.precision,
            denoise=settings.denoise,
            use_size=settings.use_size,
            threads=settings.threads or None,
            classes=list(settings.classes) or None,
        )
        self._own_threshold = self.classifier.threshold
        self.mapper, self._lookup = mapper.Mapper(self.classifier), lookup
        self._upright = Upright(lookup)
        self._gather, self._trackers, self._namer = Gatherer(), Trackers(), Namer(self.classifier)
        self.change(settings)

    def __call__(self, frame: Frame, arrival: int = 0) -> Result:
        """`arrival`, in nanoseconds, stands in for a zero stamp. Raises InputError for a frame that can't be read."""
        orientation = self._find_up(frame)
        frame = self._gather(frame, orientation.pose, self.settings.gather_time)
        objects = self._find_objects_and_prepare(frame, orientation)
        orientation = orientation.standing_on(objects.support_up, objects.floor)
        match = self._match_tracks(frame, arrival, objects, orientation)
        predictions = self._classify(frame, objects, orientation, match)
        self._update_tracks(match, predictions, orientation)
        votes = self._consult_map(frame, objects, orientation, match, predictions)
        votes = self._consult_lookalikes(match, predictions, votes)
        detections = self._label(objects, match, predictions, votes)
        problems = self._problems(objects, predictions)
        return Result(
            frame.stamp, frame.frame_id, detections, problems, orientation, match.tracker.period, frame, objects
        )

    def catch_up(self) -> None:
        """Does what the last answer didn't wait for, and so completes the map. Else the next frame does the same."""
        self._namer.catch_up()
        self.mapper.catch_up()

    def change(self, settings: Settings) -> None:
        """Take over the settings that may change while running."""
        self.settings = settings
        self.classifier.threshold = settings.threshold if settings.threshold >= 0 else self._own_threshold

    def teach(self, name: str, track: int) -> int:
        """From the recent views of an object that is being tracked. Returns how many there were."""
        self.catch_up()
        views = self._trackers.find(track).views
        self.classifier.teach(name, [points @ upright_rotation(up).T for points, up in views])
        self._relabel()
        return len(views)

    def forget(self, name: str) -> None:
        self.catch_up()
        self.classifier.forget(name)
        self._relabel()

    def warm_up(self) -> None:
        self.classifier.warm_up()
        warm_up_kernels()
        if self.settings.mapping:
            mapper.warm_up()
        if self.settings.cuts_scenes:
            segmenter.warm_up()

    def reset(self) -> None:
        """Forget what was adapted, tracked and heard of tf. Ids are not used again, and the map stays."""
        self.catch_up()
        self.classifier.reset()
        self._upright = Upright(self._lookup)
        self._gather = Gatherer()
        self._trackers.clear()

    def _relabel(self) -> None:
        """What tracks and the map have heard was said with other classes."""
        self._trackers.forget_labels()
        self.mapper.follow_classes()

    def _find_objects_and_prepare(self, frame: Frame, orientation: Orientation) -> Segments:
        """Segmenting leaves a core idle."""
        prepare = partial(self._prepare, frame, orientation)
        finish = self.classifier.runtime.start(prepare) if self.settings.is_raw else prepare
        try:
            return self._find_objects(frame, orientation)
        finally:
            finish()

    def _prepare(self, frame: Frame, orientation: Orientation) -> None:
        """What doesn't depend on the frame's objects."""
        self.catch_up()
        if self.settings.mapping:
            self.mapper.survey(frame, orientation)

    def _find_up(self, frame: Frame) -> Orientation:
        return self._upright.orient(frame.frame_id, frame.stamp, self.settings, is_raw=self.settings.cuts_scenes)

    def _find_objects(self, frame: Frame, orientation: Orientation) -> Segments:
        if frame.mask is not None:
            return masked_objects(frame, frame.mask, self.settings.background_ids)
        if frame.boxes is None and not self.settings.is_raw:
            return split_frame(frame, self.settings)
        clusters = segmenter.segment_frame(frame, self.settings.segmenting, orientation)
        return clusters if frame.boxes is None else boxed_objects(frame, frame.boxes, clusters)

    def _match_tracks(self, frame: Frame, arrival: int, objects: Segments, orientation: Orientation) -> Match:
        boxes, time = Boxes.around(*objects.stacked, orientation.pose), (frame.stamp or arrival) / 1e9
        return self._trackers.match(frame.frame_id, boxes, time, objects.ids is None, self.settings.track_timeout)

    def _classify(self, frame: Frame, objects: Segments, orientation: Orientation, match: Match) -> list[Prediction]:
        max_size = self.classifier.model.info.max_size
        problems = check_objects(frame, objects, match.boxes, orientation, self.settings, max_size)
        return self._namer(objects, problems, orientation, match)

    def _update_tracks(self, match: Match, predictions: list[Prediction], orientation: Orientation) -> None:
        usable = [index for index, prediction in enumerate(predictions) if not prediction.problem]
        self._trackers.remember(match, usable, self.settings.track_timeout)
        for index in usable:
            match.tracks[index].keep_view(predictions[index].points, orientation.up)

    def _consult_map(
        self, frame: Frame, objects: Segments, orientation: Orientation, match: Match, predictions: list[Prediction]
    ) -> list[np.ndarray]:
        """Each object's votes. The map hears the frame's own, so that what it recalls can't feed on itself."""
        votes = np.array([each.votes for each in predictions]).reshape(-1, len(self.classifier.classes)) * objects.trust
        recalled = self.mapper(frame, orientation, match, predictions, votes) if self.settings.mapping else {}
        return [with_recall(own, recalled.get(index), self.classifier.mode.recall) for index, own in enumerate(votes)]

    def _consult_lookalikes(
        self, match: Match, predictions: list[Prediction], votes: list[np.ndarray]
    ) -> list[np.ndarray]:
        """A prediction that was only carried along has no feature, and its track keeps the last opinion."""
        rows = zip(match.tracks, predictions, votes, strict=True)
        fresh = {track: (track.id, each.feature, own) for track, each, own in rows if each.feature is not None}
        for track, opinion in zip(fresh, self.classifier.lookalikes(list(fresh.values())), strict=True):
            track.opinion = opinion
        return [lookalikes.with_opinion(own, track.opinion) for track, own in zip(match.tracks, votes, strict=True)]

    def _label(
        self, objects: Segments, match: Match, predictions: list[Prediction], votes: list[np.ndarray]
    ) -> list[Detection]:
        detections = []
        for index, (track, prediction) in enumerate(zip(match.tracks, predictions, strict=True)):
            segment_id = objects.ids[index] if objects.ids else None
            if prediction.problem:
                verdict = -1 - index, segment_id, UNKNOWN, 0.0, prediction.scores
            else:
                label = track.smoothed
                label.update(votes[index], self.classifier.classes, self.classifier.threshold, self.settings.smoothing)
                verdict = track.id, segment_id, label.label, float(label.score), np.maximum(label.scores, 0)
            detections.append(Detection(*verdict, prediction, objects.clouds[index], objects.rows[index]))
        return detections

    def _problems(self, objects: Segments, predictions: list[Prediction]) -> list[str]:
        if self.settings.is_raw and objects.problems:  # whatever is wrong with its objects follows from that
            return objects.problems
        others = dict.fromkeys([*(each.problem for each in predictions), self.mapper.problem])
        return objects.problems + list(filter(None, others))
