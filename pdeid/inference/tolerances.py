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
# The χ² for each factor e by which one equation's signal over its error exceeds another's, past AS_SHARP.
# Equations that are both exact differ by up to that much, through the order of their derivatives.
SHARPNESS, AS_SHARP = 6.0, 10.0

# A misfit that is not noise is smooth, and counts as only this many independent errors. So on clean data a
# group must cut the misfit by a factor, exp(PRICE / MISFIT_DEGREES), and not by an amount.
MISFIT_DEGREES = 12.0
LEAST_MISFIT_IF_BRIEF = 0.015  # under eight frames, where derivatives in time are rough
LEAST_MISFIT = 1e-4  # the weak form's own integrals, and rounded coordinates, leave this much
MOST_MISFIT = 0.1  # no equation holds that leaves more; with n chosen terms, more than this over 1 + n
MOST_COMMON_MISFIT = 0.18  # The paper's terms alone cannot be bent to fit, and real cameras leave this much.
MOST_HIDDEN = 0.15  # Beyond those, the noise must not be able to hide more of a misfit.
EXACT_MISFIT = 0.01  # below it, a law holds so well that what follows from it holds too
# With more misfit, or with a term beyond the eight that is slighter, the fit is also tried without the edges.
RIM_MISFIT, SLIGHT = 0.01, 0.08
NOISE_ERROR = 0.1  # how far the noise's variance may be underestimated, as a share of it

# No solver's error is allowed more than the first share. Estimates are averaged over all three, with these
# odds before the data are seen: most data come from instruments, or from solvers far finer than the frames.
SOLVER_SHARES = {0.1: 0.1, 0.01: 0.3, 1e-6: 0.6}
# A term is reported once it is this large beside the solver's errors that were fitted.
BESIDE_SOLVER_ERROR = 0.5
# A wave solver's steps damp short waves as viscosity does, by up to this times c·dt.
SOLVER_VISCOSITY = 0.3
LEAST_INERTIA = 1.6  # e/d, in frames: Euler's steps give half a frame, and an exposure or a slow sensor more
LEAST_DECAY = 0.012  # of a wave's amplitude over the movie: solvers and edges lose this much
# "Identified" promises that the paper's absent terms are ruled out: below this share, at 95%.
RULED_OUT = 0.45
# A term that comes this close to its price is hinted at, and stops a verdict unless its share is negligible.
HINT, NEGLIGIBLE = 3.0, 0.02
SMALL_COMPONENT = 0.25  # of its vector or tensor: a component that is surely below this may be left out

LONGER_IF_COUPLED = 3  # A cubic in two fields has four terms.
LONGEST = 6  # groups in an equation; given more, the library fits any smooth movie
OFFSET = 6.0  # standard deviations from zero, past which a field's powers are too alike to enter alone
