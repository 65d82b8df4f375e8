"""Change what Sphinx and its extensions have no option for."""

from sphinx.errors import ExtensionError


def require(target: object, name: str) -> None:
    """Setting a name that its library no longer has would change nothing, and say nothing."""
    if not hasattr(target, name):
        raise ExtensionError(f"{target!r} has no {name} any more: update its use in tools/site")


def patch(target: object, name: str, value: object) -> None:
    require(target, name)
    setattr(target, name, value)
