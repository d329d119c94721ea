"""Extensions to nbgrader. Nothing on the student's side imports this package.

Work flows through the stages `release`, `intake`, `running`, `gradebook`, `marking` and
`returning`, and each imports only those before it. `batch` grades a class. `hooks` plugs it all
into nbgrader, and `commands` has our own commands.
"""

import hashlib
import json
from typing import Any


class Refusal(Exception):
    """Something that the instructor must put right. The message says what, and how."""


def digest(*parts: Any) -> str:
    """A short stand-in for bytes, or for anything that JSON can hold."""
    total = hashlib.sha256()
    for part in parts:
        total.update(part if isinstance(part, bytes) else json.dumps(part).encode())
    return total.hexdigest()[:20]
