import numpy as np
import pytest

import pdeid
from pdeid.inference.examination import movies_of
from testbed.instruments import effects, scenes
from testbed.instruments.trials import CAMERA, Trial


def is_near(model, name, truth, share):
    """Within this share, and within twice its interval."""
    low, high = model.intervals[name]
    return abs(model.parameters[name] - truth) < min(share * abs(truth), high - low)


def recorded(scene, *done, seed=0):
    trial = Trial.made(scene, done, np.random.default_rng(seed))
    return trial.scene, trial.data


@pytest.mark.parametrize(
    ("name", "seed", "said", "share"),
    [
        ("jitter of 0.3 px", 0, "jitter by 0.", 0.02),
        ("jitter of 1.5 px", 2, "jitter by 1.", 0.02),
        ("flicker of 5%", 4, "flickers by", 0.01),
        ("an offset that walks by 5%", 3, "drifting offset", 0.01),
        ("an offset that swells by 5%", 1, "drifting offset", 0.01),
        ("frames before a bleach", 1, "before t = 5,", 0.1),
        ("bleaching while imaging", 0, "before t = 5,", 0.05),
        ("gamma 2.2", 3, "the power 0.4", 0.03),
        ("soft saturation", 2, "not linear", 0.03),
        ("ten photons", 3, "", 0.1),
        ("noise clipped at zero", 2, "clipped at 0", 0.02),
        ("300 cosmic rays", 0, "as spikes do", 0.02),
        ("a lag that keeps 70% of each frame", 3, "as behind a lag", 0.02),
        ("a pulse in 250 periods", 0, "% of t", 0.01),
        ("a pulse in 250 periods", 1, "% of t", 0.01),
    ],
)
def test_the_law_is_found_and_the_effect_is_named(name, seed, said, share):
    trial = Trial.of(name, seed)
    found, fitted = trial.identified().model, trial.fitted()
    assert trial.has_true_terms(found)
    assert fitted.holds
    for model in (found, fitted):
        assert is_near(model, "c", trial.scene.parameters["c"], share)
        assert said in " ".join(model.assumptions)


@pytest.mark.parametrize("scene", [scenes.heat, scenes.drift, scenes.wave, scenes.fisher, scenes.porous])
@pytest.mark.parametrize("done", [(), (CAMERA,), (effects.photons(10),)])
def test_a_steady_camera_leaves_the_frames_alone(scene, done):
    (movie,) = movies_of([recorded(scene, *done)[1].to_dataset()])
    assert not movie.wanders
    assert not movie.notes


def test_a_steady_field_under_a_flickering_lamp_stays_steady():
    scene, _ = recorded(scenes.heat)
    harmonic = np.broadcast_to(1 + np.exp(scenes.X / 40) * np.sin(scenes.Y / 40), scene.values.shape)
    random = np.random.default_rng(0)
    found = pdeid.identify(scene.labelled(CAMERA(effects.flicker(0.03)(harmonic, random), random)))
    assert found.model is None or found.name == pdeid.identify(scene.labelled(harmonic)).name
    assert any("Nothing changes" in line for line in found.assumptions)


def test_repeats_each_have_their_own_jitter():
    scene, _ = recorded(scenes.drift)
    random = np.random.default_rng(1)
    repeats = [
        scene.labelled(CAMERA(effects.jitter(size)(scene.values, random), random)) for size in (0, 0.5)
    ]
    model = pdeid.fit(repeats, scene.equation)
    assert all(is_near(model, name, truth, 0.02) for name, truth in scene.parameters.items())


def test_an_offset_that_drifts_ever_faster_is_no_law_of_second_order():
    scene, u = recorded(scenes.heat, effects.noise(0.1))
    found = pdeid.identify(u + 0.1 * (u.t / 60) ** 2)
    assert found.equation == 1
    assert is_near(found.model, "c", scene.parameters["c"], 0.01)


def test_a_response_that_many_terms_follow_exactly_is_still_the_cameras():
    assert Trial.of("gamma 1/2.2", 0).identified().equation == 1


def test_a_rescaled_model_replays_the_rescaled_data():
    model = Trial.of("gamma 1/2.2", 1).identified().model
    assert float(model.replay().error) < 0.1


def test_a_scale_that_only_raises_the_noise_does_not_replace_a_law_that_holds():
    trial = Trial.of("noise clipped at zero", 1015)
    assert trial.has_true_terms(trial.identified().model)


def test_counts_of_a_drop_with_a_front_are_not_clipped():
    scene, u = recorded(scenes.porous, effects.photons(10))
    found = pdeid.identify(u)
    assert is_near(found.model, "m2", scene.parameters["m"] / 10, 0.1)
    assert "clipped" not in " ".join(found.assumptions)
