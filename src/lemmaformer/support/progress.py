"""A progress bar that appears only in a terminal, and only when the work turns out long."""

from collections.abc import Iterable
from typing import TypeVar

Item = TypeVar("Item")


def with_progress(items: Iterable[Item], description: str) -> Iterable[Item]:
    from tqdm import tqdm  # imported late, to keep `import lemmaformer` quick

    return tqdm(items, description, delay=2, disable=None, leave=False)
