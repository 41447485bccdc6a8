import numpy as np
import pytest

from smartpc import Classifier
from smartpc.adaptation.lookalikes import REMEMBERED, Opinion, with_opinion
from smartpc.errors import InputError
from smartpc.frame import Frame
from smartpc.io.fields import join_objects
from smartpc.pipeline import Pipeline
from smartpc.settings import Settings
from smartpc.weights import open_model, save_model
from support.shapes import SECOND, box

FIRST, SECOND_CLASS = np.eye(4)[:2]
DOUBTFUL = np.array([0.35, 0.4, 0, 0])


class Site:
    """Views of made-up kinds of object, as the classifier's memory gets them."""

    def __init__(self, model, adaptation="stream", **options):
        self.classifier = Classifier(model, adaptation, "cpu", **options)
        tensors = self.classifier.model.tensors()
        self._center, self._deviation = tensors["class_means"].mean(0), np.sqrt(tensors["class_variance"])
        self._rng = np.random.default_rng(0)

    def see(self, number, votes, kind=0, noise=0.4):
        shape = np.random.default_rng(kind).normal(size=len(self._center))
        feature = self._center + self._deviation * self._rng.normal(shape, noise)
        return with_opinion(votes, self.classifier.lookalikes([(number, feature, votes)])[0])

    def see_many(self, count, votes, **options):
        for number in range(100, 100 + count):
            self.see(number, votes, **options)
        return self


def test_a_doubtful_view_takes_the_name_of_its_lookalikes_and_of_nothing_else(tiny_model):
    site = Site(tiny_model).see_many(10, 0.9 * FIRST)
    assert site.see(0, DOUBTFUL)[0] > 0.55
    np.testing.assert_allclose(site.see(1, DOUBTFUL, kind=1), DOUBTFUL)


def test_a_sure_view_of_a_rare_class_keeps_its_name(tiny_model):
    assert Site(tiny_model).see_many(600, FIRST).see(0, 0.9 * SECOND_CLASS)[1] > 0.7


def test_a_guess_among_clutter_is_doubted(tiny_model):
    assert Site(tiny_model).see_many(10, 0 * FIRST).see(0, 0.5 * FIRST)[0] < 0.3


def test_one_object_has_one_say_and_none_about_itself(tiny_model):
    site = Site(tiny_model)
    for _ in range(100):
        np.testing.assert_allclose(site.see(7, 0.6 * FIRST), 0.6 * FIRST)
    assert 0.35 < site.see(0, DOUBTFUL)[0] < 0.4


def test_an_object_that_is_met_again_and_again_gains_no_more_say(tiny_model):
    site = Site(tiny_model).see_many(50, FIRST, noise=0.1)
    assert site.see(0, DOUBTFUL)[0] < 0.5


def test_a_run_of_guesses_does_not_grow_surer(tiny_model):
    site = Site(tiny_model).see_many(50, DOUBTFUL)
    early = site.see(0, DOUBTFUL)
    np.testing.assert_allclose(site.see_many(3 * REMEMBERED, DOUBTFUL).see(1, DOUBTFUL), early, atol=0.005)


def test_old_views_make_way(tiny_model):
    site = Site(tiny_model).see_many(10, FIRST).see_many(2 * REMEMBERED, SECOND_CLASS, kind=1, noise=1)
    assert site.see(0, DOUBTFUL)[0] < 0.36


def test_blends_stay_chances_and_excluded_classes_stay_excluded():
    rng, signs = np.random.default_rng(0), np.array([1, -1, 1, -1])
    for _ in range(200):
        own, theirs = rng.dirichlet(np.full(5, 0.3), 2)[:, :4] * signs
        blend = with_opinion(own, Opinion(theirs, rng.uniform(0, 10)))
        assert (blend * signs >= 0).all() and np.abs(blend).sum() <= 1 + 1e-9


@pytest.mark.parametrize("adaptation", ["none", "stream:lookalikes=0"])
def test_it_can_be_off(tiny_model, adaptation):
    np.testing.assert_array_equal(Site(tiny_model, adaptation).see_many(10, FIRST).see(0, DOUBTFUL), DOUBTFUL)


def test_it_is_saved_and_reset(tiny_model, tmp_path):
    site, saved = Site(tiny_model).see_many(REMEMBERED + 30, FIRST), tmp_path / "site.safetensors"
    site.classifier.save(saved)
    Classifier(saved, "none").save(saved)
    restarted = Site(saved)
    number = 100 + REMEMBERED  # an id means another object after a restart
    np.testing.assert_allclose(restarted.see(number, DOUBTFUL, noise=0), site.see(0, DOUBTFUL, noise=0), atol=1e-6)
    restarted.classifier.reset()
    np.testing.assert_array_equal(restarted.see(0, DOUBTFUL), DOUBTFUL)

    damaged = open_model(saved)
    del damaged.extras["adapted.lookalike_chances"]
    save_model(damaged, saved)
    with pytest.raises(InputError, match="adapted state is damaged"):
        Classifier(saved)


def test_the_pipeline_asks_them_and_a_lesson_starts_them_afresh(tiny_model):
    def last_scores(adaptation):
        pipeline = Pipeline(Settings(model=str(tiny_model), adaptation=adaptation, threshold=0))
        for number in range(6):
            cloud = join_objects([box((3, 5 * number, 0)) * (1, 1, 1 + number / 20)])
            (detection,) = pipeline(Frame(cloud, (number + 1) * SECOND, "lidar")).detections
        pipeline.teach("crate", detection.id)
        (taught,) = pipeline(Frame(cloud, 7 * SECOND, "lidar")).detections
        np.testing.assert_allclose(taught.scores, taught.prediction.scores)
        return np.abs(detection.scores - detection.prediction.scores).max()

    assert last_scores("stream") > 1e-3 > last_scores("none")
