"""A saved network is one .npz: its arrays, and a line of JSON. The API reference has the fields."""

import json
import os
import shutil
import zlib
from collections.abc import Mapping
from fractions import Fraction
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np

from lemmaformer.support.arrays import Array
from lemmaformer.support.inputs import exact_array

FilePath = str | os.PathLike[str]
FORMAT = 3  # 1 and 2 were pickles
MAX_BYTES = 2**31  # of all arrays, unpacked
EXACT = ".exact"  # ends the name of an array that holds line numbers of `fractions`
DAMAGE = BadZipFile, EOFError, MemoryError, OSError, RuntimeError, UnicodeError, zlib.error


def write(path: FilePath, fields: Mapping[str, Any]) -> None:
    """Replace the file in one step, so that a failure leaves the old one whole."""
    arrays = _packed(fields)
    _require_small(sum(array.nbytes for array in arrays.values()), "this network")
    path = Path(path).expanduser().resolve()
    if path.is_dir() or not path.parent.is_dir():
        raise ValueError(f"{path} must name a file in a folder that exists")
    draft = path.with_name(f".{os.urandom(8).hex()}.npz")
    try:
        with draft.open("xb") as file:
            np.savez_compressed(file, **arrays)  # type: ignore[arg-type]
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def read(path: FilePath) -> dict[str, Any]:
    """The fields that `write` was given."""
    with Path(path).expanduser().open("rb") as file:
        if not b"PK\x03\x04".startswith(file.read(4)):  # as every .npz begins
            raise ValueError(_foreign(path))
        try:
            with ZipFile(file) as archive:
                return _unpacked(_arrays(archive, path))
        except DAMAGE as error:
            raise ValueError(f"{path} is cut short or damaged: {error}") from None


def _arrays(archive: ZipFile, path: FilePath) -> dict[str, Array]:
    def array(name: str) -> Array:
        with archive.open(name) as member:
            try:
                return np.lib.format.read_array(member, allow_pickle=False)
            except ValueError as error:
                raise BadZipFile(error) from None

    if "lemmaformer_format.npy" not in archive.namelist():
        raise ValueError(_foreign(path))
    _require_small(sum(member.file_size for member in archive.infolist()), path)
    if (found := array("lemmaformer_format.npy").tolist()) != FORMAT:
        raise ValueError(
            f"{path} has format {found}, and this release reads format {FORMAT}. Install a newer "
            "lemmaformer."
        )
    return {name.removesuffix(".npy"): array(name) for name in archive.namelist()}


def _packed(fields: Mapping[str, Any]) -> dict[str, Array]:
    arrays, description, lines = {}, {}, dict[Fraction, int]()
    for name, value in fields.items():
        if not isinstance(value, np.ndarray):
            description[name] = value
        elif value.dtype == object:
            fractions = exact_array(value, f"to be saved, the weight {name}")
            numbers = [lines.setdefault(fraction, len(lines)) for fraction in fractions.flat]
            arrays[name + EXACT] = np.array(numbers, dtype=np.int32).reshape(value.shape)
        else:
            arrays[name] = value
    # In hexadecimal, since Python refuses to convert long numbers to decimal.
    table = "\n".join(f"{x.numerator:x}/{x.denominator:x}" for x in lines)
    return {
        "lemmaformer_format": np.array(FORMAT, dtype=np.int64),
        "description": np.array(json.dumps(description, default=str)),
        "fractions": np.array(table.encode()),
    } | arrays


def _unpacked(arrays: dict[str, Array]) -> dict[str, Any]:
    try:
        fields = dict(json.loads(arrays.pop("description").item()))
        pairs = (line.split(b"/") for line in arrays.pop("fractions").item().split())
        table = np.array([Fraction(int(a, 16), int(b, 16)) for a, b in pairs], dtype=object)
        for name, array in arrays.items():
            fields[name.removesuffix(EXACT)] = table[array] if name.endswith(EXACT) else array
    except (AttributeError, LookupError, TypeError, ValueError, ZeroDivisionError) as error:
        raise BadZipFile(repr(error)) from None
    return fields


def _require_small(size: int, what: FilePath) -> None:
    if size > MAX_BYTES:
        raise ValueError(f"{what} is too large: {size:,} bytes, and the limit is {MAX_BYTES:,}")


def _foreign(path: FilePath) -> str:
    return (
        f"{path} is not a network that net.save wrote. Open a pickle with pickle.load, and a "
        "state_dict with torch.load."
    )
