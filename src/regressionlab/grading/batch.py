"""Grade an assignment's submissions. Killed at any moment, it can simply be run again."""

import contextlib
import copy
import fcntl
import queue
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from pathlib import PurePosixPath

from tqdm import tqdm
from traitlets import Bool, Float, Int
from traitlets.config import LoggingConfigurable

from regressionlab import sources
from regressionlab.checking import Status, Verdict
from regressionlab.grading import Refusal, digest, pictures
from regressionlab.grading.assignment import Assignment
from regressionlab.grading.cells import Unreadable
from regressionlab.grading.gradebook import results
from regressionlab.grading.gradebook.facts import Grading
from regressionlab.grading.gradebook.markbook import MarkBook
from regressionlab.grading.gradebook.results import Run
from regressionlab.grading.intake import submitted_files, which_notebook
from regressionlab.grading.running.earlier_releases import EarlierReleases, Work
from regressionlab.grading.running.exam import Exam
from regressionlab.grading.running.examining import Examiner, Judged
from regressionlab.grading.running.kernels import confinement, probe
from regressionlab.grading.running.kernels.client import Launcher
from regressionlab.grading.running.kernels.pool import USUAL_JOBS, Pool
from regressionlab.grading.running.rebuilding import rebuild


class Grader(LoggingConfigurable):
    """Its settings go in `nbgrader_config.py`, as `c.Grader.seconds = 30`."""

    confine = Bool(True, help="Confine submitted code, or give it your rights.").tag(config=True)
    seconds = Float(20, help="Processor time for a statement or an answer.").tag(config=True)
    jobs = Int(USUAL_JOBS, min=1, help="Submissions at once.").tag(config=True)

    def prove(self, exam: Exam) -> None:
        """Refuse unless the model solutions earn full marks. They need no confinement."""
        try:
            confinement.require(exam.assignment.work.parent)
            confine = self.confine
        except Refusal:
            confine = False
        with contextlib.closing(Launcher(confine)) as launcher:
            self._examiners(exam, launcher)

    def grade(
        self, book: MarkBook, students: list[str], force: bool = False, pool: Pool | None = None
    ) -> list[str]:
        """Grade those whose result is out of date, and return them."""
        exam, assignment = book.exam, book.assignment
        if self.confine:
            for warning in confinement.require(assignment.work.parent):
                self.log.warning(warning)
        with contextlib.ExitStack() as stack:
            stack.enter_context(exclusively(assignment))
            pool = pool or stack.enter_context(contextlib.closing(Pool()))
            releases = list(sources.kept_releases(assignment.work, assignment.name))
            blank = Grading(
                exam_digest=exam.marks_depend_on,
                wording_digest=digest(exam.messages_depend_on, self.seconds, releases),
            )
            launchers = pool.take(max(min(self.jobs, len(students)), 1), self.confine)
            if self.confine:
                probe.prove(launchers[0], assignment.masters[0].path, assignment.work)
            examiners = self._examiners(exam, launchers[0])
            book.register()
            due = [student for student in students if force or _is_due(book, student, blank)]
            runs = stack.enter_context(contextlib.closing(_runs(examiners, launchers, due, blank)))
            for run in tqdm(runs, assignment.name, len(due), disable=not due):
                results.store(book, run)
        return due

    def _examiners(self, exam: Exam, launcher: Launcher) -> list[Examiner]:
        examiners = [Examiner(exam, master, self.seconds) for master in exam.assignment.masters]
        for examiner in examiners:
            examiner.prove(launcher)
        return examiners


def _is_due(book: MarkBook, student: str, blank: Grading) -> bool:
    """`blank` has today's digests."""
    assignment, last = book.assignment, book.grading_of(student)
    if (last.exam_digest, last.wording_digest) != (blank.exam_digest, blank.wording_digest):
        return True
    graded = assignment.folder("autograded", student)
    if not all((graded / master.path.name).exists() for master in assignment.masters):
        return True
    files = submitted_files.files_in(assignment.folder("submitted", student))
    return last.files_digest != submitted_files.fingerprint(files)


def _runs(
    examiners: list[Examiner], launchers: list[Launcher], students: list[str], blank: Grading
) -> Generator[Run, None, None]:
    """Each worker thread drives one launcher. Only a few runs are ever held at once."""
    idle: queue.SimpleQueue[Launcher] = queue.SimpleQueue()
    for launcher in launchers:
        idle.put(launcher)
    threads, waiting = ThreadPoolExecutor(len(launchers)), deque(students)
    running: set[Future[Run]] = set()
    earlier = EarlierReleases(examiners[0].exam, examiners[0].seconds)

    def work(student: str) -> Run:
        launcher, run = idle.get(), Run(student, copy.deepcopy(blank))
        try:
            _examine(examiners, earlier, launcher, run)
        except Unreadable as problem:
            run.grading.problem = str(problem)
        finally:
            idle.put(launcher)
        return run

    try:
        while waiting or running:
            while waiting and len(running) < 3 * len(launchers):
                running.add(threads.submit(work, waiting.popleft()))
            done, running = wait(running, return_when=FIRST_COMPLETED)
            yield from (future.result() for future in done)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)


def _examine(
    examiners: list[Examiner], earlier: EarlierReleases, launcher: Launcher, run: Run
) -> None:
    assignment, grading = examiners[0].exam.assignment, run.grading
    files = submitted_files.files_in(assignment.folder("submitted", run.student))
    grading.files_digest = submitted_files.fingerprint(files)
    run.submission = submission = which_notebook.choose(assignment, files)
    grading.notebooks, grading.other_files = submission.chosen, list(submission.others)
    grading.notes += submission.notes
    releases = {r for cells in submission.notebooks.values() for c in cells for r in c.releases}
    linkable = {name: data for name, data in submission.others.items() if isinstance(data, bytes)}
    for examiner in examiners:
        master, beside = examiner.master, {}
        cells = submission.notebooks.get(master.name, [])
        cells = [pictures.with_linked_files(cell, linkable) for cell in cells]
        run.rebuilt[master] = rebuilt = rebuild(assignment, master, cells)
        if master.name in submission.chosen:
            grading.notes += rebuilt.notes
            beside = _files_beside(files, submission.chosen[master.name])
            run.judged |= examiner.examine(launcher, rebuilt, beside)
        else:
            grading.notes.append(f"did not hand in {master.path.name}")
            for question in master.questions:
                if question.kind == "check":
                    verdict = Verdict(question.name, Status.NOT_ATTEMPTED)
                    run.judged[question.key] = Judged(verdict, 0)
        work = Work(master, cells, beside, rebuilt.missing, run.judged)
        run.waits |= earlier.reasons_to_wait(work, releases, launcher)


def _files_beside(files: submitted_files.Files, notebook: str) -> dict[str, bytes]:
    """What the notebook could open where the student had it."""
    folder = PurePosixPath(notebook).parent
    paths = ((PurePosixPath(name), data) for name, data in submitted_files.unpacked(files).items())
    return {
        str(path.relative_to(folder)): data
        for path, data in paths
        if path.is_relative_to(folder)
        and isinstance(data, bytes)
        and not submitted_files.is_notebook(path)
    }


@contextlib.contextmanager
def exclusively(assignment: Assignment) -> Iterator[None]:
    with open(assignment.work / "grading.lock", "w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Refusal("Another grader is at work in this course. Wait for it to end.") from None
        yield
