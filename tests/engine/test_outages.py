"""A refresh never wipes a corpus. On the simulated network; `real_web/test_refreshing.py` has the same on sockets."""

import pytest
from web import Reply, html, prose, redirect

import topicrawl

NOTICE = "We are mending the site, and will be back in an hour or so. Thank you for your patience."
NOINDEX = {"X-Robots-Tag": "noindex"}
OUTAGES = {
    "404": (Reply(status=404), "were not found"),
    "410": (Reply(status=410), "were not found"),
    "soft 404": ("<title>Page not found</title><p>Sorry.", "were not found"),
    "blank": ("", "are blank"),
    "empty body": ("<html><body></body></html>", "are blank"),
    "notice": (html("notice", text=NOTICE), 'the same new text ("we are mending'),
    "notice that varies": (
        lambda hit: html(hit.path, text=f"{NOTICE} You asked for {hit.url} at {hit.at}, as request {hash(hit.at):x}."),
        "the same new text",
    ),
    "noindex": (lambda hit: Reply(html(hit.path), headers=NOINDEX), "say noindex"),
    "noindex on a 304": (Reply(status=304, headers=NOINDEX), "say noindex"),
    "301": (redirect("http://b.test/parked", 301), "redirect to http://b.test"),
    "stub": ('<meta http-equiv="refresh" content="0; url=http://b.test/">', "redirect to http://b.test"),
    "301 that keeps the path": (lambda hit: redirect(f"http://b.test{hit.path}", 301), "redirect to http://b.test"),
    "301 to a notice for each": (
        lambda hit: html("login", text=NOTICE) if "login" in hit.path else redirect(f"/login{hit.path}", 301),
        "the same new text",
    ),
}


def tagged(body):
    tag = f'"{len(body)}"'
    return lambda hit: (
        Reply(status=304) if hit.headers.get("If-None-Match") == tag else Reply(body, headers={"ETag": tag})
    )


@pytest.fixture
def site(world):
    site = world.site().star(9)
    site.update({path: tagged(page) for path, page in site.items()})
    world.crawl(site.url, delay=0)
    return site


def behind_a_login(hit):
    return html("login", text=NOTICE) if hit.path.startswith("/login") else redirect(f"/login?next={hit.path}")


@pytest.mark.parametrize("name", OUTAGES)
def test_an_outage_changes_nothing_and_is_told(world, site, name):
    before = world.kept()
    site.instead, words = OUTAGES[name]
    found = world.refresh()
    assert world.kept() == before
    assert len(found.outages) == 1
    assert found.outages[0].startswith(
        f"a.test: {9 if name == 'soft 404' else 10} of 10 pages "
    )  # No front page is one.
    assert words in found.outages[0]
    assert found.failed == 10
    assert not found.is_nearly_confirmed
    assert topicrawl.open(world.out).changes() == []


@pytest.mark.parametrize("name", ["404", "notice", "noindex on a 304"])
def test_the_validators_outlast_an_outage(world, site, name):
    site.instead = OUTAGES[name][0]
    world.refresh()
    site.instead = None
    site.log.clear()
    found = world.refresh()
    assert found.outages == ()
    assert found.checked == 10
    assert all("If-None-Match" in hit.headers for hit in site.log[1:])


@pytest.mark.parametrize("name", OUTAGES)
def test_the_third_refresh_accepts_it_and_the_pages_come_back_with_the_site(world, site, name):
    before = world.kept()
    site.instead = OUTAGES[name][0]
    world.refresh()
    assert world.refresh().is_nearly_confirmed
    assert world.kept() == before
    third = world.refresh()
    assert third.outages == ()
    assert " of 10 pages " in third.confirmed[0]
    assert not set(world.kept().values()) & set(before.values())
    site.instead = None
    world.refresh()
    assert world.kept() == before


def test_a_front_page_that_all_others_are_sent_to_keeps_its_text(world, site):
    before = world.kept()
    site.instead = lambda hit: html("notice", text=NOTICE) if hit.path == "/" else redirect("/")
    assert world.refresh().outages == ("a.test: 9 of 10 pages redirect for now to http://a.test/",)
    assert world.kept() == before


def test_only_refreshes_in_a_row_confirm(world, site):
    before = world.kept()
    for reply in Reply(status=404), Reply(status=404), None, Reply(status=404), Reply(status=404):
        site.instead = reply
        world.refresh()
    assert world.kept() == before


