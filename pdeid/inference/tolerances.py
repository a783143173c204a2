"""The numbers that a verdict depends on, each with its reason.

`python -m benchmarks.calibrate` shows what each does to right and wrong answers. Prices and margins are in
units of χ², so 9 is three standard errors. Shares and misfits are of an equation's largest term.
"""

# The score

# What a group of terms must gain to enter. With some twenty to choose from, noise alone then adds one to
# about one field in a thousand. The paper's terms are far more often there, so they cost less.
PRICE = 18.0
COMMON_PRICE = 13.0
PRICE_PER_COEFFICIENT = 2.5  # after a group's first: the growth of a far quantile of χ² with its degrees
MARGIN = 9.0  # Two equations fit equally well unless one is ahead by this much.
# The χ² for each factor e by which one equation's signal over its error exceeds another's, past AS_SHARP.
# Equations that are both exact differ by up to that much, through the order of their derivatives.
SHARPNESS = 6.0
AS_SHARP = 10.0
LONGEST = 6  # groups in an equation; given more, the library fits any smooth movie
LONGER_IF_COUPLED = 3  # A cubic in two fields has four terms.
OFFSET = 6.0  # standard deviations from zero, past which a field's powers are too alike to enter alone

# Misfits

# A misfit that is not noise is smooth, and counts as only this many independent errors. So on clean data a
# group must divide the squared misfit by 1 + PRICE / MISFIT_DEGREES, and not lower it by an amount.
MISFIT_DEGREES = 12.0
NOISE_ERROR = 0.1  # how far the noise's variance may be underestimated, as a share of it
LEAST_MISFIT = 1e-4  # The weak form's own integrals, and rounded coordinates, leave this much;
LEAST_MISFIT_IF_BRIEF = 0.015  # and this under eight frames, where derivatives in time are rough.
LEAST_MISFIT_IF_RESCALED = 0.015  # A fitted change of scale can take up this much of a wrong coefficient.
SERIES_MISFIT = 0.003  # If higher powers explain more, a cubic is no law. A solver's errors give them less.
EXACT_MISFIT = 0.01  # Below this, nothing is left that a further search could explain.
CLOSE_MISFIT = 0.05  # Below this, a law holds so well that what follows from it holds too.
MOST_MISFIT = 0.1  # No equation holds that leaves more; with n chosen terms, more than this over 1 + n.
MOST_COMMON_MISFIT = 0.18  # The paper's terms alone cannot be bent to fit, and real cameras leave this much.
MOST_STEADY_MISFIT = 0.03  # in a field that changes, where a time term could hide in more
MOST_COMMON_HIDDEN = 0.35  # The noise must not be able to hide more of a misfit in one of the eight,
MOST_HIDDEN = 0.15  # or than this in any other;
USUAL_COUNT = 4  # and less in proportion, if an equation has more coefficients than this to bend.

# What is a law, and what is ruled out

# How far the least of the highest derivatives' symbol must stay above zero, as a share of its largest.
# A rank-one tensor still gives a wave along one direction, but no steady field.
LEAST_WAVE_SYMBOL = -0.05
LEAST_STEADY_SYMBOL = 0.1
# An absent group is ruled out if the odds that it is there, with a usual share, are below OPEN. Before the
# data are seen they are even for the paper's terms, and RARE for each of the twenty others.
OPEN = 0.3
RARE = 0.002
USUAL_SHARES = (0.1, 1.0)
MOST_DAMPING = 0.45  # A wave is undamped if its damping ratio is surely below this.
SMALL_COMPONENT = 0.25  # of its vector or tensor: a component that is surely below this may be left out

# Solvers' errors

# None is allowed more than the first share. Estimates are averaged over all three, with these odds before
# the data are seen: most data come from instruments, or from solvers far finer than the frames.
SOLVER_SHARES = {0.1: 0.1, 0.01: 0.3, 1e-6: 0.6}
LASTING_DOUBT = 0.25  # the odds that the second keeps in intervals, whatever the data say
NEGLIGIBLE = 0.02  # The finest solvers and meshes leave terms of up to this share.
BESIDE_SOLVER_ERROR = 0.5  # A term is reported once it is this large beside the errors that were fitted.
SOLVER_VISCOSITY = 0.3  # A wave solver's steps damp short waves as a viscosity of this times c·dt does.
LEAST_INERTIA = 1.6  # e/d, in frames: Euler's steps give half a frame, and an exposure or a slow sensor more
LEAST_DECAY = 0.012  # of a wave's amplitude over the movie: solvers and edges lose this much

# Edges

RIM_MISFIT = 0.01  # With more misfit than this the fit is also tried without the edges,
SLIGHT = 0.08  # as it is with a term beyond the eight that is slighter than this.
LEAST_INSIDE = 0.05  # What is left must keep this share of the signal.
