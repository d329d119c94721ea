"""The marking page's server: on loopback, behind a token, and one request at a time."""

import asyncio
import contextlib
import json
import secrets
import socket
from collections.abc import Callable
from pathlib import Path
from typing import Any

from sqlalchemy.exc import OperationalError
from tornado import httpserver, netutil, web

from regressionlab.grading import Refusal, workspace
from regressionlab.grading.assignment import Assignment
from regressionlab.grading.gradebook.markbook import MarkBook
from regressionlab.grading.marking import changes, page_data, page_html, saving
from regressionlab.grading.running.exam import Exam


class Desk:
    """Answers the page's requests."""

    def __init__(self, book: MarkBook, marker: str) -> None:
        self.book, self.page = book, page_html.page(book.assignment, marker)
        self._lesson_as_read = self._lesson_files()

    def _lesson_files(self) -> dict[Path, int]:
        assignment = self.book.assignment
        paths = [*assignment.lesson.folder.rglob("*"), assignment.work / "seed"]
        return {p: p.stat().st_mtime_ns for p in paths if p.is_file() and p.suffix != ".pyc"}

    def present_book(self) -> MarkBook:
        """The master may be edited while the page is open."""
        if (files := self._lesson_files()) != self._lesson_as_read:
            old = self.book
            exam = Exam(Assignment(old.assignment.course, old.assignment.name))
            self.book, self._lesson_as_read = MarkBook(exam, old.gradebook), files
        return self.book

    def sheet(self, _: Any = None) -> Any:
        return page_data.sheet(self.present_book())

    def answer(self, asked: Any) -> Any:
        return page_data.answer(self.present_book(), asked["student"], asked["key"])

    def save(self, asked: Any) -> Any:
        book = self.present_book()
        return [saving.save(book, change) for change in changes.read_all(book, asked)]

    def rubric(self, asked: Any) -> Any:
        items = list(map(changes.read_item, asked["items"]))
        self.present_book().rubrics.edit(asked["key"], items, asked["removed"])
        return self.sheet()


class _Handler(web.RequestHandler):
    def initialize(self, desk: Desk, token: str) -> None:
        self.desk, self.token = desk, token

    def prepare(self) -> None:
        self.set_header("Cache-Control", "no-store")
        self.set_header("X-Frame-Options", "DENY")
        if not secrets.compare_digest(self.get_argument("token", "").encode(), self.token.encode()):
            self._refuse(403, "Open the address that `regressionlab mark` printed last.")

    def get(self, _: str | None) -> None:
        self.finish(self.desk.page)

    def post(self, request: str | None) -> None:
        try:
            result = getattr(self.desk, request or "sheet")(json.loads(self.request.body))
            self.finish({"result": result})
        except OperationalError as error:
            self._refuse(503, f"The gradebook cannot be written: {error.orig}.")
        except (Refusal, OSError) as error:
            self._refuse(503, str(error))
        except (ValueError, LookupError, TypeError) as error:
            self._refuse(400, f"The request was not understood: {error}.")
        finally:
            self.desk.book.gradebook.db.rollback()  # so that the next request reads afresh

    def _refuse(self, status: int, reason: str) -> None:
        self.set_status(status)
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        self.finish(reason)


def listen(assignment: Assignment, port: int | None) -> list[socket.socket]:
    """On the last port if it is free, since a browser files unsent marks under the port."""
    memo = assignment.work / "marking" / f"{assignment.name}.port"
    sockets = []
    if port is None:
        with contextlib.suppress(OSError, ValueError):
            sockets = netutil.bind_sockets(int(memo.read_text()), "127.0.0.1")
    try:
        sockets = sockets or netutil.bind_sockets(port or 0, "127.0.0.1")
    except (OSError, OverflowError) as error:
        raise Refusal(f"Port {port} cannot be used: {error}") from None
    if port or not memo.exists():
        workspace.write(memo, str(sockets[0].getsockname()[1]))
    return sockets


async def serve(desk: Desk, sockets: list[socket.socket], announce: Callable[[str], None]) -> None:
    """Until it is interrupted. Each run has a new token."""
    token = secrets.token_urlsafe(24)
    route = "/(sheet|answer|save|rubric)?", _Handler, {"desk": desk, "token": token}
    application = web.Application([route], log_function=lambda _: None)
    httpserver.HTTPServer(application).add_sockets(sockets)
    announce(f"http://127.0.0.1:{sockets[0].getsockname()[1]}/?token={token}")
    await asyncio.Event().wait()
