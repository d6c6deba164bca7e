"""Whether the CPU or the scheduler limits a crawl of 1,000 hosts that each answer after 200 ms. Linux only.

The crawl has a topic and the default gap, and starts from one page that links to every host. Each other page is one of
a manual's, with links to further pages of its own host and of others. The control has the same hosts answer at once.

  pages_s, control_pages_s   pages a second, from the first request for a page to the last
  busy, control_busy         the share of the machine's cores that was in use meanwhile
"""

import asyncio
import random
import re
import tempfile
import time
from pathlib import Path

from common import parser, run_topicrawl, verdict

HOSTS, LINKS, LATENCY = 1000, 10, 0.2


def ticks() -> tuple[int, int]:
    """Of all cores: idle, and in all."""
    counts = list(map(int, Path("/proc/stat").read_text().split()[1:9]))
    return counts[3] + counts[4], sum(counts)


class Web:
    def __init__(self, folder: Path, latency: float) -> None:
        self._bodies = [re.sub(rb"\bhref=", b"data-href=", own.read_bytes()) for own in sorted(folder.glob("*.html"))]
        self._latency, self.origins, self.moments = latency, [], []

    def page(self, path: str) -> bytes:
        if path == "/":
            return "".join(f'<a href="{own}/{n}">database {n}</a>' for n, own in enumerate(self.origins)).encode()
        chance = random.Random(path)
        targets = [
            f"{chance.choice(['', *self.origins[: HOSTS * (n % 2)]])}/{chance.getrandbits(40)}" for n in range(LINKS)
        ]
        self.moments.append((time.monotonic(), *ticks()))
        return chance.choice(self._bodies) + "".join(f'<a href="{own}">more</a>' for own in targets).encode()

    async def answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        path = (await reader.readuntil(b"\r\n\r\n")).split()[1].decode()
        await asyncio.sleep(self._latency)
        body = b"" if path == "/robots.txt" else self.page(path)
        head = f"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: {len(body)}\r\nConnection: close\r\n\r\n"
        writer.write(head.encode() + body)
        writer.close()


async def measure(folder: Path, latency: float, pages: int) -> tuple[float, float]:
    web = Web(folder, latency)
    servers = [await asyncio.start_server(web.answer, f"127.0.{1 + n // 250}.{1 + n % 250}", 0) for n in range(HOSTS)]
    web.origins = ["http://{}:{}".format(*server.sockets[0].getsockname()) for server in servers]
    with tempfile.TemporaryDirectory() as out:
        words = ["crawl", web.origins[0], "--out", out, "--topic", "databases", "--max-pages", str(pages)]
        words += ["--scope", "web", "--allow-private"]
        words += ["--include", r"re:^http://127\.0\.\d+\.\d+:", "--no-sitemaps", "--render", "never"]
        await asyncio.to_thread(run_topicrawl, *words)
    for server in servers:
        server.close()
    seconds, idle, total = (last - first for first, last in zip(web.moments[0], web.moments[-1], strict=True))
    return len(web.moments) / seconds, 1 - idle / total


def main() -> None:
    arguments = parser(__doc__, "a manual's HTML files")
    arguments.add_argument("--pages", type=int, default=3000)
    args = arguments.parse_args()
    figures = {}
    for prefix, latency in ("", LATENCY), ("control_", 0):
        figures[f"{prefix}pages_s"], figures[f"{prefix}busy"] = asyncio.run(measure(args.data, latency, args.pages))
    verdict(figures, args.want)


if __name__ == "__main__":
    main()
