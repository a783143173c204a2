"""Each example's physics, in closed form where there is one, and its instrument."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import xarray as xr

BLEACH_TIMES = (0, 40, 86, 140, 230, 380)


def _grid(**axes: np.ndarray) -> list[np.ndarray]:
    return list(np.meshgrid(*axes.values(), indexing="ij"))


def _drop(x: np.ndarray, y: np.ndarray, spread: np.ndarray | float) -> np.ndarray:
    """The heat kernel, where `spread` is 4ct."""
    return np.exp(-(x**2 + y**2) / spread) / spread


def _noisy(u: np.ndarray, share: float) -> np.ndarray:
    return u + share * u.std() * np.random.default_rng(0).normal(size=u.shape)


def _stepped(
    rate: Callable[[np.ndarray], np.ndarray], u: np.ndarray, t: np.ndarray, steps: int
) -> np.ndarray:
    """The frames of u_t = rate(u) at even times, with so many midpoint steps from each to the next."""
    frames, dt = [u], (t[1] - t[0]) / steps
    for _ in t[1:]:
        for _ in range(steps):
            u = u + dt * rate(u + dt / 2 * rate(u))
        frames.append(u)
    return np.array(frames)


def _coordinates(axes: dict[str, np.ndarray], time: str, length: str) -> dict[str, tuple]:
    return {name: (name, along, {"units": time if name == "t" else length}) for name, along in axes.items()}


def dye(path: Path) -> None:
    import tifffile

    c, bx, by, dx, dt = 0.8, 1.2, -0.6, 0.4, 0.2
    t, y, x = _grid(t=np.arange(40) * dt, y=np.arange(56) * dx, x=np.arange(72) * dx)
    x, y = x - bx * t, y - by * t
    u = _drop(x - 6, y - 15, 4 * c * (t + 2)) + 0.6 * _drop(x - 12, y - 10, 4 * c * (t + 1.5))
    counts = _noisy(15 + 220 * u / u.max(), 0.1).round().clip(0, 255).astype(np.uint8)
    calibration = {"axes": "TYX", "unit": "mm", "finterval": dt}
    tifffile.imwrite(path, counts, imagej=True, resolution=(1 / dx, 1 / dx), metadata=calibration)


def drum(path: Path) -> None:
    d, c, width, height = 40, 900, 0.6, 0.5
    axes = {"time": np.linspace(0, 0.04, 64), "y": np.linspace(0, height, 31), "x": np.linspace(0, width, 37)}
    t, y, x = _grid(**axes)
    u = np.zeros_like(t)
    for m, n in np.ndindex(7, 6):
        kx, ky = (m + 1) * np.pi / width, (n + 1) * np.pi / height
        struck = np.sin(0.2 * kx) * np.sin(0.3 * ky) * np.exp(-(kx**2 + ky**2) * 0.07**2 / 2)
        omega = np.sqrt(c * (kx**2 + ky**2) - d**2 / 4)
        u += struck * np.sin(kx * x) * np.sin(ky * y) * np.exp(-d * t / 2) * np.cos(omega * t)
    coords = {
        name: (name, values, {"units": "s" if name == "time" else "m"}) for name, values in axes.items()
    }
    deflection = xr.DataArray(_noisy(u, 0.05), coords, name="deflection", attrs={"units": "mm"})
    packing = {"dtype": "int16", "scale_factor": 1e-3, "_FillValue": -32768}
    deflection.to_netcdf(path, engine="scipy", encoding={"deflection": packing})


def bleach(path: Path) -> None:
    """A bleached spot fills in again, under an uneven lamp that flickers."""
    from PIL import Image

    c, rng = 6, np.random.default_rng(0)
    y, x = _grid(y=np.arange(280) * 2.0, x=np.arange(320) * 2.0)
    lamp = (
        0.85
        * np.exp(-((x - 280) ** 2 + (y - 300) ** 2) / 450**2)
        * (1 + 0.04 * np.sin(x / 23) * np.cos(y / 31))
    )
    shots = {"lamp": lamp}
    for number, (t, gain) in enumerate(zip(BLEACH_TIMES, (1, 0.93, 1.03, 0.88, 0.95, 0.84), strict=True)):
        shots[f"frame{number + 1}"] = gain * lamp * (1 - 2400 * _drop(x - 350, y - 290, 3000 + 4 * c * t))
    path.mkdir(exist_ok=True)
    for name, light in shots.items():
        srgb = 1.055 * (light * (1 + 0.005 * rng.normal(size=light.shape))) ** (1 / 2.4) - 0.055
        Image.fromarray(np.rint(255 * srgb).astype(np.uint8)).save(path / f"{name}.jpg", quality=95)


def plate(path: Path) -> None:
    """Steady heat flow past an insulated hole, sampled at scattered points."""
    rng = np.random.default_rng(0)
    x, y = (
        a.ravel() + rng.uniform(-0.5, 0.5, a.size)
        for a in _grid(x=np.arange(-50, 51, 2), y=np.arange(-36, 37, 2))
    )
    x, y = (a[np.hypot(x, y) > 14].round(3) for a in (x, y))
    temperature = (
        50 + 0.4 * x * (1 + 14**2 / (x**2 + y**2)) + 0.004 * x * y * (1 + 14**4 / (x**2 + y**2) ** 2)
    )
    rows = np.column_stack([x, y, temperature])
    np.savetxt(path, rows, "%.6g", ",", header="x (mm),y (mm),T (°C)", comments="", encoding="utf-8")


def ripples(path: Path) -> None:
    """Two stones in a pond, as a bare (y, x, t) array."""
    from scipy.special import j0

    y, x, t = _grid(y=np.arange(40), x=np.arange(52), t=np.arange(36))
    k = np.linspace(0.02, 0.9, 45)[:, None, None, None]
    rings = j0(k * np.hypot(x - 16, y - 14)[..., :1]) - 0.7 * j0(k * np.hypot(x - 37, y - 26)[..., :1])
    u = (k * np.exp(-((3.5 * k) ** 2) / 2) * rings * np.cos(0.7 * k * t[:1, :1])).sum(axis=0)
    np.save(path, np.rint(1000 * _noisy(u, 0.05)).astype(np.int16))


def colony(path: Path) -> None:
    """Fisher's equation, u_t = 0.5∇²u + u(1 − u), which is none of the eight."""
    from scipy.io import savemat
    from scipy.ndimage import laplace

    axes = {"t": np.arange(30) * 0.2, "y": np.arange(40) * 0.6, "x": np.arange(48) * 0.6}
    y, x = _grid(y=axes["y"], x=axes["x"])
    u, frames = 1.5 * _drop(x - 10, y - 10, 5) + 0.8 * _drop(x - 20, y - 15, 4), []
    for _ in axes["t"]:
        frames.append(u)
        for _ in range(20):
            u = u + 0.01 * (0.5 * laplace(u) / 0.6**2 + u * (1 - u))
    savemat(path, {"density": _noisy(np.array(frames), 0.02).astype(np.float32)} | axes, do_compression=True)


