"""Pictures with controls: one module for each notebook, which lists its explorers in `__all__`.

They load on first use, because Matplotlib is slow to import and grading needs none of them.
"""

from collections.abc import Callable

from regressionlab.exercises import TOPICS, module_of
from regressionlab.tutor import is_grading


def __getattr__(name: str) -> Callable[..., None]:
    if not name.startswith("_") and name not in ("canvas", "controls", "picture", "shapes"):
        if is_grading():
            return lambda *answers, **options: None
        for topic in TOPICS:
            if name in (module := module_of(topic, __name__)).__all__:
                explorer: Callable[..., None] = getattr(module, name)
                return explorer
    raise AttributeError(f"There is no explorer called {name!r}.")


def __dir__() -> list[str]:
    return [name for topic in TOPICS for name in module_of(topic, __name__).__all__]
