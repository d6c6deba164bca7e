"""Runs the command as a user would, and looks into the folders that it leaves."""

import gzip
import io
import json
import signal
import sqlite3
import subprocess
import sys
import time
import warnings
from contextlib import chdir, closing
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from warcio.archiveiterator import ArchiveIterator

import topicrawl
from topicrawl.cli.main import execute

ROOT = Path(__file__).parent.parent
COMMAND = [sys.executable, "-m", "topicrawl"]


def run(*words, input="", cwd=".", check=False):
    """In this process, which has its models loaded. An error that would be a traceback is raised."""
    streams = [io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", "replace") for text in (input, "", "")]
    with warnings.catch_warnings(), chdir(cwd), pytest.MonkeyPatch.context() as patch:
        warnings.simplefilter("always", topicrawl.InputWarning)
        for name, stream in zip(("stdin", "stdout", "stderr"), streams, strict=True):
            patch.setattr(sys, name, stream)
        with pytest.raises(SystemExit) as ending:
            execute(list(map(str, words)))
    for stream in streams[1:]:
        stream.seek(0)
        stream.reconfigure(newline=None)
    done = subprocess.CompletedProcess(words, ending.value.code or 0, streams[1].read(), streams[2].read())
    assert not (check and done.returncode), done.stderr
    return done


def run_process(*words, **options):
    return subprocess.run([*COMMAND, *map(str, words)], capture_output=True, encoding="utf-8", timeout=300, **options)


def start(*words, stderr=subprocess.PIPE, **options):
    if sys.platform != "win32":  # A shell's background jobs, as these tests may be, inherit an ignored SIGINT.
        options.setdefault("preexec_fn", partial(signal.signal, signal.SIGINT, signal.SIG_DFL))
    return subprocess.Popen([*COMMAND, *map(str, words)], stderr=stderr, encoding="utf-8", **options)


def children_of(process):
    lists = Path(f"/proc/{process.pid}/task").glob("*/children")
    return [int(pid) for file in lists for pid in file.read_text().split()]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.002)


def shared(path):
    """A file or folder of the public test data, which is not part of the project."""
    found = ROOT.parent / "shared/data" / path
    if not found.exists():
        pytest.skip(f"needs ../shared/data/{path}")
    return found


def kept(out, **options):
    """The sorted paths of the kept pages."""
    return sorted(urlsplit(page.url).path for page in topicrawl.open(out).pages(**options))


def reason(out, url):
    return topicrawl.open(out).explain(url).reason


def detail(out, url):
    found = topicrawl.open(out).explain(url)
    return f"{found.reason}: {found.detail}"


def rows_of(export, **options):
    """What one of a corpus's exports writes, as JSON Lines."""
    export(text := io.StringIO(), **options)
    return [json.loads(line) for line in text.getvalue().splitlines()]


def query(out, sql):
    with closing(sqlite3.connect(out / "crawl.db")) as db, db:
        return db.execute(sql).fetchall()


def archived(out):
    """The URL and body of each response, from files that must be whole and have right digests."""
    responses = []
    for path in sorted(out.glob("archive/*.warc.gz")):
        gzip.decompress(path.read_bytes())  # warcio lets a cut file pass.
        with path.open("rb") as file:
            for record in ArchiveIterator(file, check_digests="raise"):
                assert record.rec_headers.protocol == "WARC/1.1"
                body = record.content_stream().read()
                if record.rec_type == "response":
                    responses.append((record.rec_headers["WARC-Target-URI"], body))
    return responses
