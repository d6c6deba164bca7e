"""A long crawl of a generated web that misbehaves, killed at random moments. Linux only.

A tenth of the responses are bad: errors, refusals with Retry-After, dropped connections, cut bodies, broken HTTP and
silences. Each host has a folder that robots.txt forbids, and every tenth has a Crawl-delay. The servers judge
politeness by their own clocks. With --shards, a kill hits the controller or a shard, and memory is the largest shard's.

  missing, extra, twice   pages of the export, against those that can be reached
  forbidden               requests that robots.txt forbids, or that came before it was read
  early                   requests sooner after the last answer than the host's gap
  problems                what `topicrawl check` finds
  memory_growth           the coordinator's peak in the last tenth of the pages, over its peak in the tenth before that;
                          the last run is left alone for over a third of the crawl
"""

import argparse
import asyncio
import os
import random
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import suppress
from functools import partial
from pathlib import Path

from common import megabytes, run_topicrawl, verdict

import topicrawl
from topicrawl.text.embeddings import whole_words

DELAY, CRAWL_DELAY, TIMEOUT = 0.02, 0.1, 6
FAULTS = {"500": 5, "503": 3, "429": 1, "drop": 4, "cut": 4, "garbage": 2, "silence": 1}
MAX_FAULTS_A_URL = 3  # A crawler may give a URL up at the fourth.
WORDS = sorted(word for word in whole_words() if word.isascii() and word.isalpha() and len(word) > 3)


