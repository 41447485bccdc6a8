import json
from pathlib import Path

import pytest

from smartpc.errors import InputError
from smartpc.mapping.storage import Snapshot, is_map_file, load_map
from smartpc.outputs import Output
from smartpc.simulation.furniture import Piece
from smartpc.simulation.room import robot_at
from support.driving import Drive

STORED = Path(__file__).parents[2] / "stored" / "map.json"
PIECES = [Piece("chair", 2.0, 0.5, 30), Piece("table", 2.4, -0.9, 10)]


def test_a_map_of_format_1_opens_whole_and_is_saved_as_it_was(tmp_path):
    Snapshot.of(load_map(STORED)).save(Output(tmp_path / "map.json"))
    assert json.loads((tmp_path / "map.json").read_text())["objects"] == json.loads(STORED.read_text())["objects"]


def test_mapping_goes_on_from_a_saved_map_with_the_same_ids():
    drive = Drive()
    drive.pipeline.mapper.map = load_map(STORED)
    before = drive.ids
    drive.look(PIECES, robot_at(0, 0.2, 0), 5)
    assert drive.ids == before and sorted(before.values()) == ["chair", "table"]
    drive.look([Piece("sofa", -2.6, 0, 180)], robot_at(0, 0, 3.1), 4)
    assert max(drive.ids) > max(before) and drive.ids[max(drive.ids)] == "sofa"


def test_a_model_with_other_classes_leaves_what_it_does_not_see(tiny_model):
    drive = Drive(model=str(tiny_model))
    drive.pipeline.mapper.map = load_map(STORED)
    before = drive.ids
    drive.look([Piece("sofa", -2.6, 0, 180)], robot_at(0, 0, 3.1), 4)
    assert before.items() <= drive.ids.items()


def test_a_map_in_another_frame_is_left_as_it_is():
    drive = Drive("map", fixed_frame="map")
    drive.pipeline.mapper.map = load_map(STORED)
    before = drive.ids
    (problem,) = drive.look([], robot_at(0, 0, 0), 5).problems
    assert "The map is in 'odom'" in problem and drive.ids == before


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_it_opens_after_an_editor_has_saved_it(tmp_path, encoding):
    (tmp_path / "map.json").write_text(json.dumps(json.loads(STORED.read_text()), indent=2, sort_keys=True), encoding)
    assert len(load_map(tmp_path / "map.json").listed()) == 2 and is_map_file(tmp_path / "map.json")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: text[: len(text) // 2], "damaged, or is not a map"),
        (lambda text: "[1, 2]", "is not a map"),
        (lambda text: text.replace('"smartpc_map": 1', '"smartpc_map": 7'), "format 7"),
        (lambda text: text.replace('"center":[', '"center":[1,', 1), "damaged"),
        (lambda text: text.replace('"score": 0', '"score": NaN, "was": 0', 1), "not finite"),
        (lambda text: text.replace('"points": "', '"points": "AAAA', 1), "damaged"),
        (lambda text: text.replace('"id": 1', '"id": 0'), "one id"),
        (lambda text: text.replace('"label": "table"', '"label": null'), "not among its classes"),
    ],
)
def test_a_damaged_map_names_its_cause(tmp_path, spoil, cause):
    (tmp_path / "map.json").write_text(spoil(STORED.read_text()))
    with pytest.raises(InputError, match=cause):
        load_map(tmp_path / "map.json")
