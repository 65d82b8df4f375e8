import pytest

from tests.course.lecturer import Lecturer, printed
from tools.course.folder import write

CLASS = ["ada", "absent", "careless", "empty", "looping", "misnamed", "wrong"]


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """A course with its own environment and a class. Tests work in copies of it."""
    folder = tmp_path_factory.mktemp("lecturer") / "course"
    write(folder, site="")
    with (folder / "students.csv").open("a", encoding="utf-8") as roll:
        roll.writelines(f"{name},{name.title()},Student,{name}@example.org\n" for name in CLASS)
    lecturer = Lecturer(folder, folder)
    lecturer.types(printed("pip install"))
    return lecturer
