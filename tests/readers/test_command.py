"""`pdeid identify`, its reports, and the example files."""

import html
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import xarray as xr

import pdeid
from pdeid import examples
from pdeid.cli import main
from pdeid.outputs import write_whole
from pdeid.readers import labelled
from testbed.saving import BX, BY, C

DATA = Path(__file__).parents[2] / "data"


@pytest.fixture
def command(capsys):
    def command(*arguments):
        status = main(["identify", *map(str, arguments)])
        return status, *capsys.readouterr()

    return command


def test_options_reach_load_and_json_has_the_verdict(command, saved):
    path, _ = saved("u.npy")
    options = ["--dims", "t,y,x", "--dt", "0.25", "--dx", "0.5", "--time-unit", "s", "--length-unit", "mm"]
    status, out, err = command(path, *options, "--frames", "2:", "--region", "1:39,0:30", "--json")
    found = json.loads(out, parse_constant=pytest.fail)
    assert (status, err, found["path"], found["status"], found["equation"]) == (
        0,
        "",
        str(path),
        "identified",
        2,
    )
    assert (found["coefficients"]["c"], found["units"]["c"]) == (pytest.approx(C, rel=1e-3), "mm²/s")


def test_it_goes_on_past_a_bad_path(command, saved, tmp_path):
    (tmp_path / "empty.nc").touch()
    status, out, err = command(saved("u.nc")[0], tmp_path / "empty.nc", DATA / "one_mode.npz", "--json")
    assert status == 2
    assert [json.loads(line)["status"] for line in out.splitlines()] == ["identified", "undetermined"]
    assert err == f"pdeid: {tmp_path / 'empty.nc'}: The file is empty.\n"


def test_a_small_file_loads_no_other_formats_library(saved):
    heavy = {"panel", "bokeh", "av", "h5py", "zarr", "tifffile", "PIL", "openpyxl", "torch", "meshio"}
    heavy |= {"pint", "dask.array", "scipy.fft", "numba"}
    code = f"import sys, pdeid.cli; pdeid.cli.main(); print(sorted({heavy} & set(sys.modules)))"
    done = subprocess.run(
        [sys.executable, "-c", code, "identify", DATA / "drum.nc"], capture_output=True, text=True
    )
    assert "equation 7" in done.stdout and done.stdout.endswith("[]\n")


def test_dask_arrays_and_units_still_load_when_the_command_needs_them():
    code = (
        "import pdeid, pdeid.cli, pdeid.units; pdeid.cli.main(); u = pdeid.load('data/dye.tif').chunk(t=9);"
        "print(pdeid.identify(u).equation, pdeid.units.factor('inch', 'mm'))"
    )
    done = subprocess.run(
        [sys.executable, "-c", code, "identify", DATA / "drum.nc"],
        capture_output=True,
        text=True,
        cwd=DATA.parent,
    )
    assert done.stdout.endswith("2 25.4\n")


def test_names_stay_text_in_the_terminal_and_the_report(command, u, tmp_path):
    sly = "</script><img src=x>\x1b[2J"
    path = tmp_path / "<b>a'.nc"
    u.assign_coords(x=u.x.assign_attrs(units=sly), y=u.y.assign_attrs(units=sly)).to_netcdf(path)
    status, out, _ = command(path, DATA / "colony.mat", tmp_path / "<i>.csv", "--report", tmp_path / "r.html")
    report = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert status == 2 and "\x1b" not in out
    assert "<img src=x>" not in report and "<b>a" not in report and "<i>.csv" not in report
    assert all(words in report for words in ("&lt;b&gt;a", "convection-diffusion", "Replay", "no such file"))


def test_a_report_never_replaces_an_input(command, saved, tmp_path):
    data = Path(shutil.copy(saved("u.csv")[0], tmp_path / "a.csv"))
    (tmp_path / "link.html").symlink_to(data)
    store = Path(shutil.copytree(saved("u.zarr")[0], tmp_path / "a.zarr"))
    before = {path: path.read_bytes() for path in (data, store / "zarr.json")}
    for source, target in (
        (data, data),
        (data, tmp_path / "link.html"),
        (store, data),
        (store, store / "zarr.json"),
    ):
        status, out, err = command(source, "--report", target)
        assert (status, out) == (2, "") and "input" in err
    assert {path: path.read_bytes() for path in before} == before


