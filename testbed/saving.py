"""One closed-form field, saved by each format's own library as its users would save it."""

import zipfile

import av
import h5py
import numpy as np
import openpyxl
import pandas as pd
import scipy.io
import tifffile
import xarray as xr
from PIL import Image

C, BX, BY = 0.8, 1.2, -0.6


def drop(x, y, t):
    """A drop of dye: u_t − C∇²u + (BX, BY)·∇u = 0."""
    age = t + 1.5
    return 1.5 / age * np.exp(-((x - 7 - BX * t) ** 2 + (y - 10 - BY * t) ** 2) / (4 * C * age))


def field(nt=24, ny=32, nx=40, dt=0.25, dx=0.5):
    """(t, y, x) in 16-bit counts, so that every lossless format holds the very same numbers."""
    t, y, x = (
        xr.DataArray(np.arange(n) * d, dims=dim)
        for dim, n, d in zip("tyx", (nt, ny, nx), (dt, dx, dx), strict=True)
    )
    counts = (2000 + 60000 * drop(x, y, t)).round().astype(np.uint16)
    return counts.transpose("t", "y", "x").assign_coords(t=t, y=y, x=x).rename("u")


def srgb(light):
    coded = np.where(light <= 0.0031308, 12.92 * light, 1.055 * np.maximum(light, 0) ** (1 / 2.4) - 0.055)
    return np.rint(255 * coded.clip(0, 1)).astype(np.uint8)


def coordinates(u):
    return {dim: u[dim].values for dim in u.dims}


def spacing(u):
    return {"dt": float(u.t[1] - u.t[0]), "dx": float(u.x[1] - u.x[0])}


def long_table(u):
    return u.to_dataframe().reset_index()[[*(dim for dim in "xyt" if dim in u.dims), "u"]]


def mat73(path, **variables):
    """As MATLAB lays it out: a 512-byte header before the HDF5, and the axes backwards."""
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, values in variables.items():
            text = isinstance(values, str)
            array = (
                np.array([[ord(letter) for letter in values]], np.uint16) if text else np.atleast_2d(values)
            )
            kind = "char" if text else {"float64": "double"}.get(array.dtype.name, array.dtype.name)
            file.create_dataset(name, data=array.T, compression="gzip").attrs["MATLAB_class"] = np.bytes_(
                kind
            )
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file, HDF5 schema 1.00 .".ljust(124) + b"\x00\x02IM")


def comsol(path, x, y, columns, separator=None, unit="mm"):
    head = {
        "Model": "a.mph",
        "Version": "COMSOL 6.2.0.339",
        "Dimension": 2,
        "Nodes": len(x),
        "Length unit": unit,
    }
    rows = [
        ["% X", "Y", *columns],
        *(map(repr, row) for row in np.column_stack([x, y, *columns.values()]).tolist()),
    ]
    if separator:
        lines = [f"% {key}{separator}{value}" for key, value in head.items()] + [
            separator.join(row) for row in rows
        ]
    else:
        lines = [f"% {key + ':':<20}{value}" for key, value in head.items()]
        lines += [" ".join(cell.ljust(24) for cell in row) for row in rows]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")


def video(path, frames, codec="libx264", pixels="yuv420p", stamps=None, rotation=0, tags=None, **options):
    with av.open(str(path), "w", options=options.pop("container", {})) as container:
        stream = container.add_stream(codec, rate=25, options=options)
        codec = stream.codec_context
        codec.height, codec.width, codec.pix_fmt = *frames.shape[1:3], pixels
        for name, value in (tags or {}).items():
            setattr(codec, name, value)
        if rotation:
            stream.set_display_rotation(rotation)
        layout = "rgb24" if frames.ndim == 4 else "gray" if frames.dtype == np.uint8 else "gray16le"
        for number, picture in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), format=layout)
            frame.pts = number if stamps is None else stamps[number]
            container.mux(stream.encode(frame))
        container.mux(stream.encode())


def folder(path, frames, name, write):
    path.mkdir()
    for number, frame in enumerate(frames):
        write(path / name.format(number + 1), frame)


def image(path, frame):
    Image.fromarray(frame).save(path, quality=98)


def _hdf5(path, u):
    with h5py.File(path, "w") as file:
        file.create_dataset("run/u", data=u.values, compression="gzip")
        file.update({f"run/grid/{dim}": values for dim, values in coordinates(u).items()})


def _zipped_zarr(path, u):
    store = path.with_suffix("")
    u.to_dataset().to_zarr(store, consolidated=False)
    with zipfile.ZipFile(path, "w") as archive:
        for file in store.rglob("*"):
            archive.write(file, file.relative_to(store.parent))


