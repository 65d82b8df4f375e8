"""Write the nbgrader course: python -m tools.course [FOLDER]."""

import argparse
import sys
from pathlib import Path

from tools.course.folder import InUse, write
from tools.site.edition import Edition

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=Path("_build/course"))
    folder = parser.parse_args().folder
    try:
        write(folder, Edition.from_environment().site)
    except (InUse, OSError, ValueError) as error:
        sys.exit(str(error))
    print(f"Wrote {folder}. Copy it to a place of your own, and follow the README.md in it.")
