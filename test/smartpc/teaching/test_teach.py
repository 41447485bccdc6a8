from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from smartpc import Classifier
from smartpc.errors import InputError
from smartpc.weights import load_model
from support.furniture import CHAIR, TABLE, points_on
from support.gadgets import SHAPES, views_of

FURNITURE = [points_on(CHAIR), points_on(TABLE)]
STORED = Path(__file__).parents[2] / "stored"


def labels(classifier, clouds, **more):
    return [each.label for each in classifier(clouds, **more)]


def taught(*names, **settings):
    classifier = Classifier(device="cpu", **settings)
    for name in names:
        classifier.teach(name, views_of(name, 10))
    return classifier


def test_ten_views_name_other_objects_beside_the_shipped_classes():
    before, classifier = Classifier(device="cpu")(FURNITURE), taught(*SHAPES)
    assert classifier.classes[-3:] == list(SHAPES)
    for name in SHAPES:
        assert labels(classifier, views_of(name, 10, seed=1), sensor=(0, 0, 0)).count(name) >= 9
    for old, new in zip(before, classifier(FURNITURE), strict=True):
        assert new.label == old.label and new.score == pytest.approx(old.score, abs=0.02)
        assert new.probabilities.sum() == pytest.approx(1) and len(new.scores) == len(classifier.classes)


def test_what_was_not_taught_does_not_get_the_name():
    strangers = [*views_of("hoop", 5), *views_of("ball", 5), np.random.default_rng(0).random((500, 3))]
    assert "cone" not in labels(taught("cone"), strangers)


def test_views_may_have_another_up():
    tilt, classifier = Rotation.from_euler("x", 110, degrees=True), Classifier(device="cpu")
    classifier.teach("cone", [tilt.apply(view) for view in views_of("cone", 10)], up=tilt.apply([0, 0, 1]))
    assert set(labels(classifier, views_of("cone", 5, seed=1))) == {"cone"}


def test_a_saved_model_gives_the_same_answers_and_can_learn_and_forget(tmp_path):
    classifier, clouds = (
        taught("cone", "hoop"),
        [*views_of("cone", 1, seed=1), *views_of("ball", 1, seed=1), *FURNITURE],
    )
    classifier.save(tmp_path / "mine.safetensors")
    again = Classifier(tmp_path / "mine.safetensors", device="cpu")
    np.testing.assert_allclose(*([each.scores for each in c(clouds)] for c in (classifier, again)), atol=1e-5)
    again.teach("ball", views_of("ball", 10))
    again.forget("Cone")
    again.reset()
    again.save(tmp_path / "mine.safetensors")
    last = Classifier(tmp_path / "mine.safetensors", "none", "cpu", classes=["ball", "hoop"])
    assert last.classes[-2:] == ["hoop", "ball"] and "cone" not in last.classes
    assert labels(last, clouds) == ["unknown", "ball", "unknown", "unknown"]


def test_a_shipped_class_can_be_given_more_views():
    classifier = Classifier(device="cpu")
    classes = list(classifier.classes)
    classifier.teach("Pillow", views_of("hoop", 10))
    assert classifier.classes == classes
    assert set(labels(classifier, views_of("hoop", 4, seed=1))) == {"pillow"}


def test_a_new_class_joins_a_list_of_classes():
    assert labels(taught("cone", classes=["table"]), [*views_of("cone", 1, seed=1), *FURNITURE]) == [
        "cone",
        "unknown",
        "table",
    ]


@pytest.mark.parametrize("model", ["indoor40", "street", STORED / "weights.safetensors"])
def test_any_model_can_be_taught(model):
    assert labels(taught("hoop", model=model), views_of("hoop", 6, seed=1)).count("hoop") >= 5


def test_saving_leaves_the_network_as_it_was_and_never_replaces_another_file(tmp_path):
    taught("cone").save(tmp_path / "mine.safetensors")
    ours, shipped = (load_model(each).tensors() for each in (tmp_path / "mine.safetensors", "indoor"))
    assert ours.keys() == shipped.keys() and all(np.array_equal(ours[name], shipped[name]) for name in ours)
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="is kept"):
        taught().save(tmp_path / "notes.txt")


@pytest.mark.parametrize(
    ("name", "clouds", "cause"),
    [
        ("unknown", FURNITURE, "can't be the name"),
        (" ", FURNITURE, "can't be the name"),
        ("a\nb", FURNITURE, "can't be the name"),
        ("cone", [], "at least one view"),
        ("cone", FURNITURE[0], "list of clouds"),
        ("cone", [FURNITURE[0], np.full((50, 3), np.nan)], "view 1 of 'cone' has fewer than 10"),
    ],
)
def test_a_bad_lesson_names_its_cause_and_changes_nothing(name, clouds, cause):
    classifier = taught()
    with pytest.raises(InputError, match=cause):
        classifier.teach(name, clouds)
    assert classifier.classes == list(classifier.model.info.classes)


def test_only_a_taught_class_can_be_forgotten_and_only_by_a_head(tiny_model):
    with pytest.raises(InputError, match="'chair' was not taught; the taught classes are: cone"):
        taught("cone").forget("chair")
    with pytest.raises(InputError, match="use stream or none"):
        Classifier(tiny_model, "bn", "cpu").teach("cone", FURNITURE)
