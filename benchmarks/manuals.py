"""A focused crawl of three real manuals, one of them there twice, served on loopback under one start page.

Needs Debian's python3.11-doc, postgresql-doc-15 and debian-handbook. Lists what was kept, so that it can be read, and
counts the near duplicates among it by a method of its own: 5-word shingles, more than half of them shared.
"""

import argparse
import itertools
import re
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

from harvest import drop

import topicrawl

DOC = Path("/usr/share/doc")
MANUALS = {
    "python": ("Python documentation", DOC / "python3.11/html"),
    "postgresql": ("PostgreSQL documentation", DOC / "postgresql-doc-15/html"),
    "en-US": ("The Debian Administrator's Handbook", DOC / "debian-handbook/html/en-US"),
    "da-DK": ("The Debian Administrator's Handbook (Danish)", DOC / "debian-handbook/html/da-DK"),
}
# Which paths are about computer networking. Model-labelled, from the manuals' tables of contents.
ON_NETWORKING = (
    "network|internet|ipv6|ipaddress|dhcp|domain-name|hostname-name|firewall|quality-of-service|routing|remote-login"
    "|nfs|windows-file|http|ftp|ldap|rtc-|inetd|socket|ssl|ssh|x509|/ipc|asyncio-(protocol|stream)|asyncore|asynchat"
    "|netdata|functions-net|datatype-net|/protocol|smtp|poplib|imaplib|telnet|nntp|urllib|xmlrpc|config-connection"
)


@contextmanager
def serve_manuals() -> Iterator[str]:
    """Yields the start page's URL."""
    with tempfile.TemporaryDirectory() as root:
        links = "".join(f'<li><a href="{name}/index.html">{title}</a>' for name, (title, _) in MANUALS.items())
        Path(root, "index.html").write_text(f"<title>Manuals</title><ul>{links}</ul>")
        for name, (_, folder) in MANUALS.items():
            Path(root, name).symlink_to(folder)

        class Handler(SimpleHTTPRequestHandler):
            def __init__(self, *arguments):
                super().__init__(*arguments, directory=root)

            def log_message(self, *_):
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = 128

            def handle_error(self, *_):
                """The crawler hangs up on files that are no pages."""

        with Server(("127.0.0.1", 0), Handler) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            try:
                yield f"http://127.0.0.1:{server.server_port}/"
            finally:
                server.shutdown()


def near_duplicates(pages):
    """The pairs of URLs."""
    shingles = {}
    for page in pages:
        words = re.findall(r"\w+", page.text.lower())
        shingles[page.url] = {tuple(words[n : n + 5]) for n in range(max(1, len(words) - 4))}
    pairs = itertools.combinations(shingles.items(), 2)
    return [(url, other) for (url, a), (other, b) in pairs if len(a & b) > 0.5 * len(a | b)]


def main():
    cli = argparse.ArgumentParser(description=__doc__)
    cli.add_argument("--topic", default="computer networking")
    cli.add_argument("--max-pages", type=int, default=150)
    cli.add_argument("--focus", default="learned")
    cli.add_argument("--without", metavar="SIGNAL", nargs="*", default=[], help="as in harvest.py")
    args = cli.parse_args()
    for name in args.without:
        drop(name)
    with serve_manuals() as url, tempfile.TemporaryDirectory() as out:
        status = topicrawl.crawl(url, out=out, topic=args.topic, max_pages=args.max_pages, focus=args.focus, delay=0)
        pages = sorted(topicrawl.open(out).pages(), key=lambda page: -page.relevance)
    for page in pages:
        print(f"{page.relevance:.2f} {unquote(urlsplit(page.url).path):55} {page.title[:60]}")
    print({str(reason): count for reason, count in status.reasons.items()})
    on_networking = sum(bool(re.search(ON_NETWORKING, page.url.removeprefix(url))) for page in pages)
    print(f"fetched={status.fetched} kept={len(pages)} {on_networking=} near_duplicates={near_duplicates(pages)}")


if __name__ == "__main__":
    main()
