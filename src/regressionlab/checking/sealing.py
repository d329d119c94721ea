"""Keep by-hand values and picks out of sight: each opens only for a guess that is at or near it.

So reading a bank tells a student nothing that guessing through `check` would not.
"""

import base64
import hashlib
import struct
from dataclasses import dataclass
from typing import Any

import numpy as np

from regressionlab.checking.forms import to_three_digits

_MOST_BOXES = 5


@dataclass
class Sealed:
    """An array of numbers. Each entry has a box for every rough value that a near guess can have.

    An entry with no boxes stands for any number.
    """

    salt: str
    form: Any  # zeros, of the array's shape and type
    boxes: list[dict[str, str]]

    def agrees(self, guess: Any) -> Any:
        """For each entry of a guess of the right form: is it right to three significant digits?"""
        given, true = self._opened(guess)
        opens = np.array([self._open(n, entry) is not None for n, entry in enumerate(given)], bool)
        agrees = to_three_digits(given, true) | (opens & ~np.isfinite(given))
        is_free = [not boxes for boxes in self.boxes]
        return np.reshape(agrees | is_free, np.shape(self.form))

    def is_close(self, guess: Any) -> bool:
        """Whether a guess is right to 1%, or to two decimal places."""
        given, true = self._opened(guess)
        return bool(np.allclose(given, true, rtol=0.01) or np.allclose(given, true.round(2)))

    def _opened(self, guess: Any) -> tuple[Any, Any]:
        """The guess's entries, and the true ones. Those that stay sealed are NaN."""
        given = np.ravel(guess).astype(float)
        return given, np.array([self._open(n, entry) for n, entry in enumerate(given)], dtype=float)

    def _open(self, number: int, guess: float) -> float | None:
        word = f"{self.salt}/{number}/{_roughly(guess)}"
        box = self.boxes[number].get(_label(word))
        return None if box is None else float(struct.unpack("<d", _unlock(word, box))[0])


def seal(salt: str, entries: Any, decoys: bool = True) -> Sealed:
    """`entries` is an array, in which `...` may stand for any number.

    Without decoys, the number of boxes would tell a 0 or a `False` from other entries.
    """
    boxes: list[dict[str, str]] = []
    for number, entry in enumerate(np.ravel(entries)):
        rough = [] if entry is ... else sorted(set(map(_roughly, _near(float(entry)))))
        if rough and decoys:
            rough += [f"decoy {n} of {entry}" for n in range(_MOST_BOXES - len(rough))]
        words = [f"{salt}/{number}/{value}" for value in rough]
        boxes.append(dict(sorted((_label(w), _lock(w, struct.pack("<d", entry))) for w in words)))
    kind = bool if np.asarray(entries).dtype == bool else float
    return Sealed(salt, np.zeros(np.shape(entries), kind), boxes)


def seal_objections(salt: str, objections: dict[str, str]) -> dict[str, str]:
    """All come out equally long, also the empty one of the right option."""
    texts = {option: text.encode() for option, text in objections.items()}
    length = max(map(len, texts.values()))
    return {option: _lock(f"{salt}/{option}", text.ljust(length)) for option, text in texts.items()}


def objection_to(salt: str, option: str, sealed: dict[str, str]) -> str:
    return _unlock(f"{salt}/{option}", sealed[option]).decode().rstrip()


def _near(entry: float) -> list[float]:
    """Guesses that have, between them, every rough value that is right or close."""
    return [round(entry, 2), *(entry * np.linspace(0.989, 1.011, 9))]


def _roughly(number: float) -> str:
    return "0" if abs(number) <= 1e-6 else f"{number:.1e}"


def _label(word: str) -> str:
    return hashlib.sha256(word.encode()).hexdigest()[:10]


def _lock(word: str, content: bytes) -> str:
    return base64.b64encode(_masked(word, content)).decode()


def _unlock(word: str, box: str) -> bytes:
    return _masked(word, base64.b64decode(box))


def _masked(word: str, content: bytes) -> bytes:
    """Doing this twice gives the content back."""
    mask = hashlib.shake_256(word.encode()).digest(len(content))
    return bytes(a ^ b for a, b in zip(content, mask, strict=True))
