"""White noise for any kind of data."""

import numpy as np
import xarray as xr


def noisy(data, level, seed=0):
    """Gaussian noise, as a share of each variable's standard deviation, known inputs included.

    A complex field's is split evenly between its real and imaginary parts.
    """
    rng = np.random.default_rng([seed, 1])

    def measured(u):
        noise = rng.standard_normal(u.shape)
        if np.iscomplexobj(u):
            noise = (noise + 1j * rng.standard_normal(u.shape)) / np.sqrt(2)
        return u + level * float(np.nanstd(u.values)) * noise

    return data.map(measured) if isinstance(data, xr.Dataset) else measured(data)
