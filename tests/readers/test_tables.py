"""Tables as programs, spreadsheets and people write them."""

import re

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xarray as xr

from pdeid import InputError, load
from testbed.saving import comsol, field, folder, long_table

U = field(nt=6, ny=7, nx=9, dx=2.5) / 8
ROWS = long_table(U)
CSV = ROWS.to_csv(index=False)
BODY = CSV.partition("\n")[2]
SPACED = BODY.replace(",", "  ")


@pytest.fixture
def read(tmp_path):
    def read(content, name="a.csv", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return load(tmp_path / name, **options)

    return read


def with_cell(text, line, column, cell):
    lines = [row.split(",") for row in text.split("\n")]
    lines[line - 1][column] = cell
    return "\n".join(map(",".join, lines))


SAME = {
    "windows": "\ufeff" + CSV.replace("\n", "\r\n"),
    "old mac": CSV.replace("\n", "\r"),
    "excel's unicode text": CSV.replace(",", "\t").encode("utf-16"),
    "german": "sep=;\n" + CSV.replace(",", ";").replace(".", ","),
    "german tabs": CSV.replace(",", "\t").replace(".", ","),
    "quoted": ROWS.to_csv(index=False, quoting=1),
    "padded": CSV.replace(",", " , "),
    "trailing commas": CSV.replace("\n", ",\n"),
    "title and footer": f"Run 7, A\nOperator,me,,\n\n{CSV}\n,,,\nTotal,,,12\nSaved, 12:00, by a, b, c\n",
    "joined files": CSV[: CSV.index("\n", 900) + 1] + "x,y,t,u\n" + CSV[CSV.index("\n", 900) + 1 :],
    "no last newline": CSV.rstrip(),
    "savetxt header": "# made with x and y from a run\n# x y t u\n" + SPACED,
    "savetxt header, commas": "# x y t u\n" + BODY,
    "gnuplot blocks": SPACED.replace("\n0.0  ", "\n\n0.0  "),
    "tecplot": 'TITLE = "a"\nVARIABLES = "X", "Y", "Time", "U"\nZONE I=9, J=7, F=POINT\n' + SPACED,
    "fortran": "".join("".join(f"{v:22.14E}" for v in row).replace("E", "D") + "\n" for row in ROWS.values),
    "mathematica": "".join(
        "{" + ", ".join(f"{v * 10:g}*^-1" for v in row[:3]) + f", {int(8 * row[3])}/8}}\n"
        for row in ROWS.values
    ),
    "r": ROWS.to_csv(sep=" ", quoting=2, index_label=False),
    "other order": ROWS[["u", "t", "y", "x"]].to_csv(index=False),
    "paraview": ROWS.assign(z=0, step=ROWS.t * 4)
    .set_axis(["Points:0", "Points:1", "Time", "f_12", "Points:2", "TimeStep"], axis=1)
    .to_csv(index=False),
    "temperature": "x,y,t,T\n" + BODY,
    "capitals": "X,Y,T,U\n" + BODY,
    "labels": ROWS.assign(sample="A1", run=3).to_csv(),
    "a column per time": ROWS.pivot(index=["x", "y"], columns="t", values="u").to_csv(),
    "t= columns": ROWS.pivot(index=["x", "y"], columns="t", values="u").add_prefix("t=").to_csv(),
    "timestamps": ROWS.assign(t=pd.Timestamp("2024-02-01") + pd.to_timedelta(ROWS.t, "s")).to_csv(
        index=False
    ),
    "day and clock": ROWS.assign(Date="13/02/2024", t=ROWS.t.map("10:30:{:05.2f}".format)).to_csv(
        index=False
    ),
    "spaces in thousands": ROWS.assign(u=ROWS.u.map("{:_}".format).str.replace("_", " ")).to_csv(sep="\t"),
    "clock": ROWS.assign(t=ROWS.t.map("10:30:{:05.2f}".format)).to_csv(index=False),
}


@pytest.mark.parametrize("way", SAME)
def test_the_same_table_written_another_way(way, read):
    xr.testing.assert_allclose(read(SAME[way]), U, rtol=1e-14)


@pytest.mark.parametrize(
    "content",
    [
        "x (µm),y (µm),Time (ms),T (°C)\n" + BODY,
        ("x [µm],y [µm],time/ms,T [°C]\n" + BODY).encode("cp1252"),
        "x_um,y_um,t_ms,T (°C)\n" + BODY,
        "x,y,t,T\nµm,µm,ms,°C\n" + BODY,
        "x (µm) y (µm) t (ms) T (°C)\n" + SPACED,
    ],
    ids=range(5),
)
def test_units_in_the_header(content, read):
    u = read(content)
    assert (u.x.units, u.y.units, u.t.units, u.units, u.name) == ("µm", "µm", "ms", "°C", "T")


def test_words_are_missing_values_and_are_counted(read):
    text = CSV
    for line, word in enumerate(["NaN", "Indeterminate", "#N/A", "", "-1.#IND", "Inf", "broken"], start=2):
        text = with_cell(text, line, 3, word)
    u = read(text)
    assert np.isnan(u[0, 0, :7]).all() and u.isnull().sum() == 7
    assert "7 values are missing" in u.assumptions


def test_without_a_header_the_order_is_stated_or_given(read):
    assert "taken as x, y, t, value" in read(BODY).assumptions
    xr.testing.assert_equal(
        read(ROWS[["t", "x", "y", "u"]].to_csv(index=False, header=False), dims="t,x,y"), U
    )
    xr.testing.assert_equal(read("a,b,c,d\n" + BODY, dims="x,y,t"), U)


def test_the_planes_that_flow_solvers_export(read):
    rows = long_table(U[1]).assign(z=0.05)
    foam = "# T  POINT_DATA 63\n#  x  y  z  T\n" + rows[["x", "y", "z", "u"]].to_string(
        header=False, index=False
    )
    upright = "# x y z T\n" + rows[["x", "z", "y", "u"]].to_string(header=False, index=False)
    fluent = "nodenumber,    x-coordinate,    y-coordinate,     temperature\n"
    fluent += "".join(
        f"{n + 1:10},{x:16.9E},{y:16.9E},{v:16.9E}\n" for n, (x, y, v, _) in enumerate(rows.values)
    )
    for text in (foam, upright, fluent):
        xr.testing.assert_equal(read(text, "a.raw"), U[1].drop_vars("t"))


@pytest.mark.parametrize("header", ["x,y,T\n", "x,y,z\n"])
def test_a_snapshot(header, read):
    xr.testing.assert_equal(
        read(header + long_table(U[0]).to_csv(index=False, header=False)), U[0].drop_vars("t")
    )


REFUSED = {
    "Line 5 has '1.2.3' under u": with_cell(CSV, 5, 3, "1.2.3"),
    "Line 9 has '4,5' under x": with_cell(CSV, 9, 0, '"4,5"'),
    "Line 3 has '2.5' under u": with_cell(CSV, 3, 3, "?")
    .replace(",", ";")
    .replace(".", ",")
    .replace("?", "2.5"),
    "Line 7 has no t": with_cell(CSV, 7, 2, ""),
    "Line 6 has 5 cells": with_cell(CSV, 6, 3, "4,5"),
    "cut off: its last line": CSV[: CSV.rindex(",", 0, -20)],
    "looks cut off": "".join(CSV.splitlines(True)[:-10]),
    "any of u, v": ROWS.assign(v=-ROWS.u).to_csv(index=False),
    "columns a, b, c, d are x, y and t": "a,b,c,d\n" + BODY,
    "different values for the point": ROWS.drop(columns="t").to_csv(index=False),
    "3 columns are x, y and t": long_table(U[0]).to_csv(index=False, header=False),
    "no rows of numbers": "x,y,t,u\n",
    "could mark decimals or thousands": "x;y;u\n"
    + "".join(f"{i % 6};{i // 6};{i + 1},250\n" for i in range(36)),
    "day or the month": ROWS.assign(t=ROWS.t.map(lambda t: f"0{int(4 * t) + 1}/02/2024")).to_csv(index=False),
    "only x, y, t, and a field needs": ROWS.assign(u="NaN").to_csv(index=False),
    "a picture or a line in time": pd.DataFrame(U[0].values).to_csv(header=False, index=False),
}


@pytest.mark.parametrize("message", REFUSED)
def test_what_is_wrong_is_named(message, read):
    with pytest.raises(InputError, match=f"a.csv: .*{message}"):
        read(REFUSED[message])


def test_rounded_coordinates_are_even_again(read):
    u = field(nt=12, dx=1 / 63, dt=1 / 30)
    loaded = read(long_table(u).round(3).to_csv(index=False))
    assert np.diff(loaded.x) == pytest.approx(1 / 63, rel=1e-3)
    assert np.diff(loaded.t) == pytest.approx(1 / 30, rel=3e-3)


def test_rows_that_are_left_out_are_holes(read):
    u = field(nt=3).astype(float)
    holed = u.where(np.hypot(u.x - 9, u.y - 8) > 3)
    xr.testing.assert_equal(read(long_table(holed).dropna().to_csv(index=False)), holed)


@pytest.mark.parametrize(
    "options",
    [
        {"index": False, "header": False},
        {},
        {"index": False},
        {"header": False},
        {"sep": ";", "decimal": ","},
    ],
    ids=str,
)
def test_matrices_from_pandas(options, tmp_path):
    folder(
        tmp_path / "m", U.values, "f{}.csv", lambda path, frame: pd.DataFrame(frame).to_csv(path, **options)
    )
    assert np.array_equal(load(tmp_path / "m"), U)


def test_a_matrix_with_its_coordinates_or_column_names(read):
    for frame, dims in ((U[0], None), (U[0].T, "x,y")):
        xr.testing.assert_equal(read(frame.to_pandas().to_csv(), dims=dims), U[0].drop_vars("t"))
    assert np.array_equal(read(pd.DataFrame(U[0].values).add_prefix("V").to_csv(), dims="y,x"), U[0])


def test_a_masked_matrix_keeps_its_empty_rows(read):
    disc = U[0].where(np.hypot(U.x - 10, U.y - 7.5) < 6)
    for word in ("", "NaN"):
        text = pd.DataFrame(disc.values).to_csv(header=False, index=False, na_rep=word)
        assert np.array_equal(read(text, dims="y,x"), disc, equal_nan=True)


def test_empty_cells_after_a_matrix_are_not_part_of_it(read):
    text = (
        pd.DataFrame(U[1].values).to_csv(header=False, index=False).replace("\n", ",\n") + ",,,,,,,,,\n" * 2
    )
    assert np.array_equal(read(text, dims="y,x"), U[1])


def test_a_movie_in_one_file_without_a_header(read):
    blocks = (
        f"# frame {k}\n" + pd.DataFrame(f).to_csv(header=False, index=False) for k, f in enumerate(U.values)
    )
    assert np.array_equal(read("".join(blocks)), U)
    wide = ROWS.pivot(index=["x", "y"], columns="t", values="u").to_csv(header=False)
    xr.testing.assert_equal(read(wide, dt=0.25), U)


def test_a_thermal_cameras_matrix(read):
    head = "Filename = a.seq\nUnits = Temperature (C)\nTime = 045:10:11:12.5\nFrameNumber = 3\n\n"
    assert np.array_equal(
        read(head + pd.DataFrame(U[1].values).to_csv(header=False, index=False), dims="y,x"), U[1]
    )


def test_a_ragged_matrix_is_refused(read):
    with pytest.raises(InputError, match="Line 3 has 5 cells where the others have 6"):
        read("1,2,3,4,5,9\n" * 2 + "1,2,3,4,5\n" + "1,2,3,4,5,9\n" * 5)


@pytest.mark.parametrize("timed", [False, True])
def test_a_table_per_frame(timed, tmp_path):
    frames = [rows.sample(frac=1, random_state=int(4 * t)) for t, rows in ROWS.groupby("t")]
    columns = ["x", "y", "u"] + ["t"] * timed
    folder(tmp_path / "p", frames, "out_{}.csv", lambda path, rows: rows[columns].to_csv(path, index=False))
    xr.testing.assert_equal(load(tmp_path / "p", dt=None if timed else 0.25), U)


@pytest.mark.parametrize("separator", [None, ","])
def test_comsol_with_several_quantities_and_a_sweep(separator, tmp_path):
    x, y = ROWS.x[:63], ROWS.y[:63]
    columns = {
        f"{name} @ t={float(frame.t):g}{sweep}": factor * frame.values.ravel()
        for frame in U
        for name, sweep, factor in (("T (K)", "", 1), ("ht.qx (W/(m*K))", "", 2), ("c (1)", ", D=1E-9", 3))
    }
    comsol(tmp_path / "a.txt", x, y, columns, separator)
    with pytest.raises(InputError, match=r"any of T, ht\.qx.*, c \(1\) @ D=1E-9"):
        load(tmp_path / "a.txt")
    u = load(tmp_path / "a.txt", var="T")
    xr.testing.assert_equal(u, U)
    assert (u.x.units, u.units) == ("mm", "K")
    lines = (tmp_path / "a.txt").read_text().splitlines(True)
    (tmp_path / "a.txt").write_text("".join([*lines[:6], "%" + ",-" * 19 + "\n", *lines[6:]]))
    xr.testing.assert_equal(load(tmp_path / "a.txt", var="T"), U)
    (tmp_path / "a.txt").write_text("".join((tmp_path / "a.txt").read_text().splitlines(True)[:-9]))
    with pytest.raises(InputError, match="lists 63 nodes, and it has 54"):
        load(tmp_path / "a.txt", var="T")


def test_workbooks(tmp_path):
    path = tmp_path / "a.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"About": ["My run", "2 mm plate"]}).to_excel(book, sheet_name="Notes")
        ROWS.to_excel(book, sheet_name="Run 1", startrow=3, startcol=2, index=False)
    xr.testing.assert_equal(load(path), U)
    with pd.ExcelWriter(path, mode="a") as book:
        ROWS.assign(v=2 * ROWS.u).to_excel(book, sheet_name="Run 2")
    with pytest.raises(InputError, match=r"any of Run 1 \(a sheet\), Run 2"):
        load(path)
    with pytest.raises(InputError, match="any of Run 2!u, Run 2!v"):
        load(path, var="Run 2")
    xr.testing.assert_equal(load(path, var="Run 2!v"), 2 * U)


def test_a_sheet_per_frame(tmp_path):
    book = openpyxl.Workbook()
    for frame in U.values:
        sheet = book.create_sheet()
        for row in frame.tolist():
            sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    assert np.array_equal(load(tmp_path / "a.xlsx"), U)


LABELLED = ROWS.assign(sample="Run 1", note="gel 2, well 3")


@pytest.mark.parametrize("separator", ["\t", ";", ",", "|"])
@pytest.mark.parametrize("first", [False, True])
def test_a_label_with_spaces_is_one_cell(separator, first, read):
    rows = LABELLED[["sample", "note", "t", "x", "y", "u"]] if first else LABELLED
    xr.testing.assert_equal(read(rows.to_csv(sep=separator, index=False)), U)


@pytest.mark.parametrize("name", ["a.xlsx", "a.csv", "a.tsv"])
def test_units_typed_in_cells(name, tmp_path):
    rows = LABELLED.assign(
        t=ROWS.t.map("{} s".format), x=ROWS.x.map("{}mm".format), u=ROWS.u.map("{} °C".format)
    )
    if name == "a.xlsx":
        rows.to_excel(tmp_path / name, index=False)
    else:
        rows.to_csv(tmp_path / name, sep="," if name == "a.csv" else "\t", index=False)
    u = load(tmp_path / name)
    xr.testing.assert_equal(u, U)
    assert (u.t.units, u.x.units, u.units) == ("s", "mm", "°C")


TITLES = {
    "Frame {n}": "frame",
    "Frame,{n}": "frame",
    "Frame {n},,,,,,,,": "frame",
    "\nImage #{n} of 6\nEmissivity: 0.95\n": "frame",
    "Frame {n}, Time = {t} s": "s",
    "# t = {ms} ms": "ms",
    "Time (s):,{t}": "s",
    "Frame {n} Time {t} s Max 3{n}.5": "s",
    "FrameNumber = {n}\nTime = 045:10:11:{t:06.3f}\n": "s",
    "Frame {n} 10:11:{t:06.3f}": "s",
    "{n}": "frame",
    ",,,,,,,,": "frame",
}


@pytest.mark.parametrize("title", TITLES)
@pytest.mark.parametrize("sheet", [False, True])
def test_titles_between_frames(title, sheet, read, tmp_path):
    kept = [0, 1, 2, 4, 5] if "{" in title else range(6)
    text = "".join(
        title.format(n=n + 1, t=n / 4, ms=250 * n)
        + "\n"
        + pd.DataFrame(U.values[n]).to_csv(header=False, index=False)
        for n in kept
    )
    if sheet:
        book = openpyxl.Workbook()
        for line in text.splitlines():
            book.active.append(
                [float(c) if re.fullmatch(r"[\d.]+", c) else c or None for c in line.split(",")]
            )
        book.save(tmp_path / "a.xlsx")
    u = load(tmp_path / "a.xlsx") if sheet else read(text)
    assert np.array_equal(u, U[kept]) and u.t.units == TITLES[title]
    assert np.allclose(u.t, np.array(kept) * {"frame": 1, "s": 0.25, "ms": 250}[TITLES[title]])


def test_a_title_in_the_first_cell_of_its_frame(read):
    frames = (
        pd.DataFrame(f, [f"Frame {n + 1}"] + [""] * 6).to_csv(header=False) for n, f in enumerate(U.values)
    )
    assert np.array_equal(read("File:,a.seq\n\n" + "".join(frames)), U)


@pytest.mark.parametrize("title", ["# t = {}", 'ZONE T="a", I=9, J=7, SOLUTIONTIME={}'])
def test_lists_of_points_under_their_times(title, read):
    blocks = (
        f"{title.format(t)}\n{rows.drop(columns='t').to_string(header=False, index=False)}\n\n"
        for t, rows in ROWS.groupby("t")
    )
    xr.testing.assert_equal(read('VARIABLES = "X", "Y", "U"\n' + "".join(blocks)), U)


@pytest.mark.parametrize("unit", ["µm", "μm", "Å"])
def test_valid_utf8_is_utf8(unit, tmp_path):
    comsol(
        tmp_path / "a.txt",
        ROWS.x[:63],
        ROWS.y[:63],
        {f"c @ t={t}": ROWS.u[:63] for t in range(20)},
        unit=unit,
    )
    assert load(tmp_path / "a.txt").x.units == unit.replace("μ", "µ")


def test_full_width_characters_and_a_header_in_the_other_case(read):
    u = read("X（MM）,Y（MM）,T（S）,t（°c）\n" + BODY.replace("2.5", "２．５"))
    xr.testing.assert_equal(u, U)
    assert (u.x.units, u.t.units) == ("mm", "s")


def test_a_matrix_with_coordinates_anywhere_on_its_sheet(tmp_path):
    rows = U[1].to_pandas().rename_axis(None)
    rows.reindex([*rows.index[:3], None, *rows.index[3:]]).to_excel(
        tmp_path / "a.xlsx", startrow=2, startcol=1
    )
    xr.testing.assert_equal(load(tmp_path / "a.xlsx", dims="y,x"), U[1].drop_vars("t"))


def test_a_matrix_with_a_coordinate_missing_is_refused(read):
    with pytest.raises(InputError, match="mend their coordinates"):
        read(with_cell(U[1].to_pandas().to_csv(), 1, 3, ""))
