"""Extensions to nbgrader. Nothing on the student's side imports this package."""
