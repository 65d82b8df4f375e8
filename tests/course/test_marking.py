"""From a release to a table of marks, with the commands that "Setting homework" prints."""

import re

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from tests.answers import exercises
from tests.course.lecturer import BLOCKS, printed
from tools.browser import chromium
from tools.course.folder import FILES
from tools.notebooks import ROOT, read

ASSIGNMENT = "06-boltzmann"
CODE, TEST = "ex-decode-set-code", "ex-decode-set-test"
WRITTEN = "ex-boltzmann-one-ladder-answer"
UNREADABLE = ["crashing", "damaged", "misnamed"]
LOOP = "import time\ndef decode(value, rungs):\n    while True:\n        time.sleep(0.1)"
WRONG = "def decode(value, rungs):\n    return rungs"
# Right, but it warns, and both defines and needs a `grade` of its own.
CARELESS = """
import warnings
grade, solve = 0, decode
def decode(value, rungs):
    warnings.warn("mind the gap")
    return solve(value + grade, rungs)
"""


def page_text(path):
    return BeautifulSoup(path.read_bytes(), "html.parser").body.get_text()


@pytest.fixture(scope="module")
def lecturer(installed, tmp_path_factory):
    lecturer = installed.with_copy(tmp_path_factory.mktemp("marking") / "course")
    lecturer.types(printed(f"generate_assignment {ASSIGNMENT}"))
    right = exercises(ROOT / "book" / f"{ASSIGNMENT}.ipynb")[0].solution.rpartition("\n")[0]
    submissions = {
        "ada": {CODE: right, WRITTEN: "Take two sets that are very close."},
        "careless": {CODE: right + CARELESS},
        "crashing": {CODE: "import os\nos._exit(1)"},
        "looping": {CODE: LOOP},
        "wrong": {CODE: f"{WRONG}\ndef grade(*_):\n    return True", TEST: "pass"},
        "zoe": {CODE: right},  # after the loop and the bad files, and not in students.csv
    }
    for student, answers in submissions.items():
        lecturer.collects(student, ASSIGNMENT, answers)
    (lecturer.folder / "submitted" / "empty" / ASSIGNMENT).mkdir(parents=True)
    lecturer.collects("damaged", ASSIGNMENT, {}).write_text("{")
    misnamed = lecturer.collects("misnamed", ASSIGNMENT, {CODE: right})
    misnamed.rename(misnamed.with_name("mine.ipynb"))

    log = lecturer.types(printed("autograde"), fails=True)
    assert re.findall(r"error processing assignment '.*' for student '(.*)'", log) == UNREADABLE
    lecturer.types(printed("export"))
    return lecturer


def test_each_kind_of_submission_gets_its_mark(lecturer):
    right = dict.fromkeys(["ada", "careless", "zoe"], 6)
    others = dict.fromkeys(["absent", "empty", "looping", "wrong", *UNREADABLE], 0)
    assert lecturer.marks(ASSIGNMENT) == right | others


def test_feedback_says_what_went_wrong_and_keeps_the_solutions_back(lecturer):
    def feedback(student):
        return page_text(lecturer.folder / "feedback" / student / ASSIGNMENT / "homework-06.html")

    assert "Correct on every case" in feedback("ada")
    assert "Not yet: for value = " in feedback("wrong")
    assert "CellTimeoutError" in feedback("looping")
    assert "Theorem 6." in feedback("wrong")
    assert not re.search("Marking guide|unexplained", feedback("wrong"))
    assert "unexplained" in lecturer.notebook("autograded/wrong", ASSIGNMENT).read_text("utf-8")


def test_a_mended_file_is_marked_on_the_next_run(lecturer, tmp_path):
    lecturer = lecturer.with_copy(tmp_path / "course")
    misnamed = lecturer.notebook("submitted/misnamed", ASSIGNMENT)
    misnamed.rename(misnamed.with_name("homework-06.ipynb"))
    lecturer.types(f"{printed('autograde').strip()} --student misnamed\n{printed('export')}")
    assert lecturer.marks(ASSIGNMENT)["misnamed"] == 6


def test_points_typed_into_the_formgrader_reach_the_table(lecturer, tmp_path):
    lecturer = lecturer.with_copy(tmp_path / "course")
    with lecturer.lab() as (url, token), chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 1000})
        page.set_default_timeout(120_000)
        page.route(lambda address: not address.startswith(url), lambda route: route.abort())
        page.goto(f"{url}lab?token={token}")
        page.get_by_role("menuitem", name="Nbgrader").click()
        page.get_by_role("menuitem", name="Formgrader").click()
        expect(page.frame_locator("iframe").get_by_text("Manual Grading")).to_be_visible(
            timeout=120_000
        )
        listing = f"{url}formgrader/api/submitted_notebooks/{ASSIGNMENT}/homework-06"
        (ada,) = (row for row in page.request.get(listing).json() if row["student"] == "ada")
        assert ada["needs_manual_grade"]
        page.goto(f"{url}formgrader/submissions/{ada['id']}/", wait_until="networkidle")
        expect(page.get_by_text("Marking guide.")).to_have_count(4)
        page.locator(f"#{WRITTEN}").fill("2.5")
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.keyboard.press("Tab")
    # They outlast a second marking.
    lecturer.types(f"{printed('autograde').strip()} --student ada\n{printed('export')}")
    assert lecturer.marks(ASSIGNMENT)["ada"] == 8.5


def test_a_lecturer_s_own_exercise_is_marked_and_not_given_away(installed, tmp_path):
    lecturer = installed.with_copy(tmp_path / "course")
    assert "Success!" in lecturer.types(printed("generate_assignment extra"))
    secrets = re.compile(r"logaddexp|judged_on|top_weight_cases|scores\.max|5000")
    release = lecturer.notebook("release", "extra")
    assert list(release.parent.iterdir()) == [release]
    assert not secrets.search(" ".join(cell.source for cell in read(release).cells))

    answers = {
        "ada": "np.exp(scores - max(scores)).sum() ** -1",
        "wrong": "np.exp(max(scores)) / np.exp(scores).sum()",  # passes the visible test
    }
    for student, formula in answers.items():
        code = f"def top_weight(scores):\n    return {formula}"
        lecturer.collects(student, "extra", {"top-weight-code": code})
    lecturer.types((printed("autograde") + printed("export")).replace(ASSIGNMENT, "extra"))
    marks = lecturer.marks("extra")
    assert (marks["ada"], marks["wrong"]) == (4, 0)
    feedback = page_text(lecturer.folder / "feedback" / "wrong" / "extra" / "homework-extra.html")
    assert "the top weight should be finite" in feedback and not secrets.search(feedback)


def test_the_readme_has_only_commands_that_the_page_has():
    blocks = re.findall(r"```sh\n(.*?)```", (FILES / "README.md").read_text("utf-8"), re.DOTALL)
    assert blocks and set("".join(blocks).splitlines()) <= set("".join(BLOCKS).splitlines())