def test_the_user_can_accept_it_at_once(world, site):
    site.instead = Reply(status=404)
    found = world.refresh(accept_outage=True)
    assert found.removed == 10
    assert found.outages == ()


def test_a_login_wall_is_never_accepted_by_itself(world, site):
    before = world.kept()
    site.instead = behind_a_login
    for _ in range(5):
        assert world.refresh().outages == ("a.test: 10 of 10 pages redirect for now to http://a.test/login",)
    assert world.kept() == before
    assert world.refresh(accept_outage=True).removed == 10


def test_the_page_that_all_lead_to_is_not_fetched_for_each(world, site):
    site.instead = behind_a_login
    world.refresh(delay=1)
    assert sum(path.startswith("/login") for path in site.paths) == 1


def test_a_disallow_stops_the_fetching_at_once_and_takes_the_pages_when_it_lasts(world, site):
    before = world.kept()
    site.robots("User-agent: *\nDisallow: /")
    site.log.clear()
    assert world.refresh().outages == ("a.test: 10 of 10 pages are forbidden by robots.txt",)
    assert world.kept() == before
    world.refresh()
    world.refresh()
    assert world.kept() == {}
    assert site.paths == []
    site.robots("")
    world.refresh()
    assert world.kept() == before


@pytest.mark.parametrize("name", [name for name in OUTAGES if "notice" not in name])
def test_one_page_goes_at_once_and_comes_back(world, site, name):
    page, site["/3"] = site["/3"], OUTAGES[name][0]
    found = world.refresh()
    assert found.removed == 1
    assert found.outages == ()
    assert topicrawl.reread(world.out).kept == 9
    site["/3"] = page
    assert world.refresh().added == 1


def test_a_third_of_a_site_may_go(world, site):
    site.update(dict.fromkeys(["/0", "/1", "/2"], Reply(status=404)))
    assert world.refresh().removed == 3


def test_beside_an_outage_of_part_of_a_site_the_other_changes_are_taken_in(world, site):
    site.update({f"/{n}": html("notice", text=NOTICE) for n in range(6)})
    site["/7"] = html("rewritten")
    found = world.refresh()
    assert found.outages[0].startswith("a.test: 6 of 10 pages")
    assert found.changed == 1


def test_pages_that_are_lost_in_different_ways_add_up(world, site):
    before = world.kept()
    site.update({f"/{n}": [Reply(status=404), "", html("notice", text=NOTICE)][n % 3] for n in range(6)})
    (outage,) = world.refresh().outages
    assert outage.startswith("a.test: of 10 pages, ")
    assert set(outage.split(", ")[1:]) == {"2 were not found", "2 are blank", "2 have lost their text"}
    assert world.kept() == before


def test_a_notice_that_is_outweighed_by_each_pages_own_navigation_is_an_outage(world, site):
    before = world.kept()
    site.update({f"/{n}": html(n, text=f"Back soon. {prose(f'next {n}', length=15)}") for n in range(9)})
    assert world.refresh().outages == ("a.test: of 10 pages, 9 have lost their text",)
    assert world.kept() == before


def test_the_only_page_of_a_crawl_is_not_given_up_for_a_notice(world):
    site = world.site().star(0)
    world.crawl(site.url)
    site.instead = html("notice", text=NOTICE)
    assert world.refresh().outages


def test_a_site_that_has_moved_with_temporary_redirects_is_told_of_and_can_be_followed(world, site):
    for n in range(9):
        site[f"/new/{n}"], site[f"/{n}"] = site[f"/{n}"], redirect(f"/new/{n}", 302)
    assert world.refresh().outages == ("a.test: of 10 pages, 9 redirect elsewhere for now",)
    world.refresh(accept_outage=True)
    assert sum("/new/" in url for url in world.kept()) == 9


def test_a_site_that_is_rewritten_is_no_outage(world, site):
    site.update({f"/{n}": html(f"new {n}") for n in range(9)})
    found = world.refresh()
    assert found.changed == 9
    assert found.outages == ()


def test_a_banner_on_every_page_is_no_outage(world, site):
    site.update({f"/{n}": html(n, text=f"{NOTICE} {prose(f'a.test/{n}')}") for n in range(9)})
    assert world.refresh().changed == 9


