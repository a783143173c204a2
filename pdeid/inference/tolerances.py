"""Every number that a verdict depends on, with its reason. `python -m benchmarks.calibrate` shows their
effect.

Prices and margins are in units of χ², so 9 is three standard errors. Shares are of an equation's largest
term.
"""

# What a group of terms must gain to enter. With some twenty to choose from, noise alone then adds one to
# about one field in three hundred. The paper's terms are far more often there, so they cost less.
PRICE = 18.0
COMMON_PRICE = 13.0
PRICE_PER_COEFFICIENT = 2.5  # after a group's first: the growth of a far quantile of χ² with its degrees
# Two equations fit equally well unless one is ahead by this much. An absent term that would gain this much
# is not ruled out, and a present one must be this far from zero.
MARGIN = 9.0

# A misfit that is not noise is smooth, and counts as only this many independent errors. So on clean data a
# group must cut the misfit by a factor, exp(PRICE / MISFIT_DEGREES), and not by an amount.
MISFIT_DEGREES = 12.0
LEAST_MISFIT = 3e-4  # the weak form's own integrals, and rounded coordinates, leave this much
MOST_MISFIT = 0.05  # no equation holds that leaves more
RIM_MISFIT = 0.005  # from here on, the fit is also tried without the edges
NOISE_ERROR = 0.1  # how far the noise's variance may be underestimated, as a share of it

# No solver's error is allowed more than the first share. Estimates are averaged over all three, with these
# odds before the data are seen: most data come from instruments, or from solvers far finer than the frames.
SOLVER_SHARES = {0.1: 0.1, 0.01: 0.3, 3e-4: 0.6}
# A wave solver's steps damp short waves as viscosity does, by up to this times c·dt.
SOLVER_VISCOSITY = 0.3
# "Identified" promises that the paper's absent terms are ruled out: below this share, at 95%.
RULED_OUT = 0.4
SMALL_COMPONENT = 0.25  # of its vector or tensor: a component that is surely below this may be left out

LONGEST = 7  # groups in an equation; given more, the library fits any smooth movie
OFFSET = 6.0  # standard deviations from zero, past which a field's powers are too alike to enter alone
