"""Unknown functions in a law: maps over the axes, and curves of a field.

`pieces` splits a law, `splines` are the functions, `rows`, `samples` and `design` give its weak form,
`regression` and `smoothness` solve that, and `bands` and `models` report it. For `identify`, `suspicion` says
whether to try the `kinds` of map, and `search` tries them. They load on first use, as SciPy is slow to.
"""

from pdeid.inference.maps.suspicion import calls_for_a_map
from pdeid.inference.measurement import Measurement
from pdeid.inference.model import Model
from pdeid.inference.verdict import Verdict


def mapped(verdict: Verdict, measurement: Measurement) -> tuple[Model, str] | None:
    """The equation with a map that the data single out, and that map in words; or None.

    verdict: on the constant equations.
    measurement: the data that it was reached on.
    """
    if len(measurement.names) > 1 or not calls_for_a_map(verdict):
        return None
    from pdeid.inference.maps.search import MapSearch

    return MapSearch(verdict, measurement).model()