def test_a_site_that_has_moved_its_pages_is_no_outage(world, site):
    before = set(world.kept().values())
    for n in range(9):
        site[f"/new/{n}"], site[f"/{n}"] = site[f"/{n}"], redirect(f"/new/{n}", 301)
    assert world.refresh().outages == ()
    assert set(world.kept().values()) == before
    assert f"{site.origin}/new/3" in world.kept()


@pytest.mark.parametrize("target", ["itself", "an origin that is down"])
def test_a_permanent_redirect_that_leads_nowhere_keeps_the_page(world, site, target):
    before = world.kept()
    world.site(scheme="https").instead = Reply(status=503)
    site.instead = lambda hit: redirect(hit.url if target == "itself" else f"https://a.test{hit.path}", 301)
    assert world.refresh().removed == 0
    assert world.kept() == before


def test_a_time_limit_takes_no_page_whose_new_place_was_not_reached(world, site):
    before = set(world.kept().values())
    for n in range(9):
        site[f"/new/{n}"], site[f"/{n}"] = html(f"rewritten {n}"), redirect(f"/new/{n}", 301)
    assert world.refresh(delay=1, max_time=8.5).ending == "max_time"
    assert set(world.kept().values()) == before


def test_a_notice_inside_the_sites_template_is_an_outage(world):
    def page(text):
        return f"<title>A page</title><main><p>{text}</p><p>{prose('terms', 'travel', 90)}</p></main>"

    site = world.site().star(20)
    site.update({f"/{n}": page(prose(n, length=60)) for n in range(20)})
    world.crawl(site.url, delay=0)
    before = world.kept()
    site.instead = page(NOTICE)
    assert world.refresh().outages
    assert world.kept() == before
    site.instead = None
    site.update({f"/{n}": page(prose(f"new {n}", length=60)) for n in range(20)})
    assert world.refresh().changed == 20


def test_what_an_interrupted_refresh_has_held_back_is_asked_for_again(world, site):
    site.instead = Reply(status=404)
    world.refresh(delay=1, kill_after=4.5)
    site.instead = None
    assert world.refresh().removed == 0


def test_a_check_that_fails_breaks_the_row_of_sightings(world, site):
    for status in 404, 403, 404, 403, 404:
        site.instead = Reply(status=status)
        assert world.refresh().removed == 0


def test_one_page_is_not_enough_to_judge_a_site_by(world):
    down, well = world.site("down.test").star(5), world.site("well.test").star(5)
    world.crawl([down.url, well.url], delay=0)
    down.instead = Reply(status=404, seconds=20)
    assert world.refresh(delay=1, max_pages=5).removed == 0
    assert len(down.paths) == 7


def test_a_refresh_keeps_to_its_budget_when_robots_txt_lets_pages_back_in(world, site):
    site.robots("User-agent: *\nDisallow: /")
    world.refresh(accept_outage=True)
    site.robots("")
    site.log.clear()
    world.refresh(max_pages=3)
    assert len(site.paths) <= 4  # The start page is always tried.


def test_a_copy_takes_the_place_of_a_page_that_now_says_noindex(world):
    site = world.site().star(5)
    site.update({"/copy": site["/0"], "/": html("front", [*site, "/copy"])})
    world.crawl(site.url)
    site["/0"] = Reply(site["/0"], headers=NOINDEX)
    world.refresh()
    assert world.reason(f"{site.origin}/copy") == "kept"


@pytest.mark.parametrize(
    ("reply", "count"), [(Reply(status=404), 25), (html("notice", text=NOTICE), 6)], ids=["404", "notice"]
)
def test_a_site_that_goes_down_late_in_a_refresh_is_an_outage(world, reply, count):
    site = world.site().star(100)
    world.crawl(site.url, delay=0)
    pages, before = dict(site), world.kept()
    site.log.clear()
    site.instead = lambda hit: pages[hit.path] if len(site.paths) <= 101 - count else reply
    assert f"{count} of 101" in world.refresh(delay=1).outages[0]
    assert world.kept() == before


def test_a_portal_that_answers_for_every_host_is_an_outage(world):
    sites = [world.site(f"{name}.test").star(0) for name in "abcd"]
    world.crawl([site.url for site in sites], delay=0)
    for site in sites:
        site.instead = html("portal", text="Welcome to the network of this hotel. Breakfast is served from seven.")
    assert " and 3 more: 4 of 4 pages" in world.refresh().outages[0]


