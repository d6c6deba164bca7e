"""Pages that JavaScript builds, in Chromium."""

import json
import shutil
import socket
import subprocess
import sys
from contextlib import closing

import pytest
from running import archived, detail, kept, run
from web import Reply, html, prose, redirect

import topicrawl

pytestmark = pytest.mark.slow

SHELL = '<title>App</title><noscript>Enable JavaScript.</noscript><div id="root"></div><script src="{}"></script>'
APP = """fetch("/api" + location.pathname).then(answer => answer.json()).then(own =>
    document.getElementById("root").innerHTML = own.html)"""


@pytest.fixture(autouse=True)
def _needs_a_browser():
    if not shutil.which("chromium"):
        pytest.skip("needs Debian's chromium")


def app(site, **links):
    """For each page's name, its links."""
    site["/static/app.js"] = Reply(APP, type="text/javascript")
    for name, own in links.items():
        site[f"/app/{name}"] = SHELL.format("/static/app.js")
        site[f"/api/app/{name}"] = Reply(json.dumps({"html": html(name, own)}), type="application/json")
    return f"{site.origin}/app/{next(iter(links))}"


def test_auto_renders_only_shells_as_politely_as_any_fetch(site, crawl, out, tmp_path):
    start = app(site, a=["b", "full", "thin", "moved"], b=[], c=[], thin=[])
    site["/app/full"] = html("full") + '<script src="/static/tracker.js"></script>'
    site["/app/thin"] = f"<p>{prose('teaser', length=30)}</p>" + SHELL.format("/static/app.js").replace(
        "></div>", ">.</div>"
    )
    site["/app/moved"] = "<script>location = 'c'</script>"
    site["/app/"] = redirect(start)
    status = crawl(f"{site.origin}/app/", render="auto", delay=0.2, scope="path")
    assert kept(out) == ["/app/a", "/app/b", "/app/c", "/app/full", "/app/thin"]
    assert status.fetched == 5
    assert len(site.paths) == len(set(site.paths))
    assert "/static/tracker.js" not in site.paths
    assert min(site.gaps) >= 0.2
    assert {hit.headers["User-Agent"][:9] for hit in site.log} == {"topicrawl"}
    assert b'id="root"></div>' in dict(archived(out))[start]
    topicrawl.reread(out)
    topicrawl.import_pages(out / "archive", out=tmp_path / "copy")
    assert topicrawl.open(out).page(start).text == topicrawl.open(tmp_path / "copy").page(start).text == prose("a")


def test_text_and_links_in_a_shadow_root_are_read(site, crawl, out):
    inner = f"<p>{prose(1)} <a href=/next>Next</a>"
    site["/"] = f"""<docs-app></docs-app><script>
        document.querySelector("docs-app").attachShadow({{mode: "open"}}).innerHTML = "{inner}"</script>"""
    site["/next"] = html(2)
    crawl(site.url, render="auto")
    assert kept(out) == ["/", "/next"]
    assert topicrawl.open(out).page(site.url).text == f"{prose(1)} Next"


def test_always_and_never_and_a_change_of_mind(site, crawl, out, tmp_path):
    start = app(site, a=[])
    site["/"] = html("front", [start]) + "<script>document.querySelector('p').append(' Wombat.')</script>"
    assert "resume with --render auto" in crawl(site.url, render="never").hint
    assert kept(out) == ["/"]
    assert site.paths == ["/", "/app/a"]
    assert crawl(render="auto").kept == 2
    crawl(site.url, render="always", out=tmp_path / "always")
    assert [topicrawl.open(own).page(site.url).text[-7:] == "Wombat." for own in (out, tmp_path / "always")] == [
        False,
        True,
    ]


def test_the_browser_reaches_nothing_that_a_crawl_may_not(new_site, crawl, out):
    site, other = new_site(), new_site()
    with closing(socket.socket(type=socket.SOCK_DGRAM)) as udp:
        udp.bind(("127.0.0.1", 0))
        tries = f"""
            for (const url of ["{other.url}a", "/private/a", "/hop"]) fetch(url).catch(() => 0);
            fetch("/post", {{method: "POST"}}).catch(() => 0); navigator.sendBeacon("/beacon");
            new WebSocket("ws://{other.host}/"); new WebSocket("ws://{site.host}/socket"); window.open("{other.url}b");
            new Worker(URL.createObjectURL(new Blob(['fetch("{other.url}c")'])));
            const peer = new RTCPeerConnection({{iceServers: [{{urls: "stun:127.0.0.1:{udp.getsockname()[1]}"}}]}});
            peer.createDataChannel("a"); peer.setLocalDescription();
            document.write('<iframe src="{other.url}d"></iframe><img src="/e.png">');
            document.write('<link rel=preconnect href={other.url}>')"""
        site.update({"/": f"<body><script>{tries}</script>", "/hop": redirect(other.url)})
        site.robots("User-agent: *\nDisallow: /private")
        crawl(site.url, render="auto")
        udp.setblocking(False)
        with pytest.raises(BlockingIOError):
            udp.recv(1)
    assert other.log == []
    assert site.paths == ["/", "/hop"]
    assert detail(out, site.url) == f"shell: it needs {other.url}a: outside --scope"


def test_a_page_that_hangs_costs_only_itself_and_a_site_that_gains_nothing_is_left(site, crawl, out, monkeypatch):
    monkeypatch.setattr("topicrawl.net.browser.MAX_SECONDS", 6.0)
    start = app(site, a=["/hang"])
    site["/hang"] = "<script>while (true);</script>"
    crawl(start, render="auto")
    assert kept(out) == ["/app/a"]
    assert detail(out, f"{site.origin}/hang") == "shell: its scripts ran for over 6 seconds"
    site.update({f"/{n}": f"<script>fetch('/seen/{n}')</script>" for n in range(16)})
    site["/"] = html("front", [f"/{n}" for n in range(16)])
    crawl(site.url, delay=0.05)
    assert 0 < sum(path.startswith("/seen") for path in site.paths) <= 7


def test_without_the_extra_status_counts_the_shells_and_says_what_to_install(site, out):
    def without(*words):
        code = "import sys; sys.modules['playwright'] = None; from topicrawl.cli.main import main; main()"
        return subprocess.run([sys.executable, "-c", code, *map(str, words)], capture_output=True, encoding="utf-8")

    site["/"] = html("front", [app(site, a=[], b=[]), "/app/b"])
    assert 'pip install ".[render]"' in without("crawl", site.url, "--out", out, "--render", "auto").stderr
    assert not out.exists()
    without("crawl", site.url, "--out", out, "--delay", 0)
    said = without("status", out).stdout
    assert "2 pages looked like" in said
    assert 'pip install ".[render]"' in said
    run("resume", out, check=True)
    assert len(kept(out)) == 3
