import numpy as np
import pytest
import torch
from scipy.spatial import cKDTree

from smartpc_pretrain.cli import main
from smartpc_pretrain.datasets import libraries, streets
from smartpc_pretrain.scenes.catalogue import NO_CLASS, Catalogue, Thing
from smartpc_pretrain.scenes.families import FAMILIES
from smartpc_pretrain.scenes.layout import Scene, Viewpoint, room, tabletop
from smartpc_pretrain.scenes.mesh import block
from smartpc_pretrain.scenes.sensors import Scanner
from smartpc_pretrain.scenes.views import views_of
from smartpc_pretrain.training.completion import completion_loss
from support.shapes import box

AHEAD = Viewpoint(np.array([-2.0, 0, 1]), np.array([0.96, 0, -0.28]))
HEIGHTS = {"chair": (0.6, 1.4), "table": (0.3, 1.2), "door": (1.9, 2.3), "cup": (0.04, 0.17), "toilet": (0.38, 1.0)}


@pytest.mark.parametrize("kind", FAMILIES)
def test_generated_shapes_are_finite_and_life_size(kind):
    rng, (lowest, highest) = np.random.default_rng(0), HEIGHTS.get(kind, (0.01, 2.6))
    for _ in range(15):
        mesh = Catalogue().draw(kind, rng).mesh
        assert np.isfinite(mesh.sample(50, rng)).all()
        assert lowest <= mesh.high[2] <= highest


def test_a_camera_measures_what_is_in_front_and_nothing_behind_it():
    crate, hidden = Thing("box", block(0.6, 0.6, 0.8)), Thing("can", block(0.1, 0.1, 0.1, x=0.5))
    scanner = Scanner(Scene(block(7, 7, 3), [crate, hidden], []))
    for seed in range(5):
        scan = scanner.depth_camera(AHEAD, np.random.default_rng(seed))
        points = scan.points[scan.instances == 1] + scan.position
        assert np.nanmedian(points[:, 0]) == pytest.approx(-0.3, abs=0.03)
        assert np.nanpercentile(points[:, 2], 98) == pytest.approx(0.8, abs=0.05)
        assert not (scan.instances == 2).any()


def test_a_view_knows_its_floor_and_the_side_that_it_did_not_see():
    scene = Scene(block(7, 7, 3), [Thing("box", block(0.6, 0.6, 0.8))], [AHEAD] * 6)
    views = [view for view in views_of(scene, np.random.default_rng(0)) if view.kind == "box" and view.from_sensor]
    assert views
    for view in views:
        assert view.floor == -1
        assert view.whole[:, 0].max() == pytest.approx(2.3)
        assert np.mean(cKDTree(view.points).query(view.whole)[0] > 0.1) > 0.3


def test_a_sliver_is_of_no_class():
    wall = Thing("cabinet", block(0.1, 3, 2, x=-0.6, y=1.33))
    scene = Scene(block(7, 7, 3), [wall, Thing("bed", block(2, 0.6, 0.6, x=0.6))], [AHEAD] * 6)
    views = [view for view in views_of(scene, np.random.default_rng(0)) if view.from_sensor]
    assert NO_CLASS in {view.kind for view in views}
    assert "bed" not in {view.kind for view in views}


@pytest.mark.parametrize(("make", "kinds"), [(room, {"chair", "table", "door"}), (tabletop, {"box", "can"})])
def test_scenes_give_many_classes_and_repeat_with_their_seed(make, kinds):
    def views(seed):
        rng = np.random.default_rng(seed)
        return list(views_of(make(Catalogue(), rng), rng))

    assert {view.kind for seed in range(4) for view in views(seed)} >= {*kinds, NO_CLASS}
    np.testing.assert_array_equal(views(0)[-1].points, views(0)[-1].points)


def test_completion_prefers_spheres_all_over_to_one_side_or_one_huge_sphere():
    whole = torch.tensor(box((0, 0, 0), (1.2, 1, 0.8), 600))[None]
    all_over = torch.nn.functional.pad(whole[:, :144], (0, 1), value=0.04)
    one_side, huge = all_over.clone(), all_over.clone()
    one_side[..., 0], huge[0, 0] = 0.6, torch.tensor([0, 0, 0, 1.0])
    best, *others = (completion_loss(spheres, whole, 1.0) for spheres in (all_over, one_side, huge))
    assert best < min(others)


def test_every_listed_mesh_is_in_the_libraries(shared):
    for table in ("household.yaml", "streets.yaml"):
        kinds = libraries.read_kinds(table, "meshes")
        meshes = libraries.load_meshes(shared / "data" / "meshes", kinds)
        assert set(meshes) == {*kinds.values(), NO_CLASS} - {libraries.UNCLEAR}


def test_a_review_lists_confusions_and_draws_mistakes(shared, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("smartpc_pretrain.scenes.street.COUNTS", {"car": 15, NO_CLASS: 40})
    options = "--data", str(shared / "data"), "--shards", "1", "--picture", str(tmp_path / "wrong.png")
    assert main(["review", "--model", "street", *options]) == 0
    rows = {cells[1].strip(): cells for cells in (line.split("|") for line in capsys.readouterr().out.splitlines())}
    assert int(rows["car"][3].strip(" %")) > 60
    assert (tmp_path / "wrong.png").stat().st_size > 20_000


def test_each_street_source_has_its_cars_on_the_ground(shared):
    sources = streets.load_sources(shared / "data")
    assert len(sources) == 7
    for source in sources.values():
        cars = source.subset(np.flatnonzero(source.labels == source.classes.index("car")))
        assert 1 < np.median([cloud[:, 2].max() for cloud in cars.clouds] - cars.floors) < 1.9
