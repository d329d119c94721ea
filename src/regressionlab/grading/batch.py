"""Grade an assignment's submissions. Killed at any moment, it can simply be run again."""

import contextlib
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
from regressionlab.grading import Refusal, digest
from regressionlab.grading.assignment import Assignment
from regressionlab.grading.cells import Unreadable
from regressionlab.grading.gradebook import penalties, records, rows
from regressionlab.grading.gradebook.records import Record
from regressionlab.grading.gradebook.storing import Result, store
from regressionlab.grading.intake import choosing, reading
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
        self, exam: Exam, students: list[str], force: bool = False, pool: Pool | None = None
    ) -> list[str]:
        """Grade those whose result is out of date, and return them."""
        assignment = exam.assignment
        for warning in confinement.require(assignment.work.parent) if self.confine else ():
            self.log.warning(warning)
        with contextlib.ExitStack() as stack:
            stack.enter_context(exclusively(assignment))
            pool = pool or stack.enter_context(contextlib.closing(Pool()))
            kept = list(sources.kept_releases(assignment.work, assignment.name))
            grader = digest(exam.messages_depend_on, self.seconds, kept)
            stamp = Record(exam=exam.marks_depend_on, grader=grader)
            launchers = pool.take(max(min(self.jobs, len(students)), 1), self.confine)
            if self.confine:
                probe.prove(launchers[0], assignment.masters[0].path, assignment.work)
            examiners = self._examiners(exam, launchers[0])
            book = stack.enter_context(assignment.gradebook())
            rows.register(assignment, book)
            ledger = rows.Ledger(assignment, book)
            known = ledger.students()
            due = [
                s
                for s in students
                if force or not _is_current(assignment, s, stamp, known.get(s, False))
            ]
            results = stack.enter_context(
                contextlib.closing(_results(examiners, launchers, due, stamp))
            )
            for result in tqdm(results, assignment.name, len(due), disable=not due):
                store(assignment, ledger, result, result.student in known)
            penalties.update(assignment, book)
        return due

    def _examiners(self, exam: Exam, launcher: Launcher) -> list[Examiner]:
        examiners = [Examiner(exam, master, self.seconds) for master in exam.assignment.masters]
        for examiner in examiners:
            examiner.prove(launcher)
        return examiners


def _is_current(assignment: Assignment, student: str, stamp: Record, has_rows: bool) -> bool:
    record, folder = records.load(assignment, student), assignment.folder("autograded", student)
    return (
        (record.exam, record.grader) == (stamp.exam, stamp.grader)
        and has_rows
        and all((folder / master.path.name).exists() for master in assignment.masters)
        and record.work
        == reading.fingerprint(reading.files_in(assignment.folder("submitted", student)))
    )


def _results(
    examiners: list[Examiner], launchers: list[Launcher], students: list[str], stamp: Record
) -> Generator[Result, None, None]:
    """Each worker thread drives one launcher. Only a few results are ever held at once."""
    idle: queue.SimpleQueue[Launcher] = queue.SimpleQueue()
    for launcher in launchers:
        idle.put(launcher)
    threads, waiting = ThreadPoolExecutor(len(launchers)), deque(students)
    running: set[Future[Result]] = set()
    earlier = EarlierReleases(examiners[0].exam, examiners[0].seconds)

    def work(student: str) -> Result:
        launcher, result = idle.get(), Result(student, Record(exam=stamp.exam, grader=stamp.grader))
        try:
            _examine(examiners, earlier, launcher, result)
        except Unreadable as problem:
            result.record.problem = str(problem)
        finally:
            idle.put(launcher)
        return result

    try:
        while waiting or running:
            while waiting and len(running) < 3 * len(launchers):
                running.add(threads.submit(work, waiting.popleft()))
            done, running = wait(running, return_when=FIRST_COMPLETED)
            yield from (future.result() for future in done)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)


def _examine(
    examiners: list[Examiner], earlier: EarlierReleases, launcher: Launcher, result: Result
) -> None:
    assignment, record = examiners[0].exam.assignment, result.record
    files = reading.files_in(assignment.folder("submitted", result.student))
    record.work = reading.fingerprint(files)
    result.submission = submission = choosing.choose(assignment, files)
    record.chosen, record.files = submission.chosen, list(submission.others)
    record.notes += submission.notes
    releases = {r for cells in submission.notebooks.values() for c in cells for r in c.releases}
    for examiner in examiners:
        master, beside = examiner.master, {}
        cells = submission.notebooks.get(master.name, [])
        result.rebuilt[master] = rebuilt = rebuild(assignment, master, cells)
        if master.name in submission.chosen:
            record.notes += rebuilt.notes
            beside = _files_beside(files, submission.chosen[master.name])
            result.judged |= examiner.examine(launcher, rebuilt, beside)
        else:
            record.notes.append(f"did not hand in {master.path.name}")
            for question in (q for q in master.questions if q.kind == "check"):
                result.judged[question.key] = Judged(
                    Verdict(question.name, Status.NOT_ATTEMPTED), 0
                )
        work = Work(master, cells, beside, rebuilt.missing, result.judged)
        result.waits |= earlier.reasons_to_wait(work, releases, launcher)


def _files_beside(files: reading.Files, notebook: str) -> dict[str, bytes]:
    """What the notebook could open where the student had it."""
    folder = PurePosixPath(notebook).parent
    paths = ((PurePosixPath(name), data) for name, data in reading.unpacked(files).items())
    return {
        str(path.relative_to(folder)): data
        for path, data in paths
        if path.is_relative_to(folder) and isinstance(data, bytes) and not reading.is_notebook(path)
    }


@contextlib.contextmanager
def exclusively(assignment: Assignment) -> Iterator[None]:
    with open(assignment.work / "grading.lock", "w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Refusal("Another grader is at work in this course. Wait for it to end.") from None
        yield
