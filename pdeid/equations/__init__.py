"""Equations as data: their algebra, their text, their terms, and the paper's eight as presets."""

from pdeid.equations.eight import (
    ALL_EQUATIONS,
    ALL_TERMS,
    COEFFICIENTS,
    EQUATIONS,
    TERM_LATEX,
    TERM_TEXT,
    TERMS,
    Coefficients,
    Equation,
    equation_with,
    equations_from,
    terms_among,
)
from pdeid.equations.further import FURTHER

__all__ = [
    "ALL_EQUATIONS",
    "ALL_TERMS",
    "COEFFICIENTS",
    "EQUATIONS",
    "FURTHER",
    "TERMS",
    "TERM_LATEX",
    "TERM_TEXT",
    "Coefficients",
    "Equation",
    "equation_with",
    "equations_from",
    "terms_among",
]
