"""Lines and volumes, several fields, complex values, repeats, meshes, and arrays in memory."""

import h5py
import meshio
import numpy as np
import pandas as pd
import pytest
import scipy.io
import skfem
import tifffile
import xarray as xr

from pdeid import InputError, load
from pdeid.readers import limits
from testbed.saving import comsol, coordinates, drop, field, image, long_table, mat73

pytestmark = pytest.mark.usefixtures("here")
U = field(nt=8, ny=12, nx=14, dx=1.5)
LINE = U[:, 7].drop_vars("y")
VOLUME = (
    (U + xr.DataArray(np.arange(6, dtype="u2"), {"z": 2.0 * np.arange(6)}))
    .transpose("t", "z", "y", "x")
    .rename("u")
)
WIDE = LINE.to_pandas()

LINES = {
    "long": (LINE.to_dataframe().rename_axis(["Time", "Position"]).to_csv(), {}),
    "depth": (LINE.to_dataframe().rename_axis(["t", "depth"]).to_csv(), {}),
    "y as the value": (LINE.to_dataframe("y").to_csv(), {}),
    "no header": (LINE.to_dataframe().to_csv(header=False), {"dims": "t,x"}),
    "numbers for sensors": (WIDE.to_csv(), {}),
    "x= sensors": (WIDE.add_prefix("x=").to_csv(), {}),
    "sensors with units": (
        WIDE.add_prefix("T_").add_suffix("mm (K)").assign(battery=WIDE.index**2).to_csv(),
        {},
    ),
    "sensors with spaces": (WIDE.add_prefix("Probe at ").add_suffix(" mm").to_csv(sep="\t"), {}),
    "numbered sensors": (WIDE.set_axis([f"TC{n}" for n in range(14)], axis=1).to_csv(), {"dx": 1.5}),
    "dated sensors": (WIDE.set_axis(pd.to_datetime(WIDE.index, unit="s").rename("Timestamp")).to_csv(), {}),
    "a column per time": (WIDE.T.add_prefix("t=").to_csv(), {}),
    "times across": (WIDE.T.to_csv(), {"dims": "x,t"}),
    "a named corner": (WIDE.T.rename_axis("x \\ t").to_csv(), {}),
    "a bare matrix": (WIDE.to_csv(header=False, index=False), {"dims": "t,x", "dt": 0.25, "dx": 1.5}),
    "times down the side": (WIDE.to_csv(header=False), {"dims": "t,x", "dx": 1.5}),
}


@pytest.mark.parametrize("way", LINES)
def test_a_line_in_a_table(way, here):
    (here / "u.csv").write_text(LINES[way][0])
    xr.testing.assert_allclose(load("u.csv", **LINES[way][1]), LINE)


def test_sensors_without_positions_are_asked_about(here):
    (here / "u.csv").write_text(LINES["numbered sensors"][0])
    with pytest.raises(InputError, match=r"nothing says where.*dx="):
        load("u.csv")


def test_a_kymograph():
    image("u.png", LINE.values)
    with pytest.raises(InputError, match="kymograph"):
        load("u.png", dt=0.25, dx=1.5)
    xr.testing.assert_equal(load("u.png", dims="t,x", dt=0.25, dx=1.5), LINE)
    xr.testing.assert_equal(
        load("u.png", dims="t,x", dt=0.25, dx=1.5, region="2:9", frames="1:"), LINE[1:, 2:9]
    )
    tifffile.imwrite(
        "u.tif", LINE.values, imagej=True, resolution=(1 / 1.5, 4), metadata={"unit": "um", "yunit": "sec"}
    )
    xr.testing.assert_allclose(load("u.tif"), LINE)


def test_a_volume_in_time():
    stated = {"axes": "TZYX", "unit": "um", "finterval": 0.25, "spacing": 2}
    tifffile.imwrite("u.tif", VOLUME.values, imagej=True, resolution=(1 / 1.5,) * 2, metadata=stated)
    VOLUME.transpose("x", "t", "z", "y").to_netcdf("u.nc")
    np.savez("u.npz", u=VOLUME.T, **coordinates(VOLUME))
    VOLUME.to_dataframe().to_csv("u.csv")
    for name in ("u.tif", "u.nc", "u.npz", "u.csv"):
        xr.testing.assert_allclose(load(name), VOLUME)
    xr.testing.assert_equal(load("u.nc", region="1:9,2:8,1:"), VOLUME[:, 1:, 2:8, 1:9])
    assert np.array_equal(load("u.tif", var="slice 2"), VOLUME[:, 1])


