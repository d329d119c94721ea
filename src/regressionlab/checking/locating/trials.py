"""Call edited code, and give it up before it uses the time that other edits need."""

import sys
import time
from types import FrameType
from typing import Any

import numpy as np

from regressionlab.checking import Case
from regressionlab.checking.plain import to_plain
from regressionlab.checking.running import arguments
from regressionlab.checking.watching import is_students


class GivenUp(BaseException):
    pass


class Refused(PermissionError):
    """Code tried to act outside this process."""

    count = 0  # so that we know of it even if the code catches this


def call(answer: Any, case: Case, seconds: float, entries: float = 5000) -> Any:
    """The result on a case, if it takes at most these seconds and holds no larger array."""
    clock, processor = time.perf_counter() + seconds, time.thread_time() + seconds
    is_importing = False

    def on_import(frame: FrameType, event: str, argument: Any) -> Any:
        """A library's first import is slow, which says nothing about the code that needs it."""
        nonlocal clock, processor, is_importing
        is_importing = event != "return"
        clock, processor = time.perf_counter() + seconds, time.thread_time() + seconds
        return on_import

    def on_call(frame: FrameType, event: str, argument: Any) -> Any:
        if is_importing:
            return None
        if frame.f_code.co_name == "_find_and_load":
            return on_import(frame, event, argument)
        # Given `nan` or `inf`, LAPACK may write past Python's streams, or never return.
        if frame.f_code.co_name in ("lstsq", "svd"):
            arrays = [v for v in frame.f_locals.values() if isinstance(v, np.ndarray | list)]
            if not all(np.isfinite(array).all() for array in arrays):
                raise GivenUp
        return on_line if is_students(frame.f_code.co_filename) else None

    def on_line(frame: FrameType, event: str, argument: Any) -> Any:
        if time.perf_counter() > clock and time.thread_time() > processor:
            raise GivenUp
        for value in frame.f_locals.values():
            kind = type(value)
            if (kind is np.ndarray and value.size > entries) or (kind is list and _is_deep(value)):
                raise GivenUp
        return on_line

    given, trace = arguments(case.inputs, {}), sys.gettrace()
    sys.settrace(on_call)
    try:
        result = answer(*given)
    finally:
        sys.settrace(trace)
    return to_plain(result)


def _is_deep(value: Any) -> bool:
    """`np.array` fills all memory on a list that holds itself, as after `path.append(path)`."""
    for _ in range(6):
        if type(value) not in (list, tuple) or not value:
            return False
        value = value[0]
    return True
