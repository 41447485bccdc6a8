"""The two baselines that compare an object with stored examples."""

import numpy as np
import pytest
import torch
from torch.nn.functional import normalize

from smartpc import Classifier
from smartpc.adaptation.published.point_nn import describe_shapes
from smartpc.errors import InputError
from smartpc.weights import load_model
from smartpc_pretrain.datasets.dataset import Dataset
from smartpc_pretrain.training.prototypes import store_prototypes
from support.shapes import box

SIDES = (1, 1, 1), (1, 0.5, 0.05), (0.1, 0.1, 1), (1, 0.1, 0.1)


def blocks(count, seed):
    return [box(size=SIDES[i % 4], points=256, seed=seed + i) for i in range(count)]


@torch.no_grad()
@pytest.mark.parametrize("supports", [1, 100])
def test_t3a_follows_its_rule(tiny_model, supports):
    classifier = Classifier(tiny_model, f"t3a:supports={supports}", "cpu", "float32")
    network, batch = classifier.model.network, classifier.prepare(blocks(12, 0))
    inputs = network.class_head[:-1](
        network.describe(torch.from_numpy(batch.patches), torch.from_numpy(batch.sizes))[0]
    )
    examples = torch.cat([network.class_head[-1].weight, inputs])
    answers = torch.distributions.Categorical(logits=network.class_head[-1](examples))
    surest = answers.entropy().argsort()
    kept = [surest[answers.logits.argmax(1)[surest] == label][:supports] for label in range(4)]
    templates = normalize(torch.stack([normalize(examples[rows]).sum(0) for rows in kept]))
    classifier.adapter.predict(batch[:5], None)
    np.testing.assert_allclose(classifier.adapter.predict(batch[5:], None)[0], inputs[5:] @ templates.T, atol=1e-4)


def test_bftt3d_names_shapes_that_an_untrained_network_cannot(tiny_model):
    model = load_model(tiny_model)
    store_prototypes(model, Dataset(blocks(96, 0), np.arange(96) % 4, model.info.classes), 24)
    assert np.bincount(model.extras["prototype_labels"]).tolist() == [6] * 4

    def right(mode):
        predictions = Classifier(model, mode, "cpu")(blocks(16, 500))
        return sum(each.probabilities.argmax() == i % 4 for i, each in enumerate(predictions))

    assert right("none") <= 8 and right("bftt3d:batch_size=16,sharpness=20") == 16
    assert right("bftt3d") == right("none")  # its first batch isn't full


def test_bftt3d_is_refused_without_prototypes(tiny_model):
    with pytest.raises(InputError, match="needs prototypes"):
        Classifier(tiny_model, "bftt3d")


def test_a_shapes_description_does_not_depend_on_its_frame_and_needs_few_points(tiny_model):
    preprocess, clouds = load_model(tiny_model).preprocessor(), [*blocks(2, 0), box(points=10)]
    together = describe_shapes(preprocess(clouds))
    np.testing.assert_allclose(np.linalg.norm(together, axis=1), 1, atol=1e-5)
    np.testing.assert_array_equal(together[1:2], describe_shapes(preprocess(clouds[1:2])))
