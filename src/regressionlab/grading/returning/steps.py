"""What an instructor must do on each platform, in the platform's own words."""

MARKS = {
    "canvas": 'in Grades, choose "Import"',
    "moodle": 'upload this first. Under "View all submissions", choose "Upload grading worksheet". '
    "If you have uploaded marks or feedback since you downloaded the worksheet, also tick "
    '"Allow updating records that have been modified more recently"',
    "blackboard": 'in the Gradebook, choose to upload grades (in Original, under "Work Offline")',
    "brightspace": 'in Grades, choose "Import"',
}
FEEDBACK = {
    "canvas": 'on the assignment\'s page, choose "Re-Upload Submissions"',
    "moodle": 'after the worksheet, under "View all submissions", choose '
    '"Upload multiple feedback files in a zip"',
    "brightspace": 'on the assignment\'s list of submissions, choose "Add Feedback Files"',
}
BEFORE_MOODLE = (
    'In the assignment\'s settings on Moodle, under "Feedback types", tick "Feedback files" and '
    '"Offline grading worksheet". Both are off by default.'
)
AFTER_ANONYMOUS_MOODLE = (
    'Last, choose "Reveal student identities". Until then, no grade reaches the gradebook.'
)
USE_THE_WORKSHEET = (
    "It does not say what an assignment is out of, and importing it would lock the column. Give "
    'the assignment\'s worksheet instead: under "View all submissions", choose "Download grading '
    f'worksheet". {BEFORE_MOODLE}'
)
CANVAS_LATE_POLICY = "If the course has a late policy on Canvas, turn it off, or it deducts again."
