import pytest

from pdeid import InputError, units
from pdeid.progress import reporting


@pytest.mark.parametrize(
    ("powers", "text"),
    [
        ({"mm": 2, "s": -1}, "mm²/s"),
        ({"s": -1}, "1/s"),
        ({}, ""),
        ({"px": 4, "frame": -2, "K": 0}, "px⁴/frame²"),
        ({"m": 0.5, "s": -1, "K": -12}, "m^0.5/(s·K¹²)"),
        ({"mol/m^3": 1}, "mol/m^3"),
        ({"mol/m^3": -1, "s": 1}, "s/(mol/m^3)"),
    ],
)
def test_products_of_units(powers, text):
    assert units.compound(powers) == text


SPELLINGS = {
    "µm": "um UM μm micron Microns micrometres",
    "mm": "MM Millimeters",
    "m": "M meters metre",
    "Mm": "Mm",
    "Å": "Å Å angstrom Angstroms",
    "in": "inch inches",
    "ft": "ft feet",
    "s": "S sec Secs seconds sec.",
    "ms": "MS msec milliseconds",
    "µs": "us usec",
    "min": "MIN mins Minutes",
    "h": "H hr hrs hours",
    "d": "d days",
    "yr": "yr years",
    "Myr": "Myr",
    "px": "pixels PX",
    "9**9**9**9": "9**9**9**9",
    "K": "K",
}


@pytest.mark.parametrize("symbol", SPELLINGS)
def test_spellings(symbol):
    assert {units.symbol(word) for word in SPELLINGS[symbol].split()} == {symbol}


def test_conversions():
    pairs = [("Å", "nm"), ("in", "mm"), ("days", "h"), ("cm", "um"), ("px", "mm"), ("m", "s"), ("L", "L")]
    assert [units.factor(*pair) for pair in pairs] == [0.1, 25.4, 24, 1e4, None, None, 1]


def test_progress_is_a_bar_a_function_or_nothing(capsys):
    with reporting(True) as report:
        report(0.5)
    assert "%|" in capsys.readouterr().err
    with reporting(print) as function, reporting(False) as nothing:
        assert (function, nothing) == (print, None)
    with pytest.raises(InputError, match="progress must be"), reporting("yes"):
        pass