def one_mode(path: Path) -> None:
    axes = {"t": np.linspace(0, 0.1, 20), "y": np.linspace(0, 1, 24), "x": np.linspace(0, 1, 28)}
    t, y, x = _grid(**axes)
    u = np.sin(np.pi * x) * np.sin(np.pi * y) * np.exp(-2 * np.pi**2 * t)
    np.savez_compressed(path, u=u.astype(np.float32), t=axes["t"], y=axes["y"], x=axes["x"])


def cooling(path: Path) -> None:
    """A thermal camera watches two hot spots spread in a steel sheet, which loses heat to the room."""
    c, loss, room = 4, 0.02, 21
    axes = {"t": np.arange(80) * 0.5, "y": np.arange(60) * 1.5, "x": np.arange(80) * 1.5}
    t, y, x = _grid(**axes)
    spots = 9000 * _drop(x - 42, y - 38, 4 * c * (t + 9)) + 3500 * _drop(x - 82, y - 55, 4 * c * (t + 5))
    temperature = _noisy(room + (6 + spots) * np.exp(-loss * t), 0.03).astype(np.float32)
    sheet = xr.DataArray(temperature, _coordinates(axes, "s", "mm"), name="T", attrs={"units": "°C"})
    sheet.to_netcdf(path, engine="scipy")


