"""Containers of named arrays: NumPy, MATLAB, HDF5, NetCDF, Zarr, meshes, and arrays in memory."""
