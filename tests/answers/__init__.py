"""Right and wrong answers to every exercise: `topic.py` holds those of the lesson `NN_topic`.

`right`, `slip` and `wrong` take the answers as further arguments, or decorate a function. A slip's
own answer is in `checks.py`, and compiling proves it, so `slip` is for other ways to make it.
"""

import importlib
import inspect
from dataclasses import dataclass
from pathlib import Path

import numpy as np


@dataclass
class Version:
    name: str
    answer: object
    right: bool
    slip: str = ""
    times_out: bool = False
    module: str = ""


VERSIONS = []


def of(topic):
    """The versions that are written for a lesson. It need not have any."""
    stem = topic.lstrip("0123456789").lstrip("_")
    if not Path(__file__).with_name(f"{stem}.py").exists():
        return []
    module = importlib.import_module(f"{__name__}.{stem}").__name__
    return [version for version in VERSIONS if version.module == module]


def bug(name, about, slip_name=""):
    """The wrong answer in `bugs.txt` whose header starts so, and the slip that it shows, if any."""
    text = Path(__file__).with_name("bugs.txt").read_text("utf-8")
    (source,) = (part for part in text.split("#: ") if part.startswith(f"{name} wrong {about}"))
    names = {"np": np}
    exec(compile(f"# {source}", f"<bugs.txt: {about}>", "exec"), names)
    _add([names[name]], name, right=False, slip=slip_name)


def _add(answers, name, **fields):
    fields["module"] = inspect.currentframe().f_back.f_back.f_globals["__name__"]
    VERSIONS.extend(Version(name, answer, **fields) for answer in answers)

    def decorate(function):
        VERSIONS.append(Version(name, function, **fields))
        return function

    return decorate


def right(name, *answers):
    return _add(answers, name, right=True)


def slip(name, slip_name, *answers, times_out=False):
    return _add(answers, name, right=False, slip=slip_name, times_out=times_out)


def wrong(name, *answers):
    """Wrong in a way that no slip describes, so none may be claimed."""
    return _add(answers, name, right=False)
