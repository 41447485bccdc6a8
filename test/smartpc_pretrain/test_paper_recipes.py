import pytest

from smartpc.network.config import PRESETS, NetworkConfig
from smartpc.network.losses import SkeletalLoss
from smartpc_pretrain.training.recipe import load_recipe


@pytest.mark.parametrize(("name", "patches"), [("modelnet40", 64), ("shapenetcore", 64), ("scanobjectnn", 128)])
def test_paper_recipes_build_the_papers_network(name, patches):
    recipe = load_recipe(f"paper_{name}")
    assert recipe.network_config() == NetworkConfig(**vars(PRESETS["paper"]) | {"patches": patches})
    assert recipe.skeleton == SkeletalLoss()
    assert round(recipe.warmup * recipe.epochs) == 10
