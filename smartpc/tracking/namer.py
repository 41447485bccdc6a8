"""Decides which of a frame's objects the classifier sees at once, which after the answer, and which not at all."""

from typing import NamedTuple

import numpy as np

from smartpc.classifier import Classifier
from smartpc.frame import Segments
from smartpc.prediction import Prediction
from smartpc.tracking.smoothing import PATIENCE
from smartpc.tracking.stillness import Look, Naming, looks_of
from smartpc.tracking.tracker import Track
from smartpc.tracking.trackers import Match
from smartpc.upright import Orientation

TURN_EVERY, LEAST_REST = 10, 0.5  # frames and seconds between the namings of an object that looks the same


class _Sighting(NamedTuple):
    points: np.ndarray
    look: Look
    track: Track


class Namer:
    def __init__(self, classifier: Classifier) -> None:
        self._classifier = classifier
        self._later: list[_Sighting] = []

    def __call__(
        self, objects: Segments, problems: list[str], orientation: Orientation, match: Match
    ) -> list[Prediction]:
        """A settled track's last prediction is carried along for as long as its shape fits."""
        self._orientation, self._time = orientation, match.time
        looks, classes = looks_of(*objects.stacked, orientation), len(self._classifier.classes)
        sightings = list(map(_Sighting, objects.clouds, looks, match.tracks))
        known = [
            Prediction.unusable(each.points, classes, problem) if problem else self._carry(each)
            for each, problem in zip(sightings, problems, strict=True)
        ]
        fresh = iter(self._name([each for each, kept in zip(sightings, known, strict=True) if kept is None]))
        return [kept or next(fresh) for kept in known]

    def catch_up(self) -> None:
        """The next frame hears these predictions."""
        later, self._later = self._later, []
        self._name(later, is_late=True)

    def _carry(self, sighting: _Sighting) -> Prediction | None:
        _, look, track = sighting
        named, seen = track.named, track.smoothed.sightings
        if named is None or seen < PATIENCE or not named.fits(look):
            return None
        is_news = named.could_learn_from(look)
        if is_news and not track.smoothed.is_steady:
            return None
        if is_news or ((seen + track.id) % TURN_EVERY == 0 and not 0 < self._time - named.time < LEAST_REST):
            self._later.append(sighting)
        return named.carried_to(look)

    def _name(self, sightings: list[_Sighting], is_late: bool = False) -> list[Prediction]:
        if not sightings:
            return []
        (clouds, looks, tracks), place = zip(*sightings, strict=True), self._orientation
        ids = [track.id for track in tracks]
        predictions = self._classifier(clouds, ids, place.up, sensor=place.sensor, floor=place.floor)
        for track, look, prediction in zip(tracks, looks, predictions, strict=True):
            # Not while its label is still settling, so that a passing track holds none of a frame's arrays.
            is_kept = track.smoothed.sightings >= PATIENCE - 1 and not prediction.problem
            track.named = Naming(look, prediction, self._time, is_late) if is_kept else None
        return predictions
