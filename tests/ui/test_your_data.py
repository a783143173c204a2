"""The Your data tab's state, without a browser: uploads, their limits, and the code that it copies."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import pdeid
from pdeid.examples import EXAMPLES
from pdeid.ui.your_data import uploads
from pdeid.ui.your_data.state import YourDataState
from pdeid.ui.your_data.uploads import Upload
from pdeid.ui.your_data.words import for_the_tab

DATA = Path(__file__).parents[2] / "data"


@pytest.fixture
def state():
    state = YourDataState().wait()
    yield state
    state.close()


def upload(state, files, role="data"):
    """`files` maps names to bytes. Gives the folder that they went to."""
    coming = state.begin_upload([[name, len(content)] for name, content in files.items()])
    coming.add(b"".join(files.values()))
    state.end_upload(coming, role)
    state.settle()
    return next(iter(coming.names)).parent


def copied(state):
    names = {}
    exec(state.python(), names)
    return names["found"]


# The two that are slow to search have tests of their own.
@pytest.mark.parametrize("name", [name for name in EXAMPLES if name not in ("defect.nc", "pattern.nc")])
def test_copy_as_python_gives_each_examples_result(name, state):
    state.example = name
    state.wait()
    assert state.job.message == "" and state.preview.name == name
    assert copied(state) == state.found
    assert ("Difference" in [movie["title"] for movie in state.movies]) == bool(state.found.model)


def test_frames_dropped_in_any_order_with_their_reference(state, monkeypatch):
    files = {path.name: path.read_bytes() for path in sorted((DATA / "bleach").iterdir(), reverse=True)}
    upload(state, files)
    upload(state, {"lamp.jpg": files["lamp.jpg"]}, role="reference")
    state.param.update(EXAMPLES["bleach"].options, region="20:300,20:270")
    state.wait()
    assert state.found.coefficients["c"] == pytest.approx(6, rel=0.03)
    monkeypatch.chdir(DATA / "bleach")
    assert copied(state).coefficients == state.found.coefficients


def test_a_dark_offset_is_asked_for_subtracted_and_copied(state, tmp_path):
    t, x = np.arange(30.0)[:, None], np.arange(64.0)
    light = 1 - 2 * np.exp(-((x - 36) ** 2) / (18 + 2 * t)) / np.sqrt(9 + t)  # c = 0.5
    np.save(tmp_path / "bleach.npy", 100 + 500 * light * (1 + 0.1 * np.sin(t * t)))
    state.use(tmp_path / "bleach.npy")
    state.settle()
    state.param.update(dims="t,x", level="0:4")
    state.settle()
    assert for_the_tab(state.job.message).endswith("give “Offset”, as a number (0 if it reads nothing).")

    state.dark = 100
    assert state.wait().found.coefficients["c"] == pytest.approx(0.5, rel=0.01)
    assert state.u.max() < 550 and copied(state) == state.found
    state.dark = 0  # An answer too, unlike an empty box.
    assert state.wait().u.max() > 550 and "dark=0" in state.python()


def test_a_bad_file_changes_nothing_and_is_not_kept(state):
    state.frames = "5:30"
    found = state.wait().found
    whole = (DATA / "ripples.npy").read_bytes()
    for content, message in ((b"", "empty"), (whole[:999], "cut off"), (b"x,y\n", "not one")):
        folder = upload(state, {"a.npy": content})
        assert message in state.check_job.message and not folder.exists()
        assert (state.found, state.frames, state.example) == (found, "5:30", "dye.tif")


def test_nor_do_frames_of_which_one_is_cut_off_or_a_field_that_is_too_thin(state, tmp_path):
    found, frames = state.found, {path.name: path.read_bytes() for path in DATA.glob("bleach/frame*")}
    upload(state, frames | {"frame2.jpg": frames["frame2.jpg"][:2000]})
    assert state.check_job.message.startswith("frame2.jpg: ") and state.found is found
    np.savez(tmp_path / "a.npz", u=np.ones((9, 8, 3)), t=range(9), y=range(8), x=range(3))
    state.use(tmp_path / "a.npz")
    assert "has 3 points" in state.settle().check_job.message and state.found is found


@pytest.mark.parametrize("fault", ["cut picture", "damaged", "repeated times", "only NaN"])
def test_a_file_with_no_verdict_leaves_the_earlier_upload_and_its_settings(fault, state, tmp_path):
    folder = upload(state, {"dye.tif": (DATA / "dye.tif").read_bytes()})
    state.dt = 0.4
    found = state.wait().found
    u, axes = np.random.default_rng(0).random((50, 20, 24)), {"t": range(50), "y": range(20), "x": range(24)}
    if fault == "cut picture":
        for k, picture in enumerate(u):
            Image.fromarray((255 * picture).astype(np.uint8)).save(tmp_path / f"{k}.png")
        (tmp_path / "37.png").write_bytes((tmp_path / "37.png").read_bytes()[:200])
    else:
        changes = {
            "repeated times": {"t": np.arange(50) // 2},
            "only NaN": {"u": u * np.nan},
        }
        np.savez(tmp_path / "a.npz", **{"u": u} | axes | changes.get(fault, {}))
    files = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    if fault == "damaged":
        files["a.npz"] = files["a.npz"][:80_000] + bytes(99) + files["a.npz"][80_099:]
    upload(state, files)
    with pytest.raises(pdeid.InputError) as refusal:
        state.wait()
    assert "could not be computed" not in str(refusal.value)
    assert (state.found, state.dt, folder.exists()) == (found, 0.4, True)


def test_what_is_typed_during_an_upload_is_for_that_file_and_outlasts_an_example(state):
    content = (DATA / "ripples.npy").read_bytes()
    coming = state.begin_upload([["a.npy", len(content)]])
    state.param.update(dims="y,x,t", dt=0.5)
    coming.add(content)
    state.end_upload(coming)
    assert state.wait().found.coefficients["c"] == pytest.approx(0.49 / 0.5**2, rel=0.02)
    found, state.example = state.found, "dye.tif"
    assert (state.wait().dt, state.found.equation) == (None, 2)
    state.example = "own"
    assert (state.wait().dt, state.found) == (0.5, found)


@pytest.mark.parametrize(("by_file", "c"), [(True, 0.8), (False, 0.32)])
def test_spacings_from_before_a_file_override_its_own_only_once_confirmed(by_file, c):
    state = YourDataState(example="own", dt=0.5, dx=0.4)
    state.use(DATA / "dye.tif")
    with pytest.raises(pdeid.InputError, match=r"gives dt = 0\.2 s, but the settings give dt = 0\.5"):
        state.wait()
    state.calibrate(by_file)
    assert state.wait().found.coefficients["c"] == pytest.approx(c, rel=0.02)


def test_it_asks_for_the_variable_and_then_the_axes(state, tmp_path):
    ripples = np.load(DATA / "ripples.npy")
    np.savez(tmp_path / "a.npz", **{"h'); print(1) #": ripples, "other": 0 * ripples})
    state.use(tmp_path / "a.npz")
    assert state.settle().variables == ["h'); print(1) #", "other"] and state.found is None
    state.var = state.variables[0]
    assert list(state.wait().orders) == ["t,y,x", "y,t,x", "y,x,t"]
    state.dims = "y,x,t"
    assert state.wait().found.equation == 5 and not state.orders
    assert copied(state) == state.found


def test_uploads_go_when_replaced_and_when_the_visitor_leaves(state):
    files = {"a.tif": (DATA / "dye.tif").read_bytes()}
    first, second = upload(state, files), upload(state, files)
    reference = upload(state, files, role="reference")
    unfinished = next(iter(state.begin_upload([["b.tif", 99]]).names)).parent
    assert [folder.exists() for folder in (first, second, reference, unfinished)] == [False, True, True, True]
    state.close()
    assert not any(folder.exists() for folder in (second, reference, unfinished))


def test_a_link_holds_the_settings_and_never_the_file():
    mine = pdeid.dashboard("your_data")
    files = {"secret.npy": (DATA / "ripples.npy").read_bytes()}
    upload(mine.your_data, files)
    mine.your_data.param.update(dims="y,x,t", dt=2.0)
    theirs = pdeid.dashboard("your_data", link=mine.link).your_data.settle()
    assert "secret" not in mine.link and theirs.found is None and "Drop a file" in theirs.job.message
    upload(theirs, files)
    assert theirs.found == mine.your_data.wait().found
    theirs.close()
    mine.close()


@given(
    st.text(max_size=300) | st.sampled_from(["../../a.csv", "/etc/a", "C:\\a", "..", "", "nul.csv", "a\0b"])
)
def test_no_name_leaves_the_uploads_folder(name):
    coming = Upload([[name, 3]])
    coming.add(b"abc")
    (path,) = coming.names
    assert path.parent.name.startswith("pdeid-upload-") and list(path.parent.iterdir()) == [path]
    coming.discard()


@given(st.lists(st.binary(max_size=9), min_size=1, max_size=5), st.integers(1, 12))
def test_pieces_of_any_size_give_the_files_back(contents, size):
    coming, stream = Upload([[f"{i}.csv", len(c)] for i, c in enumerate(contents)]), b"".join(contents)
    for start in range(0, len(stream) + 1, size):
        coming.add(stream[start : start + size])
    assert coming.complete and [path.read_bytes() for path in coming.names] == contents
    coming.discard()


def test_limits_act_before_a_byte_is_sent():
    with pytest.raises(pdeid.InputError, match="past the limit of 1 GB"):
        Upload([["a.npy", uploads.UPLOAD_BYTES + 1]])
    others = [Upload([["a.npy", 990_000_000]]) for _ in range(8)]
    with pytest.raises(pdeid.InputError, match=r"All visitors.* 8 GB"):
        Upload([["a.npy", 500_000_000]])
    others.pop().discard()
    others.append(Upload([["a.npy", 5]]))
    with pytest.raises(pdeid.InputError, match="announced size"):
        others[-1].add(b"123456")
    with pytest.raises(pdeid.InputError, match="All visitors"):
        others[-1].claim(2 * 10**9)
    for other in others:
        other.discard()