def _comsol(path, u, separator=None):
    y, x = (grid.ravel() for grid in np.meshgrid(u.y, u.x, indexing="ij"))
    comsol(path, x, y, {f"u (mol/m^3) @ t={float(f.t):g}": f.values.ravel() for f in u}, separator)


def _xlsx(path, u):
    book = openpyxl.Workbook(write_only=True)
    sheet, wide = (
        book.create_sheet(),
        long_table(u).pivot(index=["x", "y"], columns="t", values="u").reset_index(),
    )
    for row in [list(wide.columns), *wide.values.tolist()]:
        sheet.append(row)
    book.save(path)


def _imagej(path, u):
    calibration = {"axes": "TYX", "unit": "um", "finterval": spacing(u)["dt"], "fps": 7}
    tifffile.imwrite(
        path, u.values, imagej=True, resolution=(1 / spacing(u)["dx"],) * 2, metadata=calibration
    )


def _ome(path, u):
    dt, dx = spacing(u).values()
    calibration = {"axes": "TYX", "PhysicalSizeX": dx, "PhysicalSizeY": dx, "TimeIncrement": dt}
    tifffile.imwrite(path, u.values, metadata=calibration, compression="zlib")


def _gif(path, u):
    first, *rest = map(Image.fromarray, srgb(u.values / 65535))
    first.save(path, save_all=True, append_images=rest)


def _matrix(path, frame):
    pd.DataFrame(frame).to_csv(path, header=False, index=False)


# By file name: how to write it, and which options it needs.
LOSSLESS = {
    "u.nc": (lambda path, u: u.rename(t="time").transpose("x", "time", "y").to_netcdf(path), ()),
    "classic.nc": (lambda path, u: u.astype(float).to_netcdf(path, engine="scipy"), ()),
    "u.zarr": (lambda path, u: u.to_zarr(path, consolidated=False), ()),
    "v2.zarr": (lambda path, u: u.to_zarr(path, zarr_format=2), ()),
    "u.zarr.zip": (_zipped_zarr, ()),
    "u.h5": (_hdf5, ()),
    "u.npy": (lambda path, u: np.save(path, u.values), ("dims", "dt", "dx")),
    "u.npz": (lambda path, u: np.savez_compressed(path, u=u.values.T, **coordinates(u)), ()),
    "u.mat": (
        lambda path, u: scipy.io.savemat(path, {"u": u.values} | coordinates(u), do_compression=True),
        (),
    ),
    "v73.mat": (lambda path, u: mat73(path, u=u.values, note="a test" * 9, **coordinates(u)), ()),
    "imagej.tif": (_imagej, ()),
    "u.ome.tif": (_ome, ()),
    "plain.tif": (
        lambda path, u: tifffile.imwrite(path, u.values, resolution=(300, 300), byteorder=">"),
        ("dt", "dx"),
    ),
    "u.mkv": (lambda path, u: video(path, u.values, "ffv1", "gray16le"), ("dt", "dx", "gamma")),
    "pngs": (lambda path, u: folder(path, u.values, "frame{}.png", image), ("dt", "dx")),
    "tiffs": (lambda path, u: folder(path, u.values, "img_{}.tif", tifffile.imwrite), ("dt", "dx")),
    "matrices": (lambda path, u: folder(path, u.values, "frame{}.csv", _matrix), ("dt", "dx")),
    "u.csv": (lambda path, u: long_table(u).to_csv(path, index=False), ()),
    "u.tsv": (lambda path, u: long_table(u).sample(frac=1, random_state=0).to_csv(path, sep="\t"), ()),
    "u.txt": (lambda path, u: np.savetxt(path, long_table(u)), ()),
    "comsol.txt": (_comsol, ()),
    "comsol.csv": (lambda path, u: _comsol(path, u, ","), ()),
    "u.xlsx": (_xlsx, ()),
}
LOSSY = {
    "u.mp4": (lambda path, u: video(path, srgb(u.values / 65535), crf="12"), ("dt", "dx")),
    "u.avi": (
        lambda path, u: video(path, srgb(u.values / 65535), "mjpeg", "yuvj420p", qmax="2"),
        ("dt", "dx"),
    ),
    "u.gif": (_gif, ("dt", "dx")),
    "jpegs": (lambda path, u: folder(path, srgb(u.values / 65535), "IMG_{}.JPG", image), ("dt", "dx")),
}


def save(directory, name, u):
    """The file's path, and the options that `load` needs for it."""
    write, needs = (LOSSLESS | LOSSY)[name]
    write(directory / name, u)
    options = spacing(u) | {"dims": "t,y,x", "gamma": 1}
    return directory / name, {option: options[option] for option in needs}