def test_slices_need_their_distance(here):
    for number, picture in enumerate(VOLUME.values[0]):
        image(f"z{number}.png", picture)
    with pytest.raises(InputError, match="dz="):
        load(here, dims="z,y,x", dx=1.5)
    xr.testing.assert_equal(load(here, dims="z,y,x", dx=1.5, dz=2), VOLUME[0].drop_vars("t"))


@pytest.mark.parametrize("var", [["u", "v"], "u,v", "u, v"], ids=str)
def test_several_fields_are_a_dataset(var):
    both = xr.Dataset({"u": U, "v": U // 2})
    both.assign(w=U).to_netcdf("u.nc")
    both.to_dataframe().to_csv("u.csv")
    both.to_dataarray("species").to_netcdf("stacked.nc")
    for source in ("u.nc", "u.csv", "stacked.nc", both):
        loaded = load(source, var=var)
        xr.testing.assert_equal(loaded, both)
        assert "assumptions" in loaded.attrs


def test_channels_and_a_steady_input():
    tifffile.imwrite("u.tif", np.stack([U, U // 2], axis=1), imagej=True, metadata={"axes": "TCYX"})
    both = load("u.tif", var="channel 1,channel 2")
    assert np.array_equal(both.channel_1, U) and np.array_equal(both.channel_2, U // 2)
    data = xr.Dataset({"D": U[0].drop_vars("t"), "u": U})
    xr.testing.assert_equal(load(data, var=["D", "u"], frames="2:"), data.isel(t=slice(2, None)))


def test_py_pdes_coupled_fields_on_a_line():
    import pde

    grid, storage = pde.CartesianGrid([(0, 4)], 8), pde.FileStorage("u.h5")
    fields = pde.FieldCollection(
        [pde.ScalarField.from_expression(grid, f"{n} * x", label=name) for n, name in ((1, "a"), (2, "b"))]
    )
    storage.start_writing(fields)
    for t in (0, 0.5, 2):
        storage.append(fields, t)
    storage.end_writing()
    both = load("u.h5", var="a,b")
    assert both.a.dims == ("t", "x") and (both.b == 2 * both.x).all() and (both.a == both.x).all()


def test_complex_values():
    wave = (U * np.exp(1j * U.x)).rename("u")
    scipy.io.savemat("u.mat", {"u": wave.values} | coordinates(U))
    with h5py.File("u.h5", "w") as file:
        file.update(coordinates(U), u=np.rec.fromarrays([wave.real, wave.imag], names="real,imag"))
    long_table(wave).to_csv("u.csv", index=False)
    rows = long_table(wave)
    rows.assign(u=rows.u.map(lambda z: f"{z.real!r}{z.imag:+}i")).to_csv("u.txt", sep=" ", index=False)
    for name in ("u.mat", "u.h5", "u.csv", "u.txt"):
        xr.testing.assert_allclose(load(name), wave)


def test_repeats():
    runs = xr.concat([LINE, LINE + 1, LINE + 2], "repeat")
    runs.rename(repeat="trial").T.to_netcdf("u.nc")
    runs.assign_coords(repeat=["A", "B", "C"]).rename(repeat="Replicate").to_dataframe().to_csv("long.csv")
    runs.assign_coords(repeat=["c1", "c2", "c3"]).to_dataset("repeat").to_dataframe().to_csv("u.csv")
    bare = load(runs.values, dims="repeat,t,x", dt=0.25, dx=1.5)
    for loaded in (load("u.nc"), load("long.csv"), load("u.csv", var="c*"), bare):
        xr.testing.assert_equal(loaded, runs)


def cells(*arrays):
    cell = np.empty((1, len(arrays)), object)
    for place, array in enumerate(arrays):
        cell[0, place] = np.asarray(array)
    return cell


def test_matlabs_cell_arrays():
    scipy.io.savemat("u.mat", {"U": cells(LINE.T), "xs": cells(LINE.x, LINE.t), "tau": 0.05})
    with pytest.raises(InputError, match="dims="):
        load("u.mat")
    xr.testing.assert_equal(load("u.mat", dims="x,t"), LINE)
    scipy.io.savemat("u.mat", {"U": cells(LINE.T, 2.0 * LINE.T), "xs": cells(LINE.x, LINE.t)})
    xr.testing.assert_equal(load("u.mat", dims="x,t"), xr.Dataset({"U1": LINE, "U2": 2.0 * LINE}))
    xr.testing.assert_equal(load("u.mat", dims="x,t", var="U{2}"), 2.0 * LINE)
    scipy.io.savemat("u.mat", {"frames": cells(*U.values)} | coordinates(U))
    xr.testing.assert_equal(load("u.mat"), U)


def test_matlabs_arrays_of_structs_and_new_cells(here):
    steps = np.array([(frame.values, float(frame.t)) for frame in U], [("c", object), ("time", object)])
    scipy.io.savemat("u.mat", {"out": steps, "x": U.x.values, "y": U.y.values})
    xr.testing.assert_equal(load("u.mat"), U)
    mat73(here / "new.mat", **{f"#refs#/{n}": f for n, f in enumerate(U.values)}, **coordinates(U))
    with h5py.File("new.mat", "a") as file:
        references = [[file[f"#refs#/{n}"].ref] for n in range(8)]
        file.create_dataset("c", data=references, dtype=h5py.ref_dtype).attrs["MATLAB_class"] = np.bytes_(
            "cell"
        )
    xr.testing.assert_equal(load("new.mat"), U)


def test_matlab_level_4_and_what_a_file_holds():
    scipy.io.savemat("u.mat", {"rows": long_table(U).values}, format="4")
    xr.testing.assert_equal(load("u.mat"), U)
    scipy.io.savemat("u.mat", {"flat": long_table(U).values.reshape(-1, 1)}, format="4")
    with pytest.raises(InputError, match="flat, one list of 5,376 numbers"):
        load("u.mat")
    xr.testing.assert_equal(load("u.mat", dims="x,y,t"), U)
    scipy.io.savemat("u.mat", {"K": scipy.sparse.eye(9).tocsc(), "who": "me"})
    with pytest.raises(InputError, match=r"only K \(a sparse matrix.*who"):
        load("u.mat")


def test_comsol_on_a_line(here):
    comsol(here / "u.txt", LINE.x, LINE.x, {f"c @ t={float(f.t):g}": f.values for f in LINE})
    lines = (here / "u.txt").read_text().replace("Dimension:          2", "Dimension: 1").splitlines()
    (here / "u.txt").write_text("\n".join(lines[:5] + [line[:25] + line[50:] for line in lines[5:]]))
    xr.testing.assert_equal(load("u.txt"), LINE)


MESH = skfem.MeshTri.init_circle(4).scaled((8, 8)).translated((10, 8))
POINTS, CELLS, TIMES = MESH.p.T, [("triangle", MESH.t.T)], [0, 0.5, 1.5, 2]


def check_mesh(u, tolerance=0.01):
    assert u.t.values.tolist() == TIMES and u.notnull().mean() > 0.6
    assert float(abs(u - drop(u.x, u.y, u.t)).max()) < tolerance


def write_xdmf():
    with meshio.xdmf.TimeSeriesWriter("u.xdmf") as writer:
        writer.write_points_cells(POINTS, CELLS)
        for t in TIMES:
            writer.write_data(t, point_data={"c": drop(*POINTS.T, t), "flow": POINTS * t})


def test_an_xdmf_series(here):
    write_xdmf()
    with pytest.raises(InputError, match="any of c, flowx, flowy"):
        load("u.xdmf")
    check_mesh(load("u.xdmf", var="c"))
    check_mesh(load(here, var="c,flowy").c)


def test_xdmf_as_fenics_lays_it_out(here):
    def item(path, shape):
        return f'<DataItem Dimensions="{shape[0]} {shape[1]}" Format="HDF">u.h5:{path}</DataItem>'

    with h5py.File("u.h5", "w") as file:
        file.update({"Mesh/geometry": POINTS, "Mesh/topology": MESH.t.T})
        file.update(
            {
                f"{name}/{n}": k * drop(*POINTS.T, t)[:, None]
                for n, t in enumerate(TIMES)
                for name, k in (("c", 1), ("p", 2))
            }
        )
    mesh = (
        f'<Topology Type="Triangle">{item("/Mesh/topology", MESH.t.T.shape)}</Topology>'
        f'<Geometry GeometryType="XY">{item("/Mesh/geometry", POINTS.shape)}</Geometry>'
    )
    series = "".join(
        f'<Grid Name="TimeSeries_{name}" GridType="Collection" CollectionType="Temporal">'
        + "".join(
            f'<Grid Name="mesh" GridType="Uniform">{mesh}<Time Value="{t}"/><Attribute Name="{name}" '
            f'Type="Scalar" Center="Node">{item(f"/{name}/{n}", (len(POINTS), 1))}</Attribute></Grid>'
            for n, t in enumerate(TIMES)
        )
        + "</Grid>"
        for name in "cp"
    )
    start = '<?xml version="1.0"?>\n<!DOCTYPE Xdmf SYSTEM "Xdmf.dtd" []>\n'
    (here / "u.xdmf").write_text(f'{start}<Xdmf Version="3.0"><Domain>{series}</Domain></Xdmf>')
    check_mesh(load("u.xdmf", var="c"))


def write_pvd(path, names):
    entries = "".join(
        f'<DataSet timestep="{t}" file="{name}"/>' for t, name in zip(TIMES, names, strict=True)
    )
    path.write_text(f'<VTKFile type="Collection"><Collection>{entries}</Collection></VTKFile>')


@pytest.mark.parametrize("suffix", ["vtu", "vtk"])
def test_a_vtk_series(suffix, here):
    names, centres = [f"u{n:06}.{suffix}" for n in range(4)], POINTS[MESH.t].mean(axis=0)
    for name, t in zip(names, TIMES, strict=True):
        data = {"point_data": {"c": drop(*POINTS.T, t)}, "cell_data": {"mean": [drop(*centres.T, t)]}}
        meshio.write(name, meshio.Mesh(np.pad(POINTS, [(0, 0), (0, 1)]), CELLS, **data))
    check_mesh(load(here, var="c", times=TIMES))
    write_pvd(here / "u.pvd", names)
    check_mesh(load("u.pvd", var="c"))
    check_mesh(load(here, var="mean"))


@pytest.mark.parametrize("version", ["3.0", "5.1"])
def test_vtks_structured_points(version, here):
    for number, frame in enumerate(U.values):
        header = (
            f"# vtk DataFile Version {version}\nrun\nASCII\nDATASET STRUCTURED_POINTS\nDIMENSIONS 14 12 1\n"
            "SPACING 1.5 1.5 1\nORIGIN 0 0 0\nPOINT_DATA 168\nSCALARS c double\nLOOKUP_TABLE default"
        )
        np.savetxt(f"u{number}.vtk", frame, header=header, comments="")
    xr.testing.assert_allclose(load(here, dt=0.25), U)


def test_a_companion_must_lie_in_the_same_folder(here):
    write_xdmf()
    (inner := here / "inner").mkdir()
    text = (here / "u.xdmf").read_text()
    (inner / "link.h5").symlink_to(here / "u.h5")
    for name in ("../u.h5", str(here / "u.h5"), "link.h5"):
        (inner / "u.xdmf").write_text(text.replace("u.h5", name))
        write_pvd(inner / "u.pvd", [name] * 4)
        for index in ("u.xdmf", "u.pvd"):
            with pytest.raises(InputError, match="must lie in the same folder"):
                load(inner / index, var="c")
    (inner / "u.xdmf").write_text(text)
    with pytest.raises(InputError, match=r"needs u\.h5"):
        load(inner / "u.xdmf", var="c")


def test_arrays_in_memory(monkeypatch):
    xr.testing.assert_equal(load(U.values, dims="t,y,x", dt=0.25, dx=1.5), U)
    xr.testing.assert_equal(
        load(np.ma.masked_greater(U.values, 9000), dims="t,y,x", dt=0.25, dx=1.5), U.where(U <= 9000)
    )
    given = U.rename(t="time").T.assign_attrs(assumptions="Seen through glass.")
    loaded = load(given, frames="2:")
    xr.testing.assert_equal(loaded, U[2:])
    assert loaded.assumptions == "Seen through glass." and not np.shares_memory(loaded.values, given.values)
    assert np.allclose(load(U, gamma=2), (U / 65535) ** 2)
    monkeypatch.setattr(limits, "EAGER_BYTES", 500)
    assert load(U.chunk(t=2), dark=100).chunks[0] == (2,) * 4
