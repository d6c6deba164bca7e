"""What is kept, and what is fetched first."""

import pytest
from running import kept, reason
from web import Reply, html, prose

import topicrawl


@pytest.fixture
def mixed(site):
    """The pages on health are linked last, and one lies behind a page on cricket."""
    sport = [(f"/s{n}", f"Cricket match report {n}") for n in range(30)]
    health = [(f"/h{n}", f"Fever and its treatment {n}") for n in range(5)]
    site.update({path: html(path, about="cricket") for path, _ in sport} | {path: html(path) for path, _ in health})
    site.update({"/": html("front", sport + health, "cricket"), "/s0": html(0, ["/behind"], "cricket")})
    site["/behind"] = html("behind")
    return site


@pytest.mark.parametrize(("focus", "harvest"), [("learned", 5), ("none", 0)])
def test_promising_links_go_first(mixed, crawl, focus, harvest):
    assert crawl(mixed.url, topic="diseases", max_pages=6, focus=focus).kept == harvest


@pytest.mark.parametrize(("focus", "outcome"), [("learned", "kept"), ("soft", "kept"), ("hard", "unfocused")])
def test_only_hard_focus_stops_at_off_topic_pages(mixed, crawl, out, focus, outcome):
    crawl(mixed.url, topic="diseases", focus=focus)
    assert reason(out, f"{mixed.origin}/behind") == outcome


def test_each_page_names_its_topic(mixed, crawl, out):
    crawl(mixed.url, topic=["diseases", "cricket"])
    topics = {page.url.removeprefix(mixed.origin): page.topic for page in topicrawl.open(out).pages()}
    assert topics["/h1"] == "diseases"
    assert topics["/s1"] == "cricket"


def test_an_example_file_is_a_topic(mixed, crawl, out, tmp_path):
    (tmp_path / "example.txt").write_text(prose("example"))
    crawl(mixed.url, examples=tmp_path / "example.txt")
    assert kept(out) == ["/behind", "/h0", "/h1", "/h2", "/h3", "/h4"]


def test_example_urls_count_in_the_budget_and_do_not_widen_the_scope(mixed, new_site, crawl, out):
    elsewhere = new_site().star(3)
    elsewhere["/0"] = html("against", about="cricket")
    crawl(mixed.url, examples=elsewhere.url, counter_examples=f"{elsewhere.origin}/0", max_pages=8)
    assert sorted(elsewhere.paths) == ["/", "/0"]
    assert sorted(mixed.paths) == ["/", "/h0", "/h1", "/h2", "/h3", "/h4"]


def test_example_urls_are_the_start_when_there_is_no_other(site, crawl):
    assert crawl(examples=site.star(3).url).kept == 4


def test_a_crawl_whose_only_example_is_missing_does_not_keep_everything(mixed, crawl):
    with pytest.raises(topicrawl.CrawlError, match="404"):
        crawl(mixed.url, examples=f"{mixed.origin}/missing")
    assert mixed.paths == ["/missing"]


def test_a_topic_in_hindi(site, crawl, out):
    site.star(2, "cricket")
    site["/0"] = html(0, text="बरसात में बीमारियाँ बढ़ती हैं। हर बीमारी का इलाज समय पर कराएँ, इलाज में देर न करें।")
    site["/1"] = html(1, text="जयपुर के किले और महल देखने हर साल लाखों पर्यटक आते हैं। सर्दी का मौसम सबसे अच्छा है।")
    crawl(site.url, topic="बीमारी और इलाज")
    assert kept(out) == ["/0"]


@pytest.mark.parametrize("late", ["/a", "/a?view=print", "/mirror/a"])
def test_of_duplicates_the_plainest_url_is_kept_whichever_comes_first(site, crawl, out, late):
    text = prose("a", length=400)
    copies = {"/a": text, "/a?view=print": text, "/mirror/a": f"{text} Last changed on Monday."}
    site.update({path: Reply(html("a", text=copies[path]), seconds=0.5 * (path == late)) for path in copies})
    site["/"] = html("front", copies)
    assert crawl(site.url).reasons == {"kept": 2, "duplicate": 2}
    assert topicrawl.open(out).explain(f"{site.origin}/mirror/a").target == f"{site.origin}/a"


@pytest.mark.parametrize("late", ["/a", "/a?with=b", "/a?with=c"])
def test_a_part_of_a_page_gives_way_to_the_whole_and_does_not_join_two_wholes(site, crawl, out, late):
    part = prose("a", length=400)
    texts = {"/a": part} | {f"/a?with={more}": f"{part} {prose(more, length=400)}" for more in "bc"}
    site.update({path: Reply(html("a", text=texts[path]), seconds=0.5 * (path == late)) for path in texts})
    site["/"] = html("front", texts)
    assert crawl(site.url).reasons == {"kept": 3, "duplicate": 1}
    assert topicrawl.open(out).explain(f"{site.origin}/a").reason == "duplicate"


def test_short_pages_that_differ_in_a_price_are_not_duplicates(site, crawl):
    site.star(2).update({f"/{n}": html("tea", text=f"A box of green tea from Assam costs ₹{n}50.") for n in range(2)})
    assert crawl(site.url).kept == 3


@pytest.mark.parametrize(
    ("pages", "options", "advice"),
    [
        ({}, {"topic": "volcanoes"}, "No page was about the topic"),
        ({}, {"topic": "volcanoes", "include": "/nowhere/"}, "Loosen the patterns"),
        ({}, {"topic": "volcanoes", "max_pages": 1}, "higher limits"),
        ({"/": "<div id=app></div><script>start()</script>"}, {}, "JavaScript"),
        ({"/": html(1, head='<meta name="robots" content="noindex">')}, {}, "noindex"),
    ],
)
def test_a_crawl_that_keeps_nothing_says_why(site, crawl, pages, options, advice):
    site.star(8).update(pages)
    assert advice in crawl(site.url, **options).advice
