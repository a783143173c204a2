"""What cameras and microscopes write."""

import numpy as np
import pytest
import tifffile
from matplotlib import colormaps
from PIL import Image
from scipy.ndimage import gaussian_filter

import pdeid
from pdeid import InputError, load
from testbed.saving import field, folder, image, srgb, video

LIGHT = field(nt=8, ny=64, nx=80, dt=0.7, dx=0.25).values / 65535


def test_imagej_and_ome_calibration_have_units(saved):
    for name in ("imagej.tif", "u.ome.tif"):
        u = load(saved(name)[0])
        assert (u.x.units, u.t.units, u.y.positive) == ("µm", "s", "down")


def test_dpi_and_playback_rate_are_no_calibration(u, saved, tmp_path):
    stated = {"axes": "TYX", "unit": "inch", "fps": 30}
    tifffile.imwrite(tmp_path / "a.tif", u.values, imagej=True, resolution=(72, 72), metadata=stated)
    for path in (tmp_path / "a.tif", saved("plain.tif")[0], saved("u.mp4")[0], saved("u.gif")[0]):
        loaded = load(path)
        assert (loaded.x[1], loaded.t[1], loaded.x.units, loaded.t.units) == (1, 1, "px", "frame")
        assert "No dt given" in loaded.assumptions


def test_ome_plane_times_beat_the_increment(u, tmp_path):
    planes = {"DeltaT": [0, 110, 190, 420, 500], "DeltaTUnit": ["ms"] * 5}
    stated = {"axes": "TYX", "TimeIncrement": 0.1, "Plane": planes}
    tifffile.imwrite(tmp_path / "a.ome.tif", u.values[:5], metadata=stated)
    t = load(tmp_path / "a.ome.tif").t
    assert (t.values.tolist(), t.units) == (planes["DeltaT"], "ms")


@pytest.mark.parametrize("compression", [None, "zlib"])
def test_channels_are_chosen(compression, u, tmp_path):
    stack = np.stack([0 * u, u], axis=1)
    tifffile.imwrite(
        tmp_path / "a.tif", stack, imagej=True, metadata={"axes": "TCYX"}, compression=compression
    )
    with pytest.raises(InputError, match="channel 1, channel 2"):
        load(tmp_path / "a.tif")
    assert np.array_equal(load(tmp_path / "a.tif", var="channel 2"), u)


def test_each_ome_series_has_its_own_calibration(u, tmp_path):
    with tifffile.TiffWriter(tmp_path / "a.ome.tif") as tiff:
        for size in (1.0, 3.0):
            tiff.write(np.stack([0 * u, u], axis=1), metadata={"axes": "TCYX", "PhysicalSizeX": size})
    with pytest.raises(InputError, match="series 2, channel 1"):
        load(tmp_path / "a.ome.tif", var="series 2")
    loaded = load(tmp_path / "a.ome.tif", var="series 2, channel 2")
    assert np.array_equal(loaded, u) and loaded.x[1] == 3


