"""Fingerprints of a page's text, for finding its likely duplicates. They depend on that page alone."""

import hashlib
import zlib
from dataclasses import dataclass

import numpy as np
from xxhash import xxh3_64_intdigest

# Stored fingerprints were made with these: changing one is a change of the folder's format.
_SHINGLE_WORDS = 3
_HASHES = 128
_BANDS, _BAND_HASHES = 20, 3  # Pages half alike share a band 93% of the time, pages 70% alike 99.98%.
_MULTIPLIERS = np.array([xxh3_64_intdigest(bytes([n])) & 0xFFFFFFFF | 1 for n in range(_HASHES)], np.uint32)[:, None]

_MIN_WORDS_FOR_SKETCH = 50
# Least estimated share of common shingles. Pages with different titles must be more alike.
_NEAR, _NEAR_WITH_SAME_TITLE = 0.7, 0.6
# Under one title, less is enough if nearly all of one text is in the other, as when that has comments below it.
_NEAR_WHEN_CONTAINED, _CONTAINED = 0.33, 0.85


@dataclass(frozen=True, slots=True)
class Fingerprint:
    content_hash: str
    """SHA-256 of the text."""
    sketch: bytes
    """MinHash of the text's shingles; empty for a short text."""
    title: str
    size: int
    """The number of distinct shingles in the sketch."""

    def buckets(self) -> list[int]:
        """Signed 64-bit keys, one of which a duplicate almost surely shares.

        Where many pages share their boilerplate the bands are full, and the two keys with the title find it.
        """
        size = 2 * _BAND_HASHES
        bands = [bytes([n]) + self.sketch[n * size : (n + 1) * size] for n in range(_BANDS)] if self.sketch else []
        keys = [f"{self.content_hash}{self.title}".encode(), self.title.encode(), *bands]
        return [xxh3_64_intdigest(key) - 2**63 for key in keys]

    def resemblance(self, other: "Fingerprint") -> float:
        """The share of text in common if the pages may be duplicates, else 0. Short ones may be by their title."""
        if not self.sketch or not other.sketch:
            return float(self.title == other.title and self.sketch == other.sketch)
        share = np.count_nonzero(np.frombuffer(self.sketch, "<u2") == np.frombuffer(other.sketch, "<u2")) / _HASHES
        return float(share) if share >= self._least_share(other, float(share)) else 0.0

    def _least_share(self, other: "Fingerprint", share: float) -> float:
        if self.title != other.title:
            return _NEAR
        common = share * (self.size + other.size) / (1 + share)
        is_contained = self.title and common >= _CONTAINED * min(self.size, other.size)
        return _NEAR_WHEN_CONTAINED if is_contained else _NEAR_WITH_SAME_TITLE


def fingerprint(title: str, text: str, text_words: list[str]) -> Fingerprint:
    sketch, size = _sketch(text_words) if len(text_words) >= _MIN_WORDS_FOR_SKETCH else (b"", 0)
    return Fingerprint(hashlib.sha256(text.encode()).hexdigest(), sketch, title, size)


def _sketch(words: list[str]) -> tuple[bytes, int]:
    hashes = np.fromiter(map(zlib.crc32, map(str.encode, words)), np.uint32, len(words))
    count = len(words) - _SHINGLE_WORDS + 1
    shingles = np.zeros(count, np.uint32)
    for offset in range(_SHINGLE_WORDS):
        shingles = (shingles ^ hashes[offset : offset + count]) * np.uint32(0x9E3779B1)
        shingles ^= shingles >> np.uint32(15)
    least = np.min([(_MULTIPLIERS * shingles[n : n + 1024]).min(axis=1) for n in range(0, count, 1024)], axis=0)
    shingles.sort()  # Several times as fast as `np.unique`.
    return bytes((least >> np.uint32(1)).astype("<u2").tobytes()), 1 + int(np.count_nonzero(np.diff(shingles)))
