"""Each way of recording, by name, and what `identify` and `fit` make of it."""

import zlib
from dataclasses import dataclass
from functools import partial

import numpy as np
import xarray as xr

import pdeid
from testbed.instruments import effects as e
from testbed.instruments import scenes as s

CAMERA = e.photons(1000, dark=100)
LINEAR = (s.one_spot, s.heat, s.drift, s.cooling, s.wave)
FRAP = partial(s.recovery, fading=0.3)

# Name → the scenes, which take turns, and what is done to them.
RECORDINGS = {
    "a steady camera": ((*LINEAR, s.fisher), [CAMERA]),
    "jitter of 0.3 px": ((*LINEAR, s.fisher), [e.jitter(0.3), CAMERA]),
    "jitter of 1.5 px": ((*LINEAR, s.fisher), [e.jitter(1.5), CAMERA]),
    "flicker of 1%": ((*LINEAR, s.fisher), [e.flicker(0.01), CAMERA]),
    "flicker of 5%": ((*LINEAR, s.fisher), [e.flicker(0.05), CAMERA]),
    "an offset that walks by 5%": (LINEAR, [e.random_walk(0.05), e.noise(0.05)]),
    "an offset that swells by 5%": (LINEAR, [e.swell(0.05), e.noise(0.05)]),
    "jitter, flicker and drift": (LINEAR, [e.jitter(0.5), e.flicker(0.02), CAMERA, e.random_walk(20)]),
    "frames before a bleach": ([partial(s.recovery, before=n) for n in (1, 5, 30)], [e.photons(10, 100)]),
    "bleaching while imaging": ([FRAP], [e.photons(100, 100)]),
    "the same, with 10% immobile and ten photons": ([partial(FRAP, immobile=0.1)], [e.photons(10, 100)]),
    "gamma 1.2": (LINEAR, [e.gamma(1.2), e.noise(0.02)]),
    "gamma 2.2": (LINEAR, [e.gamma(2.2), e.noise(0.02)]),
    "gamma 1/2.2": (LINEAR, [e.gamma(1 / 2.2), e.noise(0.02)]),
    "soft saturation": (LINEAR, [e.soft_saturation(0.7), e.noise(0.02)]),
    "ten photons": ((*LINEAR, s.fisher, s.porous), [e.photons(10)]),
    "ten photons, with an offset and a gain": (LINEAR, [e.photons(10, 100, 3.7)]),
    "noise clipped at zero": ((s.one_spot, s.heat, s.drift, s.porous), [e.noise(0.2), e.clipped_at_zero]),
    "300 cosmic rays": ((*LINEAR, s.fisher), [CAMERA, e.cosmic_rays(300, 3000, length=2)]),
    "a lag that keeps 70% of each frame": ((*LINEAR, s.fisher), [CAMERA, e.lag(0.7)]),
    "a pulse in 250 periods": ([s.pulse, partial(s.pulse, dimensions=2)], [e.noise(0.5)]),
}


@dataclass(frozen=True)
class Trial:
    scene: s.Scene
    data: xr.DataArray

    @classmethod
    def of(cls, name, seed):
        scenes, effects = RECORDINGS[name]
        random = np.random.default_rng([zlib.crc32(name.encode()), seed])
        return cls.made(scenes[seed % len(scenes)], effects, random)

    @classmethod
    def made(cls, kind, effects, random):
        scene = kind(random)
        values = scene.values
        for effect in effects:
            values = effect(values, random)
        return cls(scene, scene.labelled(values))

    def has_true_terms(self, model):
        """A constant source beside a reaction only says where the camera's zero is."""
        if any(np.ndim(value) for name, value in model.parameters.items() if name != "s"):
            return False
        if "s(x,y)" in self.scene.equation and not np.ndim(model.parameters.get("s", 0)):
            return False
        names = {"r1" if name == "k" else name for name in model.parameters}
        return names - ({"s"} if "+ s" in self.scene.equation else set()) == set(self.scene.found)

    def scores(self, model, truth):
        """The relative error of each parameter that has no unit of u, and whether its interval holds."""
        kept = [name for name in truth if name in ("c", "bx", "by", "k", "r1") and name in model.parameters]
        return [
            (
                abs(model.parameters[name] / truth[name] - 1),
                model.intervals[name][0] <= truth[name] <= model.intervals[name][1],
            )
            for name in kept
        ]

    def identified(self):
        return pdeid.identify(self.data)

    def fitted(self):
        return pdeid.fit(self.data, self.scene.equation)
