"""Finding pages by sitemaps, feeds and llms.txt."""

import pytest
from web import HANG_UP, Reply, html, prose, redirect

import topicrawl


def sitemap(*entries, tag="url"):
    """An entry is a URL, or one with its date."""
    pairs = [(entry, "") if isinstance(entry, str) else entry for entry in entries]
    inner = "".join(f"<{tag}><loc>{url}</loc><lastmod>{date}</lastmod></{tag}>" for url, date in pairs)
    root = "urlset" if tag == "url" else "sitemapindex"
    return Reply(f"<{root}>{inner}</{root}>", type="application/xml")


def test_the_usual_place_is_tried_if_robots_txt_names_no_sitemap(world):
    site = world.site().star(1)
    site["/sitemap.xml"], site["/hidden"] = redirect("/sitemap_index.xml"), html("hidden")
    site["/sitemap_index.xml"] = sitemap(f"{site.origin}/hidden")
    assert world.crawl(site.url).kept == 3


@pytest.mark.parametrize("reply", [Reply(status=404), Reply(status=500), HANG_UP, redirect("/"), html("any")])
def test_it_is_asked_for_once_and_leaves_no_trace_if_there_is_none(world, reply):
    site = world.site().star(1)
    site["/sitemap.xml"] = reply
    assert world.crawl(site.url).reasons == {"kept": 2}
    world.crawl(site.url, retry_failed=True)
    world.refresh()
    assert site.paths.count("/sitemap.xml") == 1
    assert site.paths.count("/") == 2


@pytest.mark.parametrize("robots", ["Sitemap: /map.xml", "User-agent: *\nDisallow: /sitemap", None])
def test_it_is_not_asked_for_if_another_is_named_or_it_is_not_wanted(world, robots):
    site = world.site().star(1)
    site.robots(robots or "")
    world.crawl(site.url, sitemaps=bool(robots))
    assert "/sitemap.xml" not in [hit.path for hit in site.all_hits]


def test_one_that_was_not_there_is_read_once_robots_txt_names_it(world):
    site = world.site().star(1)
    world.crawl(site.url)
    site.robots("Sitemap: /sitemap.xml")
    site["/sitemap.xml"], site["/hidden"] = sitemap(f"{site.origin}/hidden"), html("hidden")
    assert world.refresh().added == 1


def test_robots_txt_may_name_a_sitemap_on_another_host_whose_own_pages_stay_out(world):
    site, store = world.site().star(0), world.site("store.test").star(0)
    site.robots(f"Sitemap: {store.origin}/index.xml")
    store.robots(f"Sitemap: {store.origin}/theirs.xml")
    store["/index.xml"] = sitemap(f"{store.origin}/part.xml", tag="sitemap")
    store["/part.xml"], site["/hidden"] = sitemap(f"{site.origin}/hidden", store.url), html("hidden")
    assert world.crawl(site.url).kept == 2
    assert [hit.path for hit in store.all_hits] == ["/robots.txt", "/index.xml", "/part.xml"]


@pytest.mark.parametrize("delay", [0, 1])
def test_a_refresh_begins_with_the_pages_whose_lastmod_has_moved(world, delay):
    site = world.site().star(30)
    dates = {f"{site.origin}/{n}": "2020-01-01" for n in range(30)}
    site["/sitemap.xml"] = lambda _: sitemap(*dates.items())
    world.crawl(site.url, delay=delay)
    for n in 7, 19, 23:
        site[f"/{n}"], dates[f"{site.origin}/{n}"] = html(f"new {n}"), "2020-01-02"
    assert world.refresh(max_pages=2).changed == 2
    assert world.refresh(max_pages=1).changed == 1


def test_a_feed_names_its_pages_in_any_of_the_standard_ways(world):
    site = world.site()
    site["/rss"] = Reply(
        '<!DOCTYPE rss [<!ENTITY nbsp "&#160;">]><rss><channel><image><url>/logo</url></image>'
        f"<item><guid>{site.origin}/guid</guid><description><![CDATA[cut <!-- off]]>\x0b</description></item>"
        '<item><guid isPermaLink="false">/no</guid></item><item><guid>/old</guid><link>/link</link></item>',
        type="application/rss+xml",
    )
    site["/atom"] = Reply(
        '<feed xml:base="/blog/"><entry xml:base="2024/"><link href="a"/></entry>'
        '<entry><link href="b"/></entry></feed>',
        type="application/atom+xml",
    )
    world.crawl([f"{site.origin}/rss", f"{site.origin}/atom"])
    assert sorted(site.paths) == ["/atom", "/blog/2024/a", "/blog/b", "/guid", "/link", "/rss"]


@pytest.mark.parametrize("start", ["/llms.txt", "/", "/declares"])
def test_llms_txt_is_followed_to_markdown_that_is_read_as_such(world, out, start):
    site = world.site()
    site["/"], site["/declares"] = html(1, ["/llms.txt"]), html(2, head='<link rel="help" href="/llms.txt">')
    site["/llms.txt"] = Reply(
        "# Clinic\n\n> Notes.\n\n## Docs\n\n- [Fever](docs/fever.md): all of it", type="text/plain"
    )
    body = f"{prose(3)}\n\n| a | b |\n| --- | --- |\n| 1 | 2 |\n\n```sh\n# no heading\n```"
    site["/docs/fever.md"] = Reply(f"---\nlayout: page\n---\n# Fever\n\n{body}\n", type="text/plain")
    world.crawl(site.origin + start)
    assert topicrawl.open(out).page(f"{site.origin}/docs/fever.md").markdown == f"# Fever\n\n{body}"
    assert world.reason(f"{site.origin}/llms.txt") == "listing"
