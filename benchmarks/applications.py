"""Real applications, each served on loopback with some content. Each function yields the URL to start from.

They need Debian's dokuwiki, mediawiki, php-cli, php-sqlite3, cgit, gitweb, libcgi-pm-perl, klaus, gitit and
python3.11-doc, whose sources fill them.
"""

import os
import re
import socket
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from common import serve

SOURCES = sorted(Path("/usr/share/doc/python3.11/html/_sources").glob("[ht]*/*.txt"))[:40]
TEXTS = {path.name.partition(".")[0].lower(): path.read_text()[:3000] for path in SOURCES}
NAMES = list(TEXTS)


def wiki_text(name: str) -> str:
    at = NAMES.index(name)
    return TEXTS[name] + "\n\n" + " ".join(f"[[{NAMES[(at + step) % len(NAMES)]}]]" for step in (1, 3, 11))


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@contextmanager
def running(command: list[str], port: int, home: Path | None, settings: Mapping[str, str] = {}) -> Iterator[None]:
    quiet = dict.fromkeys(["stdout", "stderr"], subprocess.DEVNULL)
    with subprocess.Popen(command, cwd=home, env={**os.environ, **settings}, **quiet) as server:
        try:
            while server.poll() is None:
                with socket.socket() as probe:
                    if not probe.connect_ex(("127.0.0.1", port)):
                        break
                time.sleep(0.1)
            yield
        finally:
            server.terminate()


@contextmanager
def php(root: str, settings: dict[str, str], *options: str) -> Iterator[str]:
    port = free_port()
    command = ["php", "-d", "memory_limit=256M", *options, "-S", f"127.0.0.1:{port}", "-t", root]
    with running(command, port, None, settings):
        yield f"http://127.0.0.1:{port}"


@contextmanager
def dokuwiki(home: Path) -> Iterator[str]:
    for folder in "pages attic media media_attic media_meta meta cache index locks log tmp".split():
        (home / folder).mkdir()
    for name in NAMES:
        (home / f"pages/{name}.txt").write_text(wiki_text(name))
    (home / "local.php").write_text(
        f"<?php $conf = ['savedir' => '{home}', 'updatecheck' => 0, 'indexdelay' => 0] + $conf;"
    )
    (home / "first.php").write_text(f"<?php define('DOKU_CONF', '{home}/');")
    with php("/usr/share/dokuwiki", {}, "-d", f"auto_prepend_file={home}/first.php") as origin:
        yield f"{origin}/doku.php?id={NAMES[0]}"


@contextmanager
def mediawiki(home: Path) -> Iterator[str]:
    root, settings = "/usr/share/mediawiki", home / "LocalSettings.php"
    variables = {"MW_CONFIG_FILE": str(settings)}

    def maintain(script: str, *options: object) -> None:
        command = ["php", f"{root}/maintenance/{script}.php", *map(str, options)]
        subprocess.run(command, env=os.environ | variables, cwd=home, stdout=subprocess.DEVNULL, check=True)

    with php(root, variables) as origin:
        options = ["--dbtype=sqlite", f"--dbpath={home}", f"--confpath={home}", f"--server={origin}"]
        maintain("install", *options, "--pass=only-for-this-run", "Wiki", "Admin")
        own = f"$wgScriptPath = ''; $wgPingback = false; $wgCacheDirectory = '{home}';"
        settings.write_text(f"{settings.read_text()}\n{own}\n")
        for name in NAMES:
            (home / f"{name}.txt").write_text(wiki_text(name))
        maintain("importTextFiles", *home.glob("*.txt"))
        maintain("runJobs")
        yield f"{origin}/index.php?title={NAMES[0].title()}"


class Cgi(Mapping[str, bytes]):
    """A code browser's HTML pages, less the tag by which it asks crawlers to follow no link."""

    def __init__(self, program: str, settings: dict[str, str]) -> None:
        self.program, self.settings = program, settings

    def __getitem__(self, url: str) -> bytes:
        path, _, query = url.partition("?")
        request = {"PATH_INFO": path, "QUERY_STRING": query, "REQUEST_METHOD": "GET", "SCRIPT_NAME": "/"}
        output = subprocess.run(
            self.program, env=os.environ | self.settings | request, capture_output=True, check=False
        )
        head, _, body = output.stdout.replace(b"\r\n", b"\n").partition(b"\n\n")
        is_page = b"html" in head and b"Status: 4" not in head and path != "/robots.txt"
        return body.replace(b"index, nofollow", b"index") if is_page else b""

    def __iter__(self) -> Iterator[str]:
        return iter(())

    def __len__(self) -> int:
        return 0


def repository(home: Path) -> None:
    git = ["git", "-C", str(home / "docs"), "-c", "user.name=docs", "-c", "user.email=docs@example.org"]
    (home / "docs").mkdir()
    subprocess.run([*git, "init", "-q", "-b", "main"], check=True)
    for step in range(12):
        for name in NAMES[step : 2 * step + 2 : 2]:
            (home / f"docs/{name}.txt").write_text(TEXTS[name][: 1000 + 160 * step])
        dates = dict.fromkeys(["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"], f"2020-01-{step + 1:02}T12:00:00Z")
        for command in ["add", "."], ["commit", "-qm", f"Extend {NAMES[step]}"], ["branch", "-f", f"v{step // 4}"]:
            subprocess.run([*git, *command], env=os.environ | dates, check=True)


@contextmanager
def cgit(home: Path) -> Iterator[str]:
    repository(home)
    (home / "cgitrc").write_text(f"virtual-root=/\nrepo.url=docs\nrepo.path={home}/docs/.git\n")
    with serve(Cgi("/usr/lib/cgit/cgit.cgi", {"CGIT_CONFIG": f"{home}/cgitrc"}), []) as origin:
        yield f"{origin}/docs/"


@contextmanager
def gitweb(home: Path) -> Iterator[str]:
    repository(home)
    (home / "gitweb.conf").write_text(
        f"$projectroot = '{home}'; $my_uri = $base_url = '/'; $feature{{'snapshot'}}{{'default'}} = [];"
    )
    with serve(Cgi("/usr/lib/cgi-bin/gitweb.cgi", {"GITWEB_CONFIG": f"{home}/gitweb.conf"}), []) as origin:
        yield f"{origin}/?p=docs/.git;a=summary"


@contextmanager
def klaus(home: Path) -> Iterator[str]:
    repository(home)
    port = free_port()
    with running(["klaus", "--host", "127.0.0.1", "--port", str(port), str(home / "docs")], port, home):
        yield f"http://127.0.0.1:{port}/docs/"


@contextmanager
def gitit(home: Path) -> Iterator[str]:
    (pages := home / "wikidata").mkdir()
    for name in NAMES:
        (pages / f"{name}.page").write_text(re.sub(r"\[\[(\w+)\]\]", r"[\1]()", wiki_text(name)))
    git = ["git", "-C", str(pages), "-c", "user.name=docs", "-c", "user.email=docs@example.org"]
    for command in ["init", "-q"], ["add", "."], ["commit", "-qm", "Add the pages"]:
        subprocess.run([*git, *command], check=True)
    port = free_port()
    (home / "gitit.conf").write_text(f"address: 127.0.0.1\nport: {port}\nfront-page: {NAMES[0]}\n")
    with running(["gitit", "-f", "gitit.conf"], port, home):
        yield f"http://127.0.0.1:{port}/"


ALL = {application.__name__: application for application in (dokuwiki, cgit, mediawiki, gitweb, klaus, gitit)}
