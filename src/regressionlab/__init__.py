"""Checks, hints, explorers and data for the regressionlab notebooks."""

from regressionlab import datasets, explorers
from regressionlab.drills import practice
from regressionlab.tutor import check, hint, progress, ready

__all__ = ["check", "datasets", "explorers", "hint", "practice", "progress", "ready"]
