"""Messages between our own processes: each a pickle, after its length."""

import pickle
from collections.abc import Iterator
from typing import IO

LENGTH_BYTES = 8


def framed(message: object) -> bytes:
    return with_length(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))


def with_length(data: bytes) -> bytes:
    return len(data).to_bytes(LENGTH_BYTES) + data


def read_frame(source: IO[bytes]) -> bytes:
    """Raises EOFError if the other side has gone."""
    length = int.from_bytes(source.read(LENGTH_BYTES))
    if not length or len(data := source.read(length)) < length:
        raise EOFError
    return data


def take_frames(received: bytearray) -> Iterator[bytes]:
    """Those that have come whole."""
    while len(received) >= LENGTH_BYTES and len(received) >= (
        end := LENGTH_BYTES + int.from_bytes(received[:LENGTH_BYTES])
    ):
        yield bytes(received[LENGTH_BYTES:end])
        del received[:end]
