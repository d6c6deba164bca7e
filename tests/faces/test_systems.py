"""What other systems and other Pythons do differently, as far as that can be simulated on Linux."""

import asyncio
import os
import re
import sqlite3
import ssl
import subprocess
import sys
import types
import urllib.request
from pathlib import Path, PureWindowsPath

import pytest
import typer.core
from running import kept, run
from web import html

import topicrawl
from topicrawl.cli.main import execute
from topicrawl.net.browser import find_browser
from topicrawl.store.sqlite import check_sqlite, uri_of


def test_on_windows_a_star_is_not_taken_for_the_names_of_files(site, out, tmp_path, monkeypatch):
    site["/"] = html(1, ["/big.pdf"])
    (tmp_path / "notes.pdf").touch()
    monkeypatch.setattr(typer.core, "os", types.SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(
        sys, "argv", ["topicrawl", "crawl", site.url, "--exclude", "*.pdf", "--out", str(out), "--delay", "0"]
    )
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit):
        execute(None)
    assert site.paths == ["/"]


@pytest.mark.real_readers
def test_readers_start_under_a_loop_that_cannot_start_processes(site, crawl, out, monkeypatch):
    monkeypatch.setattr("topicrawl.engine.background._new_loop", asyncio.SelectorEventLoop)
    monkeypatch.delattr(asyncio.SelectorEventLoop, "_make_subprocess_transport")
    crawl(site.star(1).url)
    assert kept(out) == ["/", "/0"]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_folder_on_a_network_drive_has_a_uri_that_sqlite_takes(tmp_path):
    assert uri_of(PureWindowsPath(r"\\server\share\my crawl\crawl.db")) == "file:////server/share/my%20crawl/crawl.db"
    shared = PureWindowsPath(f"/{tmp_path}/a.db")  # Linux reads the same two slashes as one.
    sqlite3.connect(uri_of(shared), uri=True).close()
    assert (tmp_path / "a.db").exists()


@pytest.mark.parametrize(
    "path", ["Applications/Google Chrome.app/Contents/MacOS/Google Chrome", "Microsoft/Edge/Application/msedge.exe"]
)
def test_a_browser_is_found_off_the_path(tmp_path, monkeypatch, path):
    for name in "PATH", "HOME", "PROGRAMFILES":
        monkeypatch.setenv(name, str(tmp_path))
    assert find_browser() is None
    (program := tmp_path / path).parent.mkdir(parents=True)
    program.touch(0o755)
    assert find_browser() == str(program)


def test_the_systems_proxy_has_its_exceptions(new_site, crawl, monkeypatch):
    proxy, exempt, other = new_site(), new_site().star(0), new_site().star(0)
    monkeypatch.setattr(urllib.request, "getproxies", lambda: {"http": proxy.origin})
    monkeypatch.setattr(urllib.request, "getproxies_environment", dict)
    monkeypatch.setattr(urllib.request, "proxy_bypass", lambda host: host == exempt.host)
    crawl([exempt.url, other.url])
    assert exempt.paths == ["/"]
    assert other.paths == []
    assert other.url in proxy.paths


@pytest.mark.slow
def test_the_demo_uses_no_proxy(site, out, monkeypatch):
    monkeypatch.setenv("http_proxy", site.origin)
    monkeypatch.setenv("no_proxy", "")
    assert run("demo", "--out", out).returncode == 0
    assert site.all_hits == []


def test_an_old_sqlite_is_named(out, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    check_sqlite.cache_clear()
    with pytest.raises(topicrawl.FolderError, match=r"3\.35 or later"):
        topicrawl.crawl("http://a.test/", out=out)
    assert not out.exists()


def test_no_statement_has_the_numbered_placeholders_that_python_3_12_warns_of():
    files = Path(topicrawl.__file__).with_name("store").glob("*.py")
    assert [file.name for file in files if re.search(r"[ (]\?\d", file.read_text(encoding="utf-8"))] == []


def test_a_ca_that_states_no_key_usage_is_trusted_where_python_is_strict(new_site, crawl, tmp_path, monkeypatch):
    (tmp_path / "names").write_text("subjectAltName=IP:127.0.0.1")
    key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
    for command in (
        f"req -x509 {key} -keyout ca.key -out ca.pem -subj /CN=CA",
        f"req {key} -keyout site.key -out site.csr -subj /CN=site",
        "x509 -req -in site.csr -CA ca.pem -CAkey ca.key -out site.pem -extfile names",
    ):
        subprocess.run(["openssl", *command.split()], cwd=tmp_path, check=True, capture_output=True)
    server = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    server.load_cert_chain(tmp_path / "site.pem", tmp_path / "site.key")

    def strict_context(usual=ssl.create_default_context):
        context = usual()
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    monkeypatch.setattr(ssl, "create_default_context", strict_context)
    assert crawl(new_site(server).star(0).url, ca_file=tmp_path / "ca.pem").kept == 1


@pytest.mark.parametrize("error", [MemoryError(), ImportError("libblas.so: failed to map segment from shared object")])
def test_too_little_memory_gives_a_message(out, monkeypatch, error):
    def fail(*_):
        raise error

    monkeypatch.setattr("topicrawl.api.make_run_config", fail)
    done = run("crawl", "http://a.test/", "--out", out)
    assert done.returncode == 1
    assert "memory has run out" in done.stderr
