"""Walls and soft 404s are never kept, never replace a text, and are told from short pages that speak of them."""

import os

import pytest
from running import detail, kept, run
from web import Reply, html, redirect

import topicrawl
from topicrawl.pages import stand_ins
from topicrawl.pipeline import read


def short(title, text, more=""):
    return f"<title>{title}</title><h1>{title}</h1><p>{text}</p>{more}"


CHALLENGE = short(
    "Just a moment...",
    "Verifying you are human. This may take a few seconds. We need to review the security of your connection.",
)
LOGIN = short("Sign in", "Please sign in to continue.", "<form><input name=u><input type=password><button>Go</button>")
WALLS = {
    "challenge": CHALLENGE,
    "login": LOGIN,
    "cookies": short("Before you continue", "We use cookies. Accept them to continue to the site.", "<button>Accept"),
    "Hindi": short("सुरक्षा जाँच", "आगे बढ़ने के लिए कृपया पुष्टि करें कि आप रोबोट नहीं हैं।"),
    "German": short("Anmeldung erforderlich", "Bitte melden Sie sich an, um diesen Inhalt zu sehen."),
    "Japanese": short("アクセス確認", "続行するには、ロボットではないことを確認してください。"),
}


@pytest.fixture
def doubtful(monkeypatch):
    """The model is in doubt about every page that starts with "Hm", whatever its weights are."""

    def in_doubt(page, *rest):
        is_odd = page.text.startswith("Hm")
        return (
            stand_ins.StandIn(stand_ins.Kind.LOGIN, 0.3 if "you" in page.text else 0.1, hash(page.text) % 2**60)
            if is_odd
            else None
        )

    monkeypatch.setattr(read, "stand_in_of", in_doubt)


@pytest.mark.parametrize("name", WALLS)
def test_a_wall_has_a_reason_of_its_own(world, name):
    site = world.site().star(3)
    site["/1"] = WALLS[name]
    assert world.crawl(site.url).kept == 3
    assert world.reason(f"{site.origin}/1") == "wall"


@pytest.mark.parametrize(
    "page",
    [
        short("404 Not Found | Shop", "The page you were looking for could not be found. Try the search."),
        short("समाचार", "क्षमा करें, पृष्ठ नहीं मिला।"),
        short("Virhe", "Etsimääsi sivua ei löytynyt. Palaa etusivulle."),
    ],
)
def test_a_soft_404_is_neither_kept_nor_followed(site, crawl, out, page):
    site.update({"/": html(0, ["/gone"]), "/gone": f"{page}<a href=/more>Home</a>"})
    crawl(site.url)
    assert site.paths == ["/", "/gone"]
    assert detail(out, f"{site.origin}/gone") == "error: HTTP 200, but it says that the page was not found"


@pytest.mark.parametrize(
    ("path", "title", "text"),
    [
        ("/e2", "ENOENT", "The file does not exist. It is returned when a component of the path is missing."),
        ("/file-not-found", "File not found", "The file could not be found. Check the path."),
        ("/status/404", "404 Not Found", "The server cannot find the resource. Clients should not retry the request."),
        ("/n1", "Missing hikers not found", "The search goes on."),
        ("/h", "How to fix page not found errors", "Check your routes."),
    ],
)
def test_a_short_page_about_errors_is_kept_at_any_number_of_its_urls(world, path, title, text):
    site, paths = world.site(), [f"/v1{path}", f"/v2{path}.html", f"/v1{path}?from=menu"]
    site.update(dict.fromkeys(paths, short(title, text)) | {"/": html(0, paths)})
    assert world.crawl(site.url).reasons == {"kept": 2, "duplicate": 2}


def test_a_doubtful_page_is_kept_until_an_unrelated_url_says_the_same(world, doubtful):
    site = world.site().star(3)
    site["/1"] = html("odd", text="Hm, not for you.")
    assert world.crawl(site.url).kept == 4
    site["/later"] = site["/1"]
    assert world.crawl(f"{site.origin}/later").reasons == {"kept": 3, "wall": 2}
    assert topicrawl.open(world.out).check() == []
    assert topicrawl.open(world.out).search("hm") == []


def test_a_doubtful_page_does_not_replace_a_text(world, doubtful):
    site = world.site().star(9)
    world.crawl(site.url)
    before = world.kept()
    site["/1"] = html("odd", text="Hm, not for you.")
    assert world.refresh().failed == 1
    assert world.kept() == before


