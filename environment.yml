name: pdeid
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - cachetools>=6
  - dask>=2025.1
  - bokeh>=3.8,<3.10
  - holoviews>=1.23,<1.24
  - linkify-it-py<3  # With 3.0.0 every Markdown pane raises.
  - matplotlib-base>=3.9
  - numba>=0.61
  - numpy>=2.0
  - pandas>=2.2
  - panel>=1.9.4,<1.10
  - pint>=0.24.4
  - psutil>=5.9
  - python-xxhash>=3
  - scipy>=1.14
  - sympy>=1.13
  - threadpoolctl>=3.5
  - tqdm
  - xarray>=2025.7.1
  - py-xgboost-cpu>=2.1
  # File formats
  - av>=14
  - charset-normalizer>=3.3
  - defusedxml
  - h5netcdf>=1.6
  - h5py>=3.11
  - imagecodecs
  - netcdf4>=1.7
  - meshio>=5.3
  - openpyxl>=3.1
  - pillow>=11
  - tifffile>=2025.1
  - zarr>=3
  # The CNN and the notebooks
  - pytorch-cpu>=2.4
  - jupyterlab>=4.2
  - jupyter_bokeh>=4
  # Tests
  - hypothesis
  - mypy
  - nbclient
  - py-pde
  - pytest
  - pytest-xdist
  - ruff
  - scikit-fem
  - playwright-python
  # For `pip install --no-deps --no-build-isolation -e .`
  - hatchling
  - editables
  - pip
