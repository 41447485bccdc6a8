"""Most tests give features straight to the head, so that each cloud passes through the backbone once."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.special import softmax

from smartpc import Classifier
from smartpc.adaptation.novelty import REMEMBERED_IDS, REPEAT_WEIGHT, Novelty
from smartpc.weights import load_model
from smartpc_pretrain.corruptions import corrupt


def unsquared():
    """`modelnet40` with the plain outlier filter. Its own cleaning undoes the turns that serve as the shift here."""
    model = load_model("modelnet40")
    model.info = replace(model.info, preprocessing=replace(model.info.preprocessing, square_up=False, stray_reach=2.5))
    return model


class Heads:
    def __init__(self, model, mode="stream"):
        self.classifier = Classifier(model, mode)
        self.stream, self.plain = self.classifier.adapter.head, Classifier(model, "none").adapter.head

    def features(self, clouds):
        batch = self.classifier.prepare(clouds)
        return self.classifier.adapter.backbone(batch.patches, batch.sizes)[0]

    def play(self, features, ids=None):
        return np.concatenate([self.stream(each[None], ids) for each in features])

    def afresh(self, features):
        self.classifier.reset()
        return self.play(features)

    def chances(self, logits):
        return softmax(logits / self.classifier.model.info.temperature, axis=1)


@pytest.fixture(scope="module")
def heads():
    return Heads(unsquared())


@pytest.fixture(scope="module")
def indoor():
    return Heads("indoor40")


@pytest.fixture(scope="module")
def objects(modelnet_test):
    return modelnet_test.subset(np.random.default_rng(0).permutation(len(modelnet_test))[:500])


@pytest.fixture(scope="module")
def turned_clouds(objects):
    return corrupt(objects.clouds, "rotation")


@pytest.fixture(scope="module")
def turned(heads, turned_clouds):
    return heads.features(turned_clouds)


@pytest.fixture(scope="module")
def clean(heads, objects):
    return heads.features(objects.clouds)


@pytest.fixture(scope="module")
def noisy_indoors(indoor, objects):
    return indoor.features(corrupt(objects.clouds[:300], "gaussian"))


def accuracy(logits, objects):
    return np.mean(logits.argmax(1) == objects.labels[: len(logits)])


def scraps(clouds):
    """Small, tumbled pieces of objects, as a segmenter cuts them from a room."""
    rng = np.random.default_rng(0)
    pieces = [cloud[np.linalg.norm(cloud - rng.choice(cloud), axis=1).argsort()[:250]] for cloud in clouds]
    return [piece @ np.linalg.qr(rng.normal(size=(3, 3)))[0] for piece in pieces]


def test_it_gains_under_a_shift_and_soon_lets_go_when_the_shift_ends(heads, objects, turned, clean):
    assert accuracy(heads.afresh(turned), objects) > accuracy(heads.plain(turned), objects) + 0.1
    shifted = heads.classifier.drift
    first = heads.play(clean[:80])
    assert heads.classifier.drift < shifted / 3
    logits = np.concatenate([first, heads.play(clean[80:])])
    assert accuracy(logits, objects) >= accuracy(heads.plain(clean), objects) - 0.02


def test_clean_objects_get_the_plain_answers(heads, clean):
    np.testing.assert_allclose(heads.afresh(clean), heads.plain(clean), atol=1e-4)


def test_what_it_learns_does_not_depend_on_its_own_answers(turned):
    weak, strong = (Heads(unsquared(), f"stream:strength={strength}") for strength in (0.1, 3))
    weak.play(turned)
    strong.play(turned)
    assert 0 < strong.classifier.drift == pytest.approx(30 * weak.classifier.drift, rel=1e-3)


def test_a_stream_that_is_mostly_clutter_gets_the_plain_answers(indoor, objects, noisy_indoors):
    mixed = np.random.default_rng(0).permutation([*indoor.features(scraps(objects.clouds)), *noisy_indoors[:200]])
    indoor.afresh(mixed[:100])  # by chance, the very first few may be mostly objects
    np.testing.assert_allclose(indoor.play(mixed[100:]), indoor.plain(mixed[100:]), atol=1e-4)


def test_a_stream_that_is_mostly_misread_gets_the_plain_answers(indoor, objects):
    upside_down = indoor.features([cloud * [1, -1, -1] for cloud in corrupt(objects.clouds, "occlusion")])
    assert accuracy(indoor.plain(upside_down), objects) < 0.5
    np.testing.assert_allclose(indoor.afresh(upside_down), indoor.plain(upside_down), atol=1e-4)


def test_it_stops_when_a_good_stream_turns_to_clutter(indoor, objects, noisy_indoors):
    indoor.afresh(noisy_indoors)
    assert indoor.classifier.drift > 0
    indoor.play(indoor.features(scraps(objects.clouds[:200])))
    assert indoor.classifier.drift == 0


def test_an_object_keeps_its_chance_of_being_no_class(indoor, objects, noisy_indoors):
    indoor.afresh(noisy_indoors)
    clutter = indoor.features(scraps(objects.clouds[:20]))
    adapted, plain = indoor.chances(indoor.stream(clutter)), indoor.chances(indoor.plain(clutter))
    assert np.abs(adapted - plain).max() > 0.01
    np.testing.assert_allclose(adapted[:, -1], plain[:, -1], atol=1e-5)


def test_a_few_classes_are_no_evidence_of_a_shift_even_if_some_are_misread(heads, modelnet_test):
    few = np.isin(modelnet_test.labels, np.bincount(modelnet_test.labels).argsort()[-4:])
    clouds = modelnet_test.subset(np.random.default_rng(0).permutation(np.flatnonzero(few))[:300]).clouds
    features = heads.features(corrupt(clouds, "shear"))
    assert len(set(heads.plain(features).argmax(1))) > 10
    np.testing.assert_allclose(heads.afresh(features), heads.plain(features), atol=1e-4)

    # The shipped cleaning misreads more of them, so that their variety just reaches the foot of its ramp.
    shipped = Heads("modelnet40")
    features = shipped.features(corrupt(clouds, "shear"))
    np.testing.assert_array_equal(shipped.afresh(features).argmax(1), shipped.plain(features).argmax(1))


def test_a_memory_too_short_for_many_classes_leaves_it_off(turned):
    forgetful = Heads(unsquared(), "stream:memory=1")
    np.testing.assert_allclose(forgetful.play(turned), forgetful.plain(turned), atol=1e-4)


def test_a_long_past_does_not_keep_a_class_from_following_a_new_shift(turned, clean):
    heads = Heads(unsquared(), "stream:memory=1e6")
    heads.play(turned)
    fresh = heads.classifier.drift
    heads.afresh(np.tile(clean, (10, 1)))
    heads.play(turned)
    assert heads.classifier.drift > 0.2 * fresh


def test_an_object_is_corrected_by_the_other_classes_alone(heads, turned):
    def answers(lesson):
        heads.afresh(turned[:200])
        heads.stream(lesson)
        return heads.stream(turned)

    # Two lessons that are alike in all but their residuals: the head's first ReLU hides where they differ.
    norm, guesses = heads.classifier.model.network.class_head[0], heads.plain(turned).argmax(1)
    own = guesses == np.bincount(guesses).argmax()
    lesson = turned[200:][own[200:]][:16]
    push = (norm(torch.from_numpy(lesson)) < 0).numpy() * np.sign(norm.weight.detach().numpy())
    change = np.abs(answers(lesson - 30 * push) - answers(lesson - 31 * push)).max(1)
    assert change[own].max() < 1e-3 < change[~own].mean()


@pytest.mark.parametrize("ids", [None, [7]])
def test_an_object_that_stays_in_view_does_not_talk_itself_up(heads, turned, turned_clouds, ids):
    rng = np.random.default_rng(0)
    for cloud in turned_clouds[-3:]:
        takes = heads.features([rng.permutation(cloud)[:900] for _ in range(40)])
        heads.afresh(turned[:200])
        first, _, last = (heads.chances(heads.play(takes, ids)).max(1).mean() for _ in range(3))
        assert last < first + 0.02


def test_an_identical_frame_counts_once(heads, turned):
    heads.classifier.reset()
    heads.stream(turned[:60])
    once = heads.classifier.drift
    for _ in range(10):
        heads.stream(turned[:60])
    assert 0 < heads.classifier.drift == once


def test_known_ids_count_for_less_until_they_are_forgotten():
    novelty, rng = Novelty(64), np.random.default_rng(0)

    def weights(ids):
        return [round(weight, 3) for _, weight in novelty(3 * rng.normal(size=(len(ids), 64)), ids)]

    assert weights([1, 2]) == [1, 1]
    assert weights([3, 2]) == [1, REPEAT_WEIGHT]
    weights(range(10, 9 + REMEMBERED_IDS))
    assert weights([2, 1]) == [REPEAT_WEIGHT, 1]


def test_the_classifier_passes_ids_on(heads, turned_clouds):
    drifts = []
    for ids in (range(60), [0] * 60):
        heads.classifier.reset()
        heads.classifier(turned_clouds[:60], ids)
        drifts.append(heads.classifier.drift)
    assert drifts[0] > drifts[1] == 0


def test_wild_input_does_no_lasting_harm(heads, objects, turned):
    rng = np.random.default_rng(0)
    wild = heads.features(list(rng.standard_cauchy((200, 40, 3)) * 10 ** rng.uniform(-9, 9, (200, 1, 3))))
    heads.afresh(turned)
    assert np.isfinite(heads.play(wild)).all()
    heads.play(np.full_like(wild[:20], np.nan))  # as half precision could overflow to
    assert accuracy(heads.play(turned), objects) > accuracy(heads.plain(turned), objects) + 0.1


def test_a_reset_restores_the_source(heads, turned):
    first = heads.afresh(turned[:101])
    heads.classifier.reset()
    assert heads.classifier.drift == 0
    np.testing.assert_array_equal(heads.play(turned[:101]), first)


def test_a_model_without_class_statistics_stays_unadapted(turned):
    model = unsquared()
    model.network.class_variance.zero_()
    heads = Heads(model)
    np.testing.assert_allclose(heads.play(turned), heads.plain(turned), atol=1e-4)


def test_a_saved_model_starts_with_what_was_learnt_and_a_reset_forgets_it(heads, turned, tmp_path):
    heads.afresh(turned)
    heads.classifier.save(tmp_path / "adapted.safetensors")
    restarted = Heads(tmp_path / "adapted.safetensors")
    assert restarted.classifier.drift == pytest.approx(heads.classifier.drift)
    assert not np.allclose(restarted.stream(turned[:1]), heads.plain(turned[:1]), atol=1e-3)
    restarted.classifier.reset()
    assert np.allclose(restarted.stream(turned[:1]), heads.plain(turned[:1]), atol=1e-5)
