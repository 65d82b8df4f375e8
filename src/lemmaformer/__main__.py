"""python -m lemmaformer check, which runs the book's ledger."""

import sys

from lemmabook.checking.command_line import main

if __name__ == "__main__":
    sys.exit(main())
