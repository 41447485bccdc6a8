"""The map, through the pipeline, with the shipped model on a simulated camera."""

import math

import numpy as np
import pytest

from smartpc.mapping import object_map
from smartpc.simulation.furniture import Piece
from smartpc.simulation.room import furnish, robot_at, tour
from support.driving import Drive

CHAIR, TABLE = Piece("chair", 2.0, 0.5, 30), Piece("table", 2.4, -0.9, 10)
AHEAD, AWAY = robot_at(0, 0, 0), robot_at(0, 0, math.pi)


def places(drive):
    return np.array([entry.shape.center[:2] for entry in sorted(drive.listed, key=lambda entry: entry.label)])


@pytest.fixture
def drive():
    """It has seen a chair and a table."""
    drive = Drive()
    drive.look([CHAIR, TABLE], AHEAD, 4)
    assert sorted(drive.ids.values()) == ["chair", "table"]
    return drive


def test_a_tour_gives_one_entry_for_each_piece_even_when_the_bag_loops():
    drive, pieces, loops = Drive(), furnish(np.random.default_rng(3)), []
    for _ in range(2):
        drive.stamp = 0
        for pose in tour(50):
            drive.look(pieces, pose)
        loops.append(drive.ids)
    assert loops[0] == loops[1] and len(drive.listed) == len(pieces)
    for piece in pieces:
        nearest = min(drive.listed, key=lambda entry: math.dist(entry.shape.center[:2], piece[1:3]))
        assert nearest.label == piece.name and math.dist(nearest.shape.center[:2], piece[1:3]) < 0.25


def test_labels_and_the_map_are_the_same_whenever_and_wherever_the_pipeline_catches_up():
    pieces, outcomes = furnish(np.random.default_rng(3)), []
    for drive in (Drive(), Drive(catches_up=False, threads=2), Drive(catches_up=False, threads=1)):
        results = [drive.look(pieces, pose, 4) for pose in list(tour(50))[:8]]
        drive.pipeline.catch_up()
        labels = [(each.id, each.label, each.score) for result in results for each in result.detections]
        outcomes.append((labels, [(entry.id, entry.label, entry.score) for entry in drive.listed]))
    assert all(outcomes[0]) and outcomes[0] == outcomes[1] == outcomes[2]


def test_one_frame_is_not_enough_to_be_listed():
    drive = Drive()
    assert [each.label for each in drive.look([CHAIR], AHEAD).detections] == ["chair"]
    assert not drive.listed


def test_an_object_keeps_its_id_out_of_view_and_from_another_side(drive):
    before = drive.ids
    drive.look([CHAIR, TABLE], AWAY, 6, seconds=10)
    assert drive.ids == before
    drive.look([CHAIR, TABLE], robot_at(2.2, 2.6, -math.pi / 2), 5)
    assert drive.ids == before


def test_an_object_leaves_when_the_sensor_sees_through_its_place_but_not_when_it_is_hidden(drive):
    before = drive.ids
    drive.look([CHAIR, TABLE, Piece("bookshelf", 1.2, 0.35)], AHEAD, 6)
    assert before.items() <= drive.ids.items()
    drive.look([TABLE], AHEAD, 4)
    assert drive.ids == {number: label for number, label in before.items() if label == "table"}


@pytest.mark.parametrize("steps", [1, 10, 40])
def test_an_object_that_is_moved_keeps_its_id(drive, steps):
    before = drive.ids
    for share in np.linspace(0, 1, steps + 1)[1:]:
        drive.look([CHAIR._replace(x=2 + 0.8 * share, y=0.5 + 0.7 * share), TABLE], AHEAD)
    drive.look([CHAIR._replace(x=2.8, y=1.2), TABLE], AHEAD, 6)
    assert drive.ids == before
    assert places(drive)[0] == pytest.approx([2.8, 1.2], abs=0.12)
    assert min(entry.shape.size[0] for entry in drive.listed) < 0.65


def test_what_passes_by_leaves_no_trail():
    drive, most = Drive(), 0
    for y in np.arange(-2.2, 2.3, 0.12):
        drive.look([CHAIR._replace(y=y)], AHEAD)
        most = max(most, len(drive.listed))
    drive.look([], AHEAD, 15)
    assert (most, drive.listed) == (1, [])


@pytest.mark.parametrize("jump", [robot_at(0.6, 0, 0), robot_at(-40, 25, 2.0)])
def test_a_jump_in_tf_takes_the_map_along(drive, jump):
    behind = Piece("sofa", -2.6, 0, 180)
    drive.look([behind], AWAY, 4)
    before, were = drive.ids, places(drive)
    drive.error = jump
    drive.look([behind], AWAY, 3)
    assert drive.ids == before
    assert places(drive) == pytest.approx(were @ jump[:2, :2].T + jump[:2, 3], abs=0.1)


def test_drift_while_looking_away_makes_no_duplicates(drive):
    before = drive.ids
    drive.look([], AWAY, 3)
    drive.error = robot_at(0.15, -0.1, 0.03)
    drive.look([CHAIR, TABLE], AHEAD, 8)
    assert drive.ids == before


def test_it_is_bounded_and_forgets_what_it_saw_longest_ago(monkeypatch):
    monkeypatch.setattr(object_map, "MAX_ENTRIES", 3)
    drive = Drive()
    for room in range(5):
        drive.error = robot_at(50 * room, 0, 0)
        drive.look([], AHEAD)
        drive.look([CHAIR], AHEAD, 3)
    assert sorted(places(drive)[:, 0].round()) == [102, 152, 202]


@pytest.mark.parametrize("settings", [{"world": "elsewhere"}, {"mapping": False}])
def test_there_is_no_map_in_the_robots_own_frame_or_when_it_is_off(settings):
    drive = Drive(**settings)
    assert drive.look([CHAIR], AHEAD, 4).detections and not drive.listed


def test_stream_recalls_what_a_sliver_belongs_to_and_none_does_not():
    scores = {}
    for mode in ("stream", "none"):
        drive = Drive(adaptation=mode)
        drive.look([CHAIR], AHEAD, 5)
        drive.look([CHAIR], AWAY, 3, seconds=3)
        (glimpse,) = drive.look([CHAIR], robot_at(0, 0, -0.49)).detections
        scores[mode] = glimpse.scores[drive.pipeline.classifier.classes.index("chair")]
    assert scores["stream"] > scores["none"] + 0.1
