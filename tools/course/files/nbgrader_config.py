"""nbgrader's settings for this course. Run nbgrader and JupyterLab in this folder."""

import runpy
from pathlib import Path

c = get_config()  # noqa: F821 (nbgrader provides it)

c.CourseDirectory.course_id = "lemma-by-lemma"
# Only nbgrader's own release and collect use this. On a JupyterHub, name the shared folder.
c.Exchange.root = str(Path(__file__).with_name("exchange"))

# A cell is interrupted after so many seconds, and marking goes on with the next.
c.Execute.timeout = 20

# Or a file that is handed in again keeps its old mark. Points given by hand are kept.
c.Autograde.force = True

mend_cells = runpy.run_path(str(Path(__file__).with_name("mend_cells.py")))["MendCells"]
c.Autograde.sanitize_preprocessors.prepend([mend_cells])

# nbgrader fails a test that writes to stderr, so a warning would cost a right answer its points.
c.IgnorePattern.enabled = True
c.IgnorePattern.pattern = r"(?s).*"

# Each starter has its own `return None`, after the solution's place.
c.ClearSolutions.code_stub = {"python": "...  # YOUR CODE HERE"}

# The marking guides are in read-only cells, where nbgrader expects them only in tasks.
c.ClearMarkScheme.enforce_metadata = False

# Students get their feedback without the marking guides and hidden tests.
# To show them either, delete its line.
c.GenerateFeedback.preprocessors = [
    "nbgrader.preprocessors.GetGrades",
    "nbgrader.preprocessors.ClearMarkScheme",
    "nbgrader.preprocessors.ClearHiddenTests",
    "nbconvert.preprocessors.CSSHTMLHeaderPreprocessor",
]
