"""Right and wrong answers to every exercise, one module for each notebook.

`right`, `slip` and `wrong` take the answers as further arguments, or decorate a function.
"""

from dataclasses import dataclass


@dataclass
class Version:
    name: str
    answer: object
    right: bool
    slip: str = ""
    times_out: bool = False


VERSIONS = []


def _add(answers, name, **fields):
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
