"""A journal of the URLs that were requested since the last commit.

Without it, a crawl that was killed could spend the same place in its budget on a different URL, and the server would
see more pages than were allowed. A claim is written before its request is sent, and the next commit makes it redundant.
"""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple


class Claim(NamedTuple):
    url: str
    depth: int
    role: int


class ClaimJournal:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._file = path.open("ab", buffering=0)

    def read(self) -> list[Claim]:
        claims = []
        for line in self._path.read_bytes().splitlines():
            with suppress(ValueError, TypeError):  # A torn line's request was never sent.
                claims.append(Claim(*json.loads(line)))
        return claims

    def add(self, claim: Claim) -> None:
        self._file.write(json.dumps(claim).encode() + b"\n")

    def clear(self) -> None:
        self._file.truncate(0)

    def close(self) -> None:
        self._file.close()
        if not self._path.stat().st_size:
            self._path.unlink()
