from regressionlab.grading.workspace import database_url, prepare

c = get_config()
work = prepare(__file__)

c.CourseDirectory.course_id = "regressionlab"
c.CourseDirectory.root = str(work.parent)
c.CourseDirectory.source_directory = "notebooks"
c.CourseDirectory.release_directory = "work/release"
c.CourseDirectory.submitted_directory = "work/submitted"
c.CourseDirectory.autograded_directory = "work/autograded"
c.CourseDirectory.feedback_directory = "work/feedback"
c.CourseDirectory.solution_directory = "work/solution"
c.CourseDirectory.db_url = database_url(work / "gradebook.db")
c.Exchange.root = str(work / "exchange")
c.Exchange.cache = str(work / "cache")

# The safeguards that docs/grading.md describes.
c.GenerateAssignment.exporter_class = "regressionlab.grading.hooks.Release"
c.ExchangeFactory.collect = "regressionlab.grading.hooks.Collect"
c.ExchangeCollect.update = True
c.Autograde.exporter_class = "regressionlab.grading.hooks.Autograde"
c.GenerateFeedback.exporter_class = "regressionlab.grading.hooks.Feedback"
c.ExchangeFactory.release_feedback = "regressionlab.grading.hooks.ReturnFeedback"
c.ExportApp.plugin_class = "regressionlab.grading.hooks.Export"
c.HTMLExporter.filters = {"markdown2html": "regressionlab.grading.rendering.for_formgrader"}
