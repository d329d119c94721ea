"""Read the picks of a choice, however they are written."""

import re
from collections.abc import Collection
from typing import Any

import numpy as np


def listed(result: Any, count: int, are_letters: bool) -> list[str]:
    """Several picks may come as one string: "b, a, c", or just "bac" if all options are letters."""
    picks = list(result) if isinstance(result, list | np.ndarray) else [result]
    if count > 1 and isinstance(result, str):
        picks = re.findall(r"\w", result) if are_letters else result.split(",")
    return [f"{pick:g}" if isinstance(pick, float) else str(pick).strip() for pick in picks]


def bare(pick: str) -> str:
    """ "(b)" is "b", and "line 2" is "2"."""
    return re.sub(r"(?i)^line\s*(?=\d)", "", pick.strip(" ()."))


def option_meant(pick: str, options: Collection[str]) -> str | None:
    """Capitals matter only where two options differ in nothing else."""
    if pick in options:
        return pick
    alike = [option for option in options if bare(option).casefold() == bare(pick).casefold()]
    return alike[0] if len(alike) == 1 else None
