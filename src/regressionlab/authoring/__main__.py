"""Reply to `bank_cache` with a lesson's bank, or with the mistake that there is in the lesson."""

from pathlib import Path
from typing import Any

from regressionlab import apart, bank
from regressionlab.authoring import converting
from regressionlab.authoring.banking import compile_lesson
from regressionlab.bank_cache import Order
from regressionlab.lessons import Lesson, LessonError


def _compiled(request: dict[str, Any]) -> bank.Data:
    lesson = Lesson(Path(request["folder"]))
    try:
        with lesson.mistakes():
            return compile_lesson(lesson, Order(**request["order"]))
    except LessonError as error:
        return {"mistake": converting.with_its_step(str(error))}


if __name__ == "__main__":
    apart.reply(_compiled)