class Web:
    def __init__(self, hosts: int, pages: int) -> None:
        self.hosts, self.size, self.origins = hosts, pages // hosts, []
        self.counts, self.served = Counter(), set()
        self._chance, self._faults, self._ended, self._has_rules = random.Random(0), Counter(), {}, set()

    def start(self) -> None:
        loop = asyncio.new_event_loop()
        for n in range(self.hosts):
            address = f"127.0.{1 + n // 250}.{1 + n % 250}"
            server = loop.run_until_complete(asyncio.start_server(partial(self._serve, n), address, 0))
            self.origins.append(f"http://{address}:{server.sockets[0].getsockname()[1]}")
        threading.Thread(target=loop.run_forever, daemon=True).start()

    def urls(self) -> set[str]:
        return {f"{origin}/page/{n}" for origin in self.origins for n in range(self.size)}

    def _page(self, host: int, number: int) -> str:
        """Each host's pages form a tree, and so do the hosts. Other links go anywhere."""
        chance = random.Random(f"{host} {number}")
        links = [f"/page/{n}" for n in range(4 * number + 1, min(self.size, 4 * number + 5))]
        links += [f"{self.origins[n]}/page/0" for n in range(4 * host + 1, min(self.hosts, 4 * host + 5)) if not number]
        links += [f"{chance.choice(self.origins)}/page/{chance.randrange(self.size)}" for _ in range(3)]
        links += [f"/private/{number % 5}", f"/old/{number}" if number % 50 == 0 else "/page/0"]
        text = "".join(f"<p>The {' '.join(chance.choices(WORDS, k=40))}.</p>" for _ in range(3))
        anchors = "".join(f'<li><a href="{link}">{chance.choice(WORDS)}</a>' for link in links)
        return f"<title>{' '.join(chance.choices(WORDS, k=4))}</title><article>{text}</article><ul>{anchors}</ul>"

    def _answer(self, host: int, path: str) -> bytes:
        status, extra, body = "200 OK", "", ""
        if path == "/robots.txt":
            body = "User-agent: *\nDisallow: /private/\n" + f"Crawl-delay: {CRAWL_DELAY}\n" * (host % 10 == 0)
        elif path in ("/sitemap.xml", "/.well-known/tdmrep.json"):
            status = "404 Not Found"
        elif path.startswith("/page/"):
            body = self._page(host, int(path[6:]))
        else:
            status, extra = "301 Moved", f"Location: /page/{path.rpartition('/')[2]}\r\n"
        return (
            f"HTTP/1.1 {status}\r\nContent-Type: text/html\r\n{extra}Content-Length: {len(body)}\r\n\r\n{body}".encode()
        )

    async def _serve(self, host: int, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while await self._reply(host, (await reader.readuntil(b"\r\n\r\n")).split()[1].decode(), reader, writer):
                pass
        writer.close()

    async def _reply(self, host: int, path: str, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> bool:
        """Returns whether the connection stays open."""
        now, is_robots, knows_rules = time.monotonic(), path == "/robots.txt", host in self._has_rules
        gap = CRAWL_DELAY if host % 10 == 0 and knows_rules and not is_robots else DELAY
        self.counts.update(requests=1, early=now < self._ended.get(host, 0) + gap)
        self.counts.update(forbidden=path.startswith("/private/") or not (is_robots or knows_rules))
        self._ended[host], answer = now, self._answer(host, path)
        if self._chance.random() >= 0.1 or self._faults[host, path] >= MAX_FAULTS_A_URL:
            writer.write(answer)
            self._has_rules.update([host] * is_robots)
            self.served.update([(host, path)] * path.startswith("/page/"))
            return True
        (fault,) = self._chance.choices(list(FAULTS), list(FAULTS.values()))
        self._faults[host, path] += 1
        self.counts.update(bad=1)
        if fault == "silence":
            await reader.read()
        elif fault.isdigit():
            pause = "Retry-After: 1\r\n" * (fault == "429")
            writer.write(f"HTTP/1.1 {fault} No\r\n{pause}Connection: close\r\nContent-Length: 0\r\n\r\n".encode())
        else:
            writer.write({"drop": b"", "cut": answer[:-10], "garbage": b"\x00\x01 hello\r\n\r\n"}[fault])
        return False


def shards_of(pid: int) -> list[int]:
    children = [int(own) for task in Path(f"/proc/{pid}/task").glob("*/children") for own in task.read_text().split()]
    return [own for own in children if b"shards" in Path(f"/proc/{own}/cmdline").read_bytes()]


def soak(hosts: int, pages: int, kills: int, shards: int, out: Path) -> dict[str, float]:
    (web := Web(hosts, pages)).start()
    flags = f"--scope web --delay {DELAY} --timeout {TIMEOUT} --max-pages {2 * pages} --min-relevance 0 --topic health"
    command = [sys.executable, "-m", "topicrawl", "crawl", f"{web.origins[0]}/page/0", "--out", out, *flags.split()]
    command += ["--shards", str(shards)] * bool(shards)
    chance, peaks, started, killed = random.Random(1), Counter(), time.monotonic(), 0
    process = subprocess.Popen(command)
    for moment in [*sorted(chance.uniform(0, 0.6 * pages) for _ in range(kills)), 2 * pages]:
        while process.poll() is None and len(web.served) < moment:
            tenth = min(9, 10 * len(web.served) // pages)
            with suppress(OSError):  # It has just ended.
                peaks[tenth] = max(peaks[tenth], *map(megabytes, shards_of(process.pid) or [process.pid]))
            time.sleep(0.1)
        time.sleep(chance.uniform(0, 2))
        if process.poll() is not None:
            break
        killed += 1
        if (victim := chance.choice([process.pid, *shards_of(process.pid)])) != process.pid:
            os.kill(victim, signal.SIGKILL)
        else:
            process.kill()
            process.wait()
            process = subprocess.Popen(command)
    with topicrawl.open(out) as corpus:
        found, wanted, problems = Counter(page.url for page in corpus.pages()), web.urls(), corpus.check()
        print(corpus.status().ending, *problems, "MB by tenth:", *(round(peaks[n]) for n in range(10)))
        for url in sorted(wanted - found.keys())[:10]:
            print("Missing:", run_topicrawl("explain", out, url).decode())
        return {
            "pages": len(found),
            "kills": killed,
            "bad_share": web.counts["bad"] / web.counts["requests"],
            "missing": len(wanted - found.keys()),
            "extra": len(found.keys() - wanted),
            "twice": found.total() - len(found),
            "unsearchable": len(found) - corpus.search("*").total,
            "forbidden": web.counts["forbidden"],
            "early": web.counts["early"],
            "problems": len(problems),
            "memory_growth": peaks[9] / (peaks[8] or 1),
            "minutes": (time.monotonic() - started) / 60,
        }


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name, default in ("hosts", 200), ("pages", 100_000), ("kills", 20), ("shards", 0):
        arguments.add_argument(f"--{name}", type=int, default=default)
    arguments.add_argument("--want", nargs="*", default=[])
    args = arguments.parse_args()
    with tempfile.TemporaryDirectory() as out:
        figures = soak(args.hosts, args.pages, args.kills, args.shards, Path(out))
    faults = ["missing", "extra", "twice", "unsearchable", "forbidden", "early", "problems"]
    verdict(figures, [*(f"{name}<=0" for name in faults), *args.want])


if __name__ == "__main__":
    main()
