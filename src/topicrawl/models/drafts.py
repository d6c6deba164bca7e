"""Writes a file under another name first, so that it is never seen half written."""

import glob
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_TOKEN_BYTES = 4
_ABANDONED_SECONDS = 3600


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft that takes the file's place only when it is complete. A pipe or a device is written to directly.

    Each writer has a draft of its own, so two cannot mix. Those that killed writers have left are cleared away.
    """
    if path.exists() and not path.is_file():
        yield path
        return
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{secrets.token_hex(_TOKEN_BYTES)}.part")
    try:
        draft.touch()
        for earlier in path.parent.glob(f".{glob.escape(path.name)}.{'[0-9a-f]' * 2 * _TOKEN_BYTES}.part"):
            with suppress(OSError):
                if earlier.stat().st_mtime < draft.stat().st_mtime - _ABANDONED_SECONDS:
                    earlier.unlink()
        yield draft
        draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()
