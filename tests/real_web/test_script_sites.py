"""Sites whose scripts hold their routes, the rest of their lists, or their text."""

import json
import shutil

import pytest
from running import detail, run
from web import Reply, html, prose

import topicrawl

ROUTER = """<title>Docs</title><nav><a href="#/">Home</a> <a href="#/a">A</a> <a href="#!/b">B</a></nav><main></main>
<script>window.$docsify = {}; const name = location.hash.replace(/\\W|id=.*/g, "") || "home";
fetch(`/text/${name}`).then(answer => answer.text()).then(text => document.querySelector("main").innerHTML =
    `<h1>${name}</h1><h2 id="more"><a href="${location.hash || "#/"}?id=more">More</a></h2><p>${text}</p>`)</script>"""
LOADER = """<script>let page = 0; const more = () => fetch(`/items/${++page}`)
    .then(answer => answer.text())
    .then(text => document.querySelector("ul").insertAdjacentHTML("beforeend", text)); %s</script>"""
GROWERS = {
    "button": '<button id="b"><span>Load more</span></button>' + LOADER % "b.onclick = more",
    "scroll": LOADER % 'addEventListener("scroll", () => window.busy ||= more().then(() => window.busy = null))',
}


@pytest.fixture
def _browser():
    if not shutil.which("chromium"):
        pytest.skip("needs Debian's chromium")


def items(page):
    numbers = range(5 * page, 5 * page + 5)
    return "".join(
        f'<li><h3><a href="/drug/{n}">Drug {n}</a></h3><p>{prose(n, length=20)}</p><b>${n}.50</b>' for n in numbers
    )


def listing(site, grower, pages=3):
    site["/"] = f"<title>Drugs</title><main><h1>Drugs</h1><ul>{items(0)}</ul>{GROWERS[grower]}</main>"
    site.update({f"/items/{page}": items(page) for page in range(1, pages)})
    site.otherwise = Reply("")


@pytest.mark.slow
@pytest.mark.usefixtures("_browser")
def test_each_route_is_a_page_with_sections_of_its_own(site, crawl, out):
    site.update({"/": ROUTER} | {f"/text/{name}": f"{prose(name)} Word{name}." for name in ("home", "a", "b")})
    assert crawl(site.url).fetched == 3
    with topicrawl.open(out) as corpus:
        assert sorted(page.url.removeprefix(site.url) for page in corpus.pages()) == ["", "#!/b", "#/a"]
        (hit,) = corpus.search("+worda")
        assert hit.section_url == f"{site.url}#/a:~:text=More"
        assert prose("a") in corpus.section(hit.section_url)
    assert prose("b") in run("extract", f"{site.url}#!/b").stdout


@pytest.mark.slow
@pytest.mark.usefixtures("_browser")
@pytest.mark.parametrize("grower", GROWERS)
def test_a_list_grows_to_its_end_once_there_is_a_browser(site, crawl, out, grower):
    listing(site, grower)
    assert crawl(site.url, render="never", max_depth=0).records == 5
    topicrawl.refresh(out, render="auto")
    status = topicrawl.open(out).status()
    assert status.records == 15
    assert status.hint is None
    assert len(topicrawl.fetch_records(site.url, delay=0)) == 15
    assert len(topicrawl.fetch_records(site.url, delay=0, render="never")) == 5


@pytest.mark.slow
@pytest.mark.usefixtures("_browser")
def test_a_list_without_end_is_cut_short(site, crawl, out):
    listing(site, "button", pages=100)
    assert 20 < crawl(site.url, max_depth=0).records <= 105
    assert "still growing" in detail(out, site.url)


@pytest.mark.parametrize(
    ("markup", "seen"),
    [
        (ROUTER, "#/route addresses"),
        (GROWERS["button"], "a list that grows"),
        (GROWERS["scroll"], "a list that grows"),
        ('<docs-page></docs-page><script src="/app.js"></script>', "shadow roots"),
        ('<a href="#!">Menu</a><a href="/2">Load more</a><button>Send</button><script src="/a.js"></script>', None),
    ],
    ids=["routes", "button", "scroll", "shadow", "none"],
)
def test_without_the_browser_status_says_what_was_seen(site, crawl, markup, seen):
    site["/"] = html(1, text=prose(1, length=40)) + markup
    hint = crawl(site.url, render="never").hint
    assert seen in hint if seen else hint is None


def test_records_and_extract_connect_as_a_crawl_does(site, tmp_path):
    (cookies := tmp_path / "cookies.txt").write_text("127.0.0.1\tFALSE\t/\tFALSE\t0\tsession\tabc\n")
    wanted = {"Authorization": "Basic YW5hOnB3", "X-Key": "k", "Cookie": "session=abc"}
    site["/"] = lambda hit: f"<ul>{items(0)}</ul>" if wanted.items() <= hit.headers.items() else Reply(status=401)
    options = ["--header", "X-Key: k", "--cookies", cookies]
    assert "--auth" in run("extract", site.url).stderr
    assert "Drug 4" in run("extract", site.url, "--auth", "ana:pw", *options).stdout
    done = run("records", site.url.replace("//", "//ana:pw@"), "--delay", 0, "--format", "jsonl", *options)
    assert [json.loads(line)["price"] for line in done.stdout.splitlines()] == [f"${n}.50" for n in range(5)]
    assert "pw" not in done.stdout
