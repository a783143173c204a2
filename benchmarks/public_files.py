"""`pdeid.identify` on WeakIdent's public files, at the noise levels that others have published errors for.

python -m benchmarks.public_files FOLDER [--seeds 10]     # a copy of github.com/sunghakang/WeakIdent's data
"""

import argparse
from pathlib import Path

import numpy as np
import sympy
import xarray as xr

import pdeid
from testbed.laws.comparison import monomials

# File → its equation, weak SINDy's error at 1% noise, and WeakIdent's noise level and error.
FILES = {
    "KdV": ("u_t = -u*u_x - u_xxx", 6.7e-4, (0.2, 0.022)),
    "KS": ("u_t = -u*u_x - u_xx - u_xxxx", 1.8e-4, (0.4, 0.065)),
    "NLS": ("u_t = 0.5*v_xx + u**2*v + v**3; v_t = -0.5*u_xx - u*v**2 - u**3", 2.9e-4, (0.1, 0.012)),
    "PM": ("u_t = dx(dx(u**2)) - 0.8*dx(dy(u**2)) + 0.3*dy(dy(u**2))", None, (0.05, 0.0038)),
}


def field_in(path):
    from scipy.io import loadmat

    stored = loadmat(path)
    axes = [one.ravel() for one in stored["xs"].ravel()]
    dims = [*"xy"[: len(axes) - 1], "t"]
    fields = zip("uv", stored["U"].ravel(), strict=False)
    return xr.Dataset({name: (dims, values) for name, values in fields}, dict(zip(dims, axes, strict=True)))


def with_noise(data, level, seed, about_mid_range):
    """A share of each field's root mean square: about zero for weak SINDy, about the mid-range for
    WeakIdent.
    """
    random = np.random.default_rng(seed)

    def noisy(u):
        centre = (u.max() + u.min()) / 2 * about_mid_range
        return u + level * float(np.sqrt(((u - centre) ** 2).mean())) * random.standard_normal(u.shape)

    return data.map(noisy)


def largest_error(model, truth):
    """Of a coefficient, or infinity if the terms are not the true ones."""
    if model is None or monomials(model.to_sympy()) != monomials(truth.to_sympy()):
        return np.inf
    errors = []
    for pair in zip(model.to_sympy(), truth.to_sympy(), strict=True):
        found, true = (sympy.expand(one.rhs.doit()).as_coefficients_dict() for one in pair)
        errors += [abs(float(found[term] / true[term]) - 1) for term in true]
    return max(errors)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=10)
    options = parser.parse_args()
    print("| file | noise | right terms | median error | published |\n|---|---|---|---|---|")
    for name, (equation, of_sindy, (level, of_ident)) in FILES.items():
        data, truth = field_in(options.folder / f"{name}.mat"), pdeid.Model(equation)
        trials = [(level, True, of_ident), *([(0.01, False, of_sindy), (1.0, False, "")] if of_sindy else [])]
        for noise, about_mid_range, published in sorted(trials):
            each = (with_noise(data, noise, seed, about_mid_range) for seed in range(options.seeds))
            errors = [largest_error(pdeid.identify(one).model, truth) for one in each]
            right = f"{np.isfinite(errors).sum()} of {len(errors)}"
            print(f"| {name} | {noise:.0%} | {right} | {np.median(errors):.2g} | {published} |", flush=True)


if __name__ == "__main__":
    main()
