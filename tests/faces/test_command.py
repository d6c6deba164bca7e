"""The command line: streams, exit codes and messages."""

import json
import os
import socket
import subprocess
import sys
from contextlib import suppress

import pytest
from running import run, start
from web import Reply, html

import topicrawl

FIELDS = set("id url title text markdown author date language topic relevance fetched_at content_hash".split())


def test_crawl_then_export(site, out):
    site.star(3)["/0"] = html(0, about="cricket")
    crawled = run("crawl", site.url, "--topic", "diseases", "--out", out, "--delay", 0)
    assert crawled.returncode == 0
    assert crawled.stdout == ""
    assert "ran out of links" in crawled.stderr
    exported = run("export", out, "--format", "jsonl")
    rows = [json.loads(line) for line in exported.stdout.splitlines()]
    assert len(rows) == 3
    assert all(row.keys() >= FIELDS for row in rows)
    assert exported.stderr == "Exported 3 pages.\n"
    assert json.loads(run("status", out, "--json").stdout)["reasons"] == {"kept": 3, "off_topic": 1}
    assert "not about the topic" in run("explain", out, f"{site.origin}/0").stdout


def test_keeping_nothing_is_no_failure(site, out):
    done = run("crawl", site.star(6).url, "--topic", "volcanoes", "--out", out, "--delay", 0)
    assert done.returncode == 0
    assert "Nothing was kept" in done.stderr


@pytest.mark.usefixtures("quick_retries")
def test_a_start_page_that_cannot_be_fetched_is_a_failure(out):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        done = run("crawl", f"http://127.0.0.1:{unheard.getsockname()[1]}/", "--out", out, "--delay", 0)
    assert done.returncode == 1
    assert "could not connect" in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "no page to start from"),
        (["ftp://127.0.0.1/"], "not an http or https URL"),
        (["URL", "--max-pages", 0], "--max-pages must be"),
        (["URL", "--delay", "nan"], "--delay must be"),
        (["URL", "--topic", "?!"], "has no words"),
        (["URL", "--include", "re:("], "not a regular expression"),
        (["URL", "--example", "missing.html"], "Cannot read missing.html"),
        (["URL", "--user-agent", "bot\r\nX-Extra: 1"], "one line of ASCII"),
        (["URL", "--scope", "planet"], "planet"),
    ],
)
def test_bad_input_is_named_and_leaves_nothing(site, out, words, cause):
    done = run("crawl", *(site.url if word == "URL" else word for word in words), "--out", out)
    assert done.returncode == 2
    assert cause in done.stderr
    assert "Traceback" not in done.stderr
    assert not out.exists()
    assert not site.log


@pytest.mark.parametrize("command", ["status", "export", "resume"])
@pytest.mark.parametrize(("database", "cause"), [(None, "There is no crawl"), (b"no database " * 99, "is damaged")])
def test_a_folder_that_is_no_crawl(tmp_path, command, database, cause):
    if database:
        (tmp_path / "crawl.db").write_bytes(database)
    done = run(command, tmp_path)
    assert done.returncode == 1
    assert cause in done.stderr


def test_a_page_cannot_command_the_terminal(site, crawl, out):
    site["/"] = html("\x1b[2J\x9b31m\u202e", ["/0"])
    site["/0"] = Reply("x", type="\x9b2Jimage/png")
    crawl(site.url)
    shown = "".join(run("explain", out, site.origin + path).stdout for path in ("/", "/0"))
    assert "Page" in shown
    assert not set(shown) & set("\x1b\x9b\u202e")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.slow
def test_progress_is_live_on_a_terminal_and_plain_elsewhere(site, out, tmp_path):
    words = ["crawl", site.star(10).url, "--delay", 0.3]
    plain = run(*words, "--out", tmp_path / "plain").stderr
    screen, terminal = os.openpty()
    shown = b""
    with start(*words, "--out", out, stderr=terminal, env=os.environ | {"TERM": "xterm"}):
        os.close(terminal)
        with suppress(OSError), os.fdopen(screen, "rb", buffering=0) as file:
            while chunk := file.read(4096):
                shown += chunk
    for text in plain, shown.decode():
        assert all(part in text for part in ("fetched", "kept", "harvest", "pages/s", "left"))
    assert "\x1b" not in plain
    assert b"\x1b[" in shown


def test_the_demo(out):
    done = run("demo", "--out", out)
    assert done.returncode == 0
    pages = list(topicrawl.open(out).pages())
    assert len(pages) >= 10
    assert {page.language for page in pages} == {"en", "hi"}
    assert all(page.title in done.stdout and "umbrellas" not in page.text for page in pages)
    assert topicrawl.open(out).status().reasons.keys() >= {"off_topic", "duplicate", "robots", "listing"}


def test_an_export_ends_quietly_when_its_reader_has_had_enough(library, out):
    with start("export", out, stdout=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == ""
