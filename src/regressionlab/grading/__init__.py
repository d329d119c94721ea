"""Extensions to nbgrader. Nothing on the student's side imports this package.

`batch` takes each submission through `reading`, `rebuilding`, `marking` (in one of the `kernels`)
and `storing`. `hooks` plugs that into nbgrader, and `commands` into our own command.
"""


class Refusal(Exception):
    """Something that the instructor must put right. The message says what, and how."""
