import numpy as np
import pytest

from tests.recipes import model_input, small_config
from textdet.choices import STRENGTHS
from textdet.degradations import DEGRADATIONS
from textdet.synth.scenes import generate_scene
from textdet.synth.settings import SceneSettings

SCENE = generate_scene(SceneSettings(193, 131), np.random.default_rng(0))[0]


@pytest.mark.parametrize("kind", DEGRADATIONS)
def test_damage_grows_with_its_strength_and_moves_nothing(kind):
    damage = DEGRADATIONS[kind]
    damaged = [damage(SCENE, strength, np.random.default_rng(0)) for strength in STRENGTHS]
    errors = [np.abs(each - SCENE.astype(float)).mean() for each in damaged]
    assert 0 < errors[0] < errors[1] < errors[2]
    assert all(each.dtype == np.uint8 and each.shape == SCENE.shape for each in damaged)

    square = np.zeros((96, 96, 3), np.uint8)
    square[24:40, 48:72] = 255
    bright = damage(square, 3, np.random.default_rng(0))[..., 0]
    centre = np.argwhere(bright > bright.min() / 2 + bright.max() / 2).mean(axis=0)
    np.testing.assert_allclose(centre, (31.5, 59.5), atol=0.5)


def test_training_damages_only_the_second_view():
    plain, damaged = (
        model_input(small_config("east_contrast", {"INPUT.VIEWS.DEGRADE_PROBABILITY": p}), [])
        for p in (0.0, 1.0)
    )
    assert plain["views"][0].equal(damaged["views"][0])
    assert not plain["views"][1].equal(damaged["views"][1])