def test_one_site_can_be_down_while_another_is_refreshed(world):
    down, well = world.site("down.test").star(3), world.site("well.test").star(30)
    world.crawl([down.url, well.url], delay=0)
    down.instead, well["/0"] = Reply(status=404), Reply(status=404)
    found = world.refresh()
    assert found.outages == ("down.test: 4 of 4 pages were not found",)
    assert found.removed == 1


@pytest.mark.parametrize("budget", [1, 2, 5])
def test_a_small_budget_does_not_wipe_a_corpus_bit_by_bit(world, site, budget):
    site.instead = Reply(status=404)
    assert world.refresh(max_pages=budget).removed == 0


@pytest.mark.parametrize("moment", [1.5, 4.2, 9.3])
def test_a_kill_neither_lets_an_outage_in_nor_counts_as_a_refresh(world, site, moment):
    before = world.kept()
    site.instead = html("notice", text=NOTICE)
    for _ in range(2):
        world.refresh(delay=1, kill_after=moment)
        assert "10 of 10" in world.refresh().outages[0]
    assert world.kept() == before


def test_when_the_time_is_up_what_was_held_back_is_settled(world, site):
    site["/"] = html("rewritten", [f"/{n}" for n in range(9)])
    found = world.refresh(delay=1, max_time=5)
    assert found.ending == "max_time"
    assert found.changed == 1


def test_duplicates_errors_and_new_links_do_not_bring_the_notice_in(world):
    site = world.site().star(5)
    site.update({"/copy": site["/0"], "/": html("front", [*site, "/copy", "/missing", "/later"])})
    site.robots("User-agent: *\nDisallow: /later")
    world.crawl(site.url, delay=0)
    before = world.kept()
    site.instead = html("notice", text=NOTICE)
    site.robots("")
    world.refresh()
    assert world.kept() == before
    site.instead, site["/later"] = None, html("later")
    assert world.refresh().added == 1


def test_a_temporary_redirect_keeps_the_page_and_is_followed(world, site):
    site.update({"/3": redirect("/sale", 307), "/sale": html("sale")})
    for _ in range(4):
        found = world.refresh()
    assert found.problem == "http://a.test/3: it redirects for now to http://a.test/sale"
    assert {f"{site.origin}/3", f"{site.origin}/sale"} <= world.kept().keys()


@pytest.mark.parametrize("status", [301, 302])
def test_a_start_url_that_leads_somewhere_new_each_month_is_followed(world, status):
    site = world.site()
    for number, month in enumerate(["january", "february", "march"]):
        site.update({"/": redirect(f"/{month}", status), f"/{month}": html(month, [f"/{month}/news"])})
        site[f"/{month}/news"] = html(f"{month} news")
        world.refresh() if number else world.crawl(site.url)
        assert len(world.kept()) == 2 * (number + 1)


@pytest.mark.parametrize("way", ["itself", "another page"])
def test_a_site_that_sets_a_cookie_and_sends_us_back_is_refreshed(world, site, way):
    def answer(hit):
        if "Cookie" in hit.headers:
            return html(f"new {hit.path}")
        if way == "itself" or hit.path.startswith("/consent"):
            return redirect(hit.path.removeprefix("/consent?to="), **{"Set-Cookie": "seen=1; Path=/"})
        return redirect(f"/consent?to={hit.path}")

    site.instead = answer
    found = world.refresh(delay=1)
    assert found.changed == 10
    assert found.outages == ()


@pytest.mark.parametrize(
    "first",
    [Reply(status=404), Reply(status=403), Reply(status=500), Reply(b"\x89PNG\0\0", type="image/png"), redirect("/1")],
    ids=["404", "403", "500", "picture", "redirect"],
)
def test_what_was_no_page_is_asked_again(world, first):
    site = world.site().star(3)
    page, site["/0"] = site["/0"], first
    world.crawl(site.url)
    site["/0"] = page
    assert world.refresh().added == 1


def test_what_robots_txt_forbade_from_the_start_is_asked_again(world):
    site = world.site().star(3)
    site.robots("User-agent: *\nDisallow: /0")
    world.crawl(site.url)
    assert world.refresh().added == 0
    assert world.reason(f"{site.origin}/0") == "robots"
    site.robots("")
    assert world.refresh().added == 1


def test_a_removed_page_is_not_asked_again(world, site):
    topicrawl.remove(world.out, pages=f"{site.origin}/3")
    site.log.clear()
    world.refresh()
    assert "/3" not in site.paths
    assert len(site.paths) == 9
