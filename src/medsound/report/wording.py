"""The parts that the report's sentences are made of."""

from typing import Any, NamedTuple

from medsound.corpus.covariates import FILE_PROPERTIES

Figures = dict[str, Any]
ENDS = ("", "_low", "_high")  # of the names of a figure and of its interval's two limits


class Finding(NamedTuple):
    tone: str  # good, warning, neutral, or caveat for what must be read first
    headline: str
    detail: str


Named = tuple[str, Finding]  # with an id that stays the same from study to study


def fixed(value: float, *, signed: bool = False) -> str:
    """With two decimals and a true minus sign. What rounds to zero is never negative."""
    return f"{round(value, 2) + 0:{'+' if signed else ''}.2f}".replace("-", "\u2212")


def interval(figures: Figures, name: str, *, signed: bool = False) -> str:
    value, low, high = (fixed(figures[name + end], signed=signed) for end in ENDS)
    return f"{value} (95% interval {low} to {high})"


def listing(names: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def quoted(name: str) -> str:
    return f"\u201c{name}\u201d"


def covariate(name: str) -> str:
    return f"the {name}" if name in FILE_PROPERTIES else f"the column {quoted(name)}"


def people_in(figures: Figures) -> str:
    """The word for those whom the figures count. Without ids, they are only recordings."""
    return "subjects" if "subjects" in figures else "recordings"
