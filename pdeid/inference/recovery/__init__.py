"""Recovery after photobleaching, fitted by its likelihood.

`spot` finds the bleached spot, `record` and `modes` model the frames around it, and `likelihood` fits them.
`fitted` picks what they need and judges the result, and `models` gives that in the words of an `equation`.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pdeid.inference.recovery.spot import spot_in
from pdeid.weak_form.system import WeakForm

if TYPE_CHECKING:
    from pdeid.inference.recovery.models import Recovered


def recovery_in(forms: Sequence[WeakForm]) -> "Recovered | None":
    """If each repeat opens with a dark spot, and diffusion, fading and immobile dye tell how that fills."""
    spots = [spot for form in forms if (spot := spot_in(form.movie))]
    if len(spots) < len(forms):
        return None
    from pdeid.inference.recovery.models import Recovered  # SciPy is slow to load.

    return Recovered.of(forms, spots)