def test_slices_are_frames_unless_they_have_a_depth(u, tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", u.values, imagej=True, metadata={"axes": "ZYX"})
    assert "pages are taken as frames" in load(tmp_path / "a.tif").assumptions
    tifffile.imwrite(tmp_path / "b.tif", u.values, imagej=True, metadata={"axes": "ZYX", "spacing": 2})
    with pytest.raises(InputError, match="slices in depth"):
        load(tmp_path / "b.tif", dt=1)
    assert load(tmp_path / "b.tif").dims == ("z", "y", "x")
    assert np.array_equal(load(tmp_path / "b.tif", dims="t,y,x"), u)


def test_tiffs_from_other_writers(u, tmp_path):
    for frame in u.values:
        tifffile.imwrite(tmp_path / "appended.tif", frame, append=True)
    first, *rest = map(Image.fromarray, u.values)
    first.save(tmp_path / "pillow.tif", save_all=True, append_images=rest, compression="tiff_lzw")
    tifffile.imwrite(tmp_path / "huge.tif", u.values, imagej=True, truncate=True, metadata={"axes": "TYX"})
    tifffile.imwrite(tmp_path / "tiled.tif", u.values, tile=(16, 16), bigtiff=True)
    for path in tmp_path.iterdir():
        assert np.array_equal(load(path), u), path.name


def test_imagejs_colour_table_is_only_for_show(tmp_path):
    counts, table = srgb(LIGHT), (colormaps["jet"](np.arange(256))[:, :3].T * 65535).astype(np.uint16)
    tifffile.imwrite(tmp_path / "a.tif", counts, imagej=True, colormap=table, metadata={"axes": "TYX"})
    assert np.array_equal(load(tmp_path / "a.tif"), counts)


@pytest.mark.parametrize("planar", [False, True])
def test_colour_becomes_brightness(planar, tmp_path):
    rgb = (LIGHT[..., None] * [10000, 60000, 5000]).astype(np.uint16)
    tifffile.imwrite(
        tmp_path / "a.tif",
        np.moveaxis(rgb, -1, 1) if planar else rgb,
        photometric="rgb",
        planarconfig=1 + planar,
    )
    assert np.allclose(load(tmp_path / "a.tif"), rgb @ [0.2126, 0.7152, 0.0722], rtol=1e-6)
    assert np.array_equal(load(tmp_path / "a.tif", var="blue"), rgb[..., 2])


def test_sixteen_bit_colour_png_keeps_its_depth(tmp_path):
    import imagecodecs

    rgb = (LIGHT[0, ..., None] * [100, 900, 50]).astype(np.uint16)
    (tmp_path / "a.png").write_bytes(imagecodecs.png_encode(np.ascontiguousarray(rgb)))
    assert np.array_equal(load(tmp_path / "a.png", var="green"), rgb[..., 1])


@pytest.mark.parametrize(
    "name", ["viridis", "jet", "inferno", "plasma", "turbo", "hot", "coolwarm", "RdBu", "bwr"]
)
@pytest.mark.parametrize("file", ["a.mp4", "a.gif"])
def test_false_colour_is_refused(name, file, tmp_path):
    values = field(nt=4, ny=192, nx=240, dt=1.5, dx=1 / 12).values
    frames = colormaps[name](values / values.max(), bytes=True)[..., :3]
    frames = np.pad(frames, [(0, 0), (12, 12), (12, 12), (0, 0)], constant_values=255)  # A figure's margin.
    frames[:, 4:6, 10:70] = 0
    if file == "a.mp4":
        video(tmp_path / file, frames)
    else:
        first, *rest = map(Image.fromarray, frames)
        first.save(tmp_path / file, save_all=True, append_images=rest)
    with pytest.raises(InputError, match="false colour"):
        load(tmp_path / file)


REAL_COLOURS = {
    "fluorescein": lambda c: c * [0.15, 1, 0.1],
    "rhodamine": lambda c: c * [1, 0.35, 0.05] + [0, 0, 0.02],
    "blue dye in warm light": lambda c: np.exp(-c * [4, 1.5, 0.2]) * [0.9, 0.8, 0.5],
    "red dye": lambda c: np.exp(-c * [0.3, 5, 3]) * 0.8,
    "permanganate": lambda c: np.exp(-c * [1, 6, 1.5]) * 0.8,
}


@pytest.mark.parametrize("dye", REAL_COLOURS)
def test_real_colour_is_not_refused(dye, tmp_path):
    light = REAL_COLOURS[dye](LIGHT[..., None])
    video(tmp_path / "a.mp4", srgb(light), crf="15")
    assert np.allclose(load(tmp_path / "a.mp4"), light @ [0.2126, 0.7152, 0.0722], atol=0.05)


def test_gamma_overrides_srgb(tmp_path):
    counts = srgb(LIGHT)
    video(tmp_path / "a.avi", counts, "ffv1", "gray")
    assert np.array_equal(load(tmp_path / "a.avi", gamma=1), counts)
    assert np.allclose(load(tmp_path / "a.avi", gamma=2.2), (counts / 255) ** 2.2, atol=1e-6)
    assert np.allclose(load(tmp_path / "a.avi"), LIGHT, atol=0.005)


@pytest.mark.parametrize(
    ("name", "codec", "pixels"), [("a.mp4", "libx264", "yuv420p"), ("a.avi", "ffv1", "gray")]
)
def test_dropped_video_frames_are_gaps(name, codec, pixels, tmp_path):
    stamps = [0, 1, 2, 3, 6, 7, 8, 9]
    video(tmp_path / name, srgb(LIGHT), codec, pixels, stamps=stamps)
    assert load(tmp_path / name, dt=2).t.values.tolist() == [2 * stamp for stamp in stamps]


def test_a_phones_pictures_are_upright(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6  # Show it turned a quarter clockwise.
    Image.fromarray(srgb(LIGHT[0])).save(tmp_path / "a.jpg", exif=exif, quality=98)
    assert np.allclose(load(tmp_path / "a.jpg"), np.rot90(LIGHT[0], -1), atol=0.02)
    video(tmp_path / "a.mp4", srgb(LIGHT), rotation=-90, crf="10")
    assert np.allclose(load(tmp_path / "a.mp4"), np.rot90(LIGHT, -1, (1, 2)), atol=0.05)


def test_a_folder_keeps_to_its_frames(u, tmp_path):
    frames = tmp_path / "run"
    folder(frames, u.values, "frame{}.png", image)
    image(frames / "background.png", u.values[0])
    for stray in ("notes.txt", "._frame1.png", "Thumbs.db"):
        (frames / stray).write_text("a note")
    loaded = load(frames)
    assert np.array_equal(loaded, u)
    assert "left out: background.png, notes.txt" in loaded.assumptions
    image(frames / "frame25.png", u.values[0, :9])
    with pytest.raises(InputError, match=r"frame25\.png: It is 9 × 40 .* frame1\.png is 32 × 40"):
        load(frames)


def test_a_counter_that_skips_marks_dropped_frames(u, tmp_path):
    kept = [0, 1, 2, 3, 5, 6, 7, 9, 10, 11]
    for number in kept:
        image(tmp_path / f"cam0.{number}.png", u.values[number])
    loaded = load(tmp_path, dt=0.25)
    assert np.array_equal(loaded, u[kept]) and np.array_equal(loaded.t, u.t[kept])


def test_a_list_of_frames_keeps_its_order(u, tmp_path):
    paths = [tmp_path / f"{name}.png" for name in ("before", "during1", "during2", "after")]
    for path, frame in zip(paths, u.values, strict=False):
        image(path, frame)
    assert np.array_equal(load(paths), u[:4])


def test_photobleaching_recovery_needs_reference_and_level(tmp_path):
    times, gains, diffusivity = [0, 86, 140, 260, 410, 640], [1, 0.93, 1.04, 0.88, 0.95, 0.82], 6.0
    y, x = np.mgrid[:480, :512]
    rng = np.random.default_rng(0)
    blotches = gaussian_filter(rng.normal(size=x.shape), 12)
    lamp = 0.8 * np.exp(-((x - 220) ** 2 + (y - 260) ** 2) / 330**2) * (1 + 0.05 * blotches / blotches.std())

    def shot(light):
        return srgb((light * (1 + 0.01 * rng.normal(size=x.shape)))[..., None] * [0.1, 1, 0.1])

    for number, (t, gain) in enumerate(zip(times, gains, strict=True)):
        width = 1200 + 4 * diffusivity * t
        bleached = 1 - 0.8 * 1200 / width * np.exp(-((x - 280) ** 2 + (y - 250) ** 2) / width)
        image(tmp_path / f"DSC_{number + 1}.jpg", shot(gain * lamp * bleached))
    image(tmp_path / "DSC_0.jpg", shot(lamp))
    options = {"times": times, "dx": 0.5, "region": "100:460,70:430", "time_unit": "s", "length_unit": "µm"}
    found = pdeid.identify(load(tmp_path, reference=tmp_path / "DSC_0.jpg", level="0:60,0:60", **options))
    assert found.equation == 1
    assert found.coefficients["c"] == pytest.approx(diffusivity * 0.5**2, rel=0.1)


@pytest.mark.parametrize("gamma", [1, "sRGB"])
def test_saturated_pixels_are_not_scaled_into_data(gamma, tmp_path):
    counts = srgb(1.5 * LIGHT)
    folder(tmp_path / "f", counts, "{}.png", image)
    assert np.array_equal(load(tmp_path / "f", level="70:80,0:9", gamma=gamma).isnull(), counts == 255)


def test_reference_and_level_undo_the_lamp(tmp_path, monkeypatch):
    lamp, gain = np.linspace(0.01, 1, 80) * np.ones((64, 1)), np.linspace(1.2, 0.8, 8)[:, None, None]
    truth = np.where(np.arange(64)[:, None] < 4, 1, LIGHT)
    np.save(tmp_path / "a.npy", (truth * lamp * gain).transpose(2, 1, 0))
    np.save(tmp_path / "lamp.npy", 7 * lamp.T)
    for eager in (10**9, 100):
        monkeypatch.setattr(pdeid.readers.limits, "EAGER_BYTES", eager)
        u = load(
            tmp_path / "a.npy", dims="x,y,t", reference=tmp_path / "lamp.npy", level=":,0:4", region=":,9:"
        )
        assert u[..., :3].isnull().all()
        assert np.allclose(u[..., 4:], truth[:, 9:, 4:], rtol=1e-5)
