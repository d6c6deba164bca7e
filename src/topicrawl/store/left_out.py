"""Counts what an import passes over."""

from collections import Counter

_MAX_NAMED = 6


class LeftOut:
    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()

    def add(self, kind: str, count: int = 1) -> None:
        self._counts[kind] += count

    def describe(self) -> str | None:
        if not (total := self._counts.total()):
            return None
        kinds = ", ".join(f"{kind}: {count:,}" for kind, count in (+self._counts).most_common(_MAX_NAMED))
        return f"The import skipped {total:,} of the files and records, which are no pages ({kinds})."
