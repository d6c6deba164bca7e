"""A model's file: a NumPy archive of plain arrays, which runs no code, with its kind and format version."""

import io
import os
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from topicrawl.errors import FolderError, InputError
from topicrawl.models.drafts import replacing

Arrays = dict[str, NDArray[Any]]
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, AttributeError, TypeError, ValueError)


@dataclass(frozen=True, slots=True)
class ModelFormat:
    kind: str
    version: int
    maker: str
    """The command that writes such a file."""

    def pack(self, arrays: Mapping[str, NDArray[Any]]) -> bytes:
        entries: dict[str, Any] = {**arrays, self._entry: self.version}
        np.savez_compressed(file := io.BytesIO(), **entries)
        return file.getvalue()

    @contextmanager
    def unpack(self, data: bytes, source: str) -> Iterator[Arrays]:
        """Whatever goes wrong in using the arrays is reported as damage to the file."""
        try:
            arrays = dict(np.lib.npyio.NpzFile(io.BytesIO(data), allow_pickle=False))
            if (version := int(arrays.pop(self._entry))) <= self.version:
                yield arrays
                return
        except _DAMAGE:
            raise InputError(f"{source} is no {self.kind}, or is damaged. `{self.maker}` makes one.") from None
        raise InputError(f"{source} has format {version}, and this topicrawl reads up to {self.version}. Upgrade it.")

    @property
    def _entry(self) -> str:
        return f"topicrawl_{self.kind.lower().replace(' ', '_')}"


def read_model(path: str | os.PathLike[str], what: str = "model") -> bytes:
    try:
        return Path(path).expanduser().read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read the {what} {path}: {error.strerror}. Check the path.") from None


def write_model(path: str | os.PathLike[str], data: bytes, what: str = "model") -> None:
    """An earlier model there is replaced only when the new one is whole."""
    try:
        with replacing(Path(path).expanduser()) as draft:
            draft.write_bytes(data)
    except OSError as error:
        raise FolderError(f"Cannot write the {what} {path}: {error.strerror}. Give another place.") from error
