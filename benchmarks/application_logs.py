"""Write crawl logs of Debian's applications, for `url_rules.py` to replay.

Each is crawled breadth-first on loopback, through `nofollow` links too. Pages have one cluster if the text of the
application's own content element is the same, clocks apart. It needs the packages that `applications.py` names.
"""

import hashlib
import lzma
import re
import tempfile
import urllib.error
import urllib.request
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote, urldefrag, urljoin, urlsplit

import applications
from common import parser
from selectolax.lexbor import LexborHTMLParser

CONTENT = {"mediawiki": "#content", "gitweb": "body", "klaus": "#content", "gitit": "#content"}
CHROME = "script, style, .printfooter, .page_header, .page_nav, .page_footer"
CLOCK = re.compile(r"\d\d?:\d\d(?::\d\d)?|\d+ (?:seconds?|minutes?|min|sec) ago")


class OnLoopback(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, request, file, code, message, headers, url):
        is_same_host = urlsplit(url).netloc == urlsplit(request.full_url).netloc
        return super().redirect_request(request, file, code, message, headers, url) if is_same_host else None


def log_of(start: str, content: str, size: int) -> Iterator[tuple[str, str]]:
    opener = urllib.request.build_opener(OnLoopback, urllib.request.ProxyHandler({}))
    waiting, seen, host = deque([start]), {start}, urlsplit(start).netloc
    while waiting and len(seen) - len(waiting) < size:
        url = waiting.popleft()
        try:
            with opener.open(quote(url, safe="%/:=&?~#+!$,;'@()*[]"), timeout=30) as response:
                base, html = response.url, response.read() if "html" in response.headers.get_content_type() else b""
        except urllib.error.URLError:
            continue
        tree = LexborHTMLParser(html)
        links = (urldefrag(urljoin(base, link.attrs["href"] or "")).url for link in tree.css("a[href]"))
        new = [link for link in dict.fromkeys(links) if urlsplit(link).netloc == host and link not in seen]
        seen.update(new)
        waiting += new
        for node in reversed(tree.css(CHROME)):
            node.decompose()
        if html and (main := tree.css_first(content)):
            text = CLOCK.sub("", " ".join(main.text(separator=" ").split()))
            yield url.replace(host, "application.example"), hashlib.sha256(text.encode()).hexdigest()[:12]


def main() -> None:
    cli = parser(__doc__, "logs to write")
    cli.add_argument("--only", nargs="*", choices=CONTENT, default=list(CONTENT))
    cli.add_argument("--max-pages", type=int, default=2500)
    args = cli.parse_args()
    args.data.mkdir(parents=True, exist_ok=True)
    for name in args.only:
        with tempfile.TemporaryDirectory() as home, applications.ALL[name](Path(home)) as url:
            rows = ["url\tcluster", *map("\t".join, log_of(url, CONTENT[name], args.max_pages))]
        (args.data / f"{name}.tsv.xz").write_bytes(lzma.compress("\n".join(rows).encode()))
        print(f"{name}: {len(rows) - 1} pages", flush=True)


if __name__ == "__main__":
    main()