def test_a_report_is_named_as_html(command, saved, tmp_path):
    status, out, err = command(saved("u.nc")[0], "--report", tmp_path / "fit.pdf")
    assert (status, out, list(tmp_path.iterdir())) == (2, "", []) and ".html" in err


def test_each_caller_gets_an_option_by_its_own_name(command, saved):
    path, _ = saved("u.npy")
    message = command(path)[2]
    assert "such as --dims t,y,x or" in message
    assert "such as “Axes” t,y,x or" in labelled(message, {"dims": "Axes"})
    with pytest.raises(pdeid.InputError, match='such as dims="t,y,x" or'):
        pdeid.load(path)


def test_fit_by_text_and_by_number(saved, capsys):
    path = str(saved("u.nc")[0])
    assert main(["fit", path, "--equation", "u_t = D*lap(u) - a*u_x - b*u_y", "--json"]) == 0
    line = json.loads(capsys.readouterr().out)
    assert line["path"] == path and line["parameters"] == pytest.approx({"D": C, "a": BX, "b": BY}, rel=0.01)
    assert main(["fit", path, "--equation", "2"]) == 0
    assert capsys.readouterr().out == f"{path}\n{pdeid.fit(pdeid.load(path), 2).summary()}\n"
    assert main(["fit", path, "--equation", "u_t = ("]) == 2


def test_pooled_paths_are_repeats_and_the_reports_code_gives_the_fit_again(saved, capsys, tmp_path):
    paths = [str(saved(name)[0]) for name in ("u.nc", "u.h5")]
    assert (
        main(["fit", *paths, "--equation", "2", "--pool", "--json", "--report", str(tmp_path / "r.html")])
        == 0
    )
    line, report = json.loads(capsys.readouterr().out), (tmp_path / "r.html").read_text(encoding="utf-8")
    assert line["path"] == paths and "the first of 2 repeats" in report
    names = {}
    exec(html.unescape(re.search(r"(?s)<pre>(import pdeid.*?)</pre>", report)[1]), names)
    assert len(names["u"]) == 2 and names["model"].parameters == pytest.approx(line["parameters"])


def test_dark_and_several_variables_reach_load(command, u, tmp_path):
    xr.Dataset({"a": u + 100.0, "b": u + 100.0}).to_netcdf(tmp_path / "a.nc")
    status, out, _ = command(tmp_path / "a.nc", "--var", "a,b", "--dark", "100", "--json")
    assert status == 0 and "A dark offset of 100 is subtracted." in json.loads(out)["assumptions"]


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    write_whole(tmp_path / "r.html", "old")
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(pdeid.InputError, match="No space left"):
        write_whole(tmp_path / "r.html", "new")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("r.html", "old")]


TRUTH = {
    "dye.tif": (2, {"c": 0.8, "bx": 1.2, "by": -0.6}),
    "drum.nc": (7, {"d": 40, "c": 900}),
    "bleach": (1, {"c": 6}),
    "plate.csv": (3, {}),
    "ripples.npy": (5, {"c": 0.49}),
    "colony.mat": ("outside", {}),
    "one_mode.npz": ("undetermined", {}),
}


@pytest.mark.parametrize("name", TRUTH)
def test_each_example_is_up_to_date_and_gives_its_answer(name):
    example, (answer, coefficients) = examples.EXAMPLES[name], TRUTH[name]
    made, stored = (
        pdeid.load(path, reference=example.reference and path / example.reference, **example.options)
        for path in (examples.path(name), DATA / name)
    )
    xr.testing.assert_allclose(made, stored, atol=0.02 * float(abs(made).max()))
    found = pdeid.identify(stored)
    assert (found.equation or found.status) == answer
    assert {key: found.coefficients[key] for key in coefficients} == pytest.approx(coefficients, rel=0.03)
