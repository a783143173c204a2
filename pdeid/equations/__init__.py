"""Equations as data: their algebra, their text, their terms, and the paper's eight as presets."""

from pdeid.equations.eight import (
    COEFFICIENTS,
    EQUATIONS,
    TERM_LATEX,
    TERM_TEXT,
    TERMS,
    Coefficients,
    Equation,
    equation_with,
)

__all__ = [
    "COEFFICIENTS",
    "EQUATIONS",
    "TERMS",
    "TERM_LATEX",
    "TERM_TEXT",
    "Coefficients",
    "Equation",
    "equation_with",
]