@pytest.mark.parametrize("reply", [CHALLENGE, redirect("/login", 301), redirect("/login", 302)])
@pytest.mark.parametrize("walled", [1, 9])
def test_no_number_of_refreshes_lets_a_wall_replace_a_text(world, reply, walled):
    site = world.site().star(9)
    world.crawl(site.url)
    before = world.kept()
    site.update({f"/{n}": reply for n in range(walled)} | {"/login": LOGIN})
    for _ in range(3):
        assert world.refresh(accept_outage=True).failed == walled
    assert world.kept() == before
    assert "a.test is blocking us: the latest refresh" in topicrawl.open(world.out).status().hint


@pytest.mark.parametrize("ages", [(1, 2), (2, 1)])
def test_an_import_keeps_a_text_and_not_a_later_wall_in_whichever_order_they_come(tmp_path, out, ages):
    (saved := tmp_path / "saved").mkdir()
    for age in ages:
        (saved / "a.html").write_text({1: html(1), 2: CHALLENGE}[age])
        os.utime(saved / "a.html", (1e9 + age, 1e9 + age))
        status = topicrawl.import_pages(saved, out=out)
    assert status.reasons == {"kept": 1}


def test_a_page_that_has_since_become_real_is_not_taken_for_the_wall_that_it_showed(world, doubtful):
    site = world.site().star(9)
    site["/1"] = site["/later"] = html("odd", text="Hm, not for you.")
    world.crawl(site.url)
    site["/1"] = html("real")
    world.refresh()
    assert world.crawl(f"{site.origin}/later").reasons == {"kept": 10, "wall": 1}


def test_a_faint_wall_that_is_known_from_other_urls_does_not_replace_a_text(world, doubtful):
    site = world.site().star(9)
    site["/1"] = site["/2"] = html("odd", text="Hm, not now.")
    world.crawl(site.url)
    before = world.kept()
    site["/3"] = site["/1"]
    world.refresh(accept_outage=True)
    assert world.kept() == before


def test_restoring_the_walls_of_a_site_lets_none_replace_a_text(site, crawl, out):
    site.star(9)["/1"] = LOGIN
    crawl(site.url)
    assert topicrawl.restore(out, cause="wall").kept == 10
    site["/2"] = CHALLENGE
    assert topicrawl.refresh(out).failed == 1


def test_status_says_that_the_site_blocks_us_and_its_remedy_works(site, out):
    pages = dict(site.star(4))
    site.update(
        {
            f"/{n}": lambda hit: pages[hit.path] if "pass" in hit.headers.get("Cookie", "") else CHALLENGE
            for n in range(4)
        }
    )
    said = run("crawl", site.url, "--out", out, "--delay", 0, check=True).stderr
    assert f"{site.host} is blocking us: 4 of its 5 fetched pages gave a bot check" in said
    assert "--cookies" in said
    run("resume", out, "--retry-failed", "--header", "Cookie: pass=1", check=True)
    assert len(kept(out)) == 5
    assert "blocking" not in run("status", out).stdout


def test_a_site_with_a_login_page_and_forms_is_not_said_to_block_us(world):
    site = world.site().star(20)
    site.update({f"/{n}": html(n, [f"/edit?page={n}"]) for n in range(10)} | {"/19": LOGIN})
    site.otherwise = lambda hit: LOGIN if "edit" in hit.path else ""
    assert world.crawl(site.url).hint is None


def test_the_scripts_of_a_bot_check_are_not_run(site, crawl):
    site["/"], site["/solve.js"] = f"{CHALLENGE}<script src=/solve.js></script>", Reply("", type="text/javascript")
    assert crawl(site.url, render="always").reasons == {"wall": 1}
    assert site.paths == ["/"]


def test_a_login_page_is_not_fetched_for_each_return_address(world):
    site = world.site()
    site.update({f"/{n}": html(n, [f"/{n + 1}", f"/login?returnto=/{n}"]) for n in range(150)})
    site.update({f"/login?returnto=/{n}": LOGIN for n in range(150)})
    status = world.crawl(f"{site.origin}/0")
    assert status.kept == 150
    assert status.reasons["skipped"] > 2 * status.reasons["wall"]


def test_tables_of_little_but_dates_and_names_are_no_walls_however_often_they_come(world):
    site = world.site()
    for n in range(12):
        rows = "".join(
            f"<tr><td>{role}</td><td>docs &lt;docs@example.org&gt;</td></tr>"
            f"<tr><td></td><td>Sun, {n} Jan 2020 12:00 +0000</td></tr>"
            for role in ("author", "committer")
        )
        site[f"/change/{n}"] = site[f"/tag/v{n}"] = f"<title>Untitled Git</title><table>{rows}</table>"
    site["/"] = html("front", list(site))
    assert world.crawl(site.url).reasons == {"kept": 13, "duplicate": 12}
