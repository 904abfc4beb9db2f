from pathlib import Path

c = get_config()  # noqa: F821

c.CourseDirectory.root = str(Path(__file__).resolve().parent)
c.CourseDirectory.course_id = "course"

# Floatbook course, format 1. With these lines, nbgrader's commands and Formgrader's buttons run
# students' code confined, write feedback without hidden tests, export no false 0, and take a
# submission's author and time from the system. nbgrader_config.json repeats them, so that they
# hold if this file is replaced or has an error.
c.Autograde.exporter_class = "floatgrade.plugins.doors.Door"
c.GenerateFeedback.exporter_class = "floatgrade.plugins.doors.Door"
c.ExportApp.plugin_class = "floatgrade.plugins.export.Export"
c.ExchangeFactory.collect = "floatgrade.plugins.exchange.Collect"
c.ExchangeFactory.release_feedback = "floatgrade.plugins.exchange.ReleaseFeedback"

c.FloatGrade.late_policy = "10% per day"
