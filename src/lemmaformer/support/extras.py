"""Say which extra to install when an optional package is missing."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap the imports of optional packages."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"this needs the package {error.name!r}, from lemmaformer's {extra!r} extra. "
            f'In a clone of the repository, run: pip install ".[{extra}]" '
            f'(or, with the wheel: pip install "<wheel file>[{extra}]")',
            name=error.name,
        ) from None