def defect(path: Path) -> None:
    """Heat from a grid of spots spreads through a panel, in which one patch conducts half as well."""
    axes = {"t": np.arange(80) * 0.25, "y": np.arange(56) * 1.0, "x": np.arange(64) * 1.0}
    y, x = _grid(y=axes["y"], x=axes["x"])
    c = 1 - 0.5 * np.exp(-((x - 39) ** 2 + (y - 32) ** 2) / 8**2)
    ky, kx = (2j * np.pi * k for k in _grid(y=np.fft.fftfreq(56), x=np.fft.rfftfreq(64)))

    def slope(of: np.ndarray, k: np.ndarray) -> np.ndarray:
        return np.fft.irfft2(k * np.fft.rfft2(of))

    ripples = np.fft.rfft2(np.random.default_rng(1).normal(size=x.shape))
    start = np.fft.irfft2(ripples * np.exp(4 * (kx**2 + ky**2)))
    heat = _stepped(lambda u: slope(c * slope(u, kx), kx) + slope(c * slope(u, ky), ky), start, axes["t"], 4)
    temperature = _noisy(30 + 3 * heat / start.std(), 0.05).astype(np.float32)
    panel = xr.DataArray(temperature, _coordinates(axes, "s", "mm"), name="T", attrs={"units": "°C"})
    panel.to_netcdf(path, engine="scipy")


def kymograph(path: Path) -> None:
    """Three pulses of a tagged protein drift along an axon, spread and decay. A row is a moment."""
    import tifffile

    c, speed, decay = 0.6, 0.4, 0.01
    t, x = _grid(t=np.arange(160) * 0.5, x=np.arange(240) * 0.4)
    u = sum(
        amount * np.exp(-((x - place - speed * t) ** 2) / (4 * c * (t + age))) / np.sqrt(t + age)
        for amount, place, age in ((1, 12, 2), (1.5, 30, 6), (0.7, 50, 1.5))
    )
    photons = np.random.default_rng(0).poisson(600 * u * np.exp(-decay * t))
    tifffile.imwrite(path, photons.astype(np.uint16))


def pattern(path: Path) -> None:
    """Turing's spots grow in a Brusselator: an activator u, and a substrate v that spreads faster."""
    axes = {"t": np.arange(70) * 0.15, "y": np.arange(64) * 0.5, "x": np.arange(64) * 0.5}
    ky, kx = _grid(y=np.fft.fftfreq(64, 0.5), x=np.fft.rfftfreq(64, 0.5))
    squared = (2 * np.pi) ** 2 * (kx**2 + ky**2)

    def filtered(of: np.ndarray, by: np.ndarray) -> np.ndarray:
        return np.fft.irfft2(by * np.fft.rfft2(of))

    def rate(both: np.ndarray) -> np.ndarray:
        (u, v), (lap_u, lap_v) = both, filtered(both, -squared)
        return np.array([0.5 * lap_u + 2 - 4.5 * u + u**2 * v, 4 * lap_v + 3.5 * u - u**2 * v])

    ripples = filtered(np.random.default_rng(1).normal(size=(2, 64, 64)), np.exp(-0.8 * squared))
    start = np.array([2, 1.75])[:, None, None] + 0.3 * ripples / ripples.std()
    movie = _noisy(_stepped(rate, start, axes["t"], 30), 0.02).astype(np.float32)
    species = {name: (tuple(axes), movie[:, k]) for k, name in enumerate("uv")}
    xr.Dataset(species, _coordinates(axes, "min", "mm")).to_netcdf(path, engine="scipy")
