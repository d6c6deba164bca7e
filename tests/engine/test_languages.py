"""Crawls for a language, pages that cannot be read, and what URLs teach."""

import random

import pytest
from running import kept, reason
from web import html

import topicrawl

HINDI = "बरसात में मच्छर बढ़ते हैं और लोगों को बुखार होता है इसलिए समय पर डॉक्टर से इलाज कराना चाहिए नहीं तो बीमारी फैलती है".split()


def hindi(seed, links=()):
    return html(seed, links, text=" ".join(random.Random(seed).choices(HINDI, k=80)))


@pytest.mark.parametrize(
    "link",
    [
        '<a href="/x/0">हिन्दी</a>',
        '<a href="/x/0" hreflang="hi">more</a>',
        '<link rel=alternate hreflang=hi-IN href="/x/0">',
    ],
)
def test_a_language_is_sought_and_kept(site, crawl, out, link):
    site.star(30)["/"] += link
    paths = [f"/x/{n}" for n in range(6)]
    site.update({path: hindi(path, [*paths, "/20"]) for path in paths})
    crawl(site.url, language="Hindi", max_pages=16)
    assert kept(out) == paths
    assert reason(out, site.url) == "other_language"


def test_the_language_of_a_crawl_cannot_change(site, crawl):
    assert "Most pages were in en" in crawl(site.star(3).url, language="hi").advice
    for language, message in ("ta", "keeps hi"), ("Klingon", "ISO 639"):
        with pytest.raises(topicrawl.InputError, match=message):
            crawl(language=language)


def test_a_romanised_url_is_matched_to_a_hindi_topic(site, crawl):
    paths = [*(f"/khel-{n}" for n in range(20)), "/svaasthy-samachar"]
    site.update({"/": html(0, paths, "cricket")} | {path: hindi(path) for path in paths})
    crawl(site.url, topic="स्वास्थ्य", max_pages=2)
    assert site.paths == ["/", "/svaasthy-samachar"]


def test_an_unreadable_page_is_judged_by_its_url_and_marked(site, crawl, out):
    paths = ["/swasthya/1", "/khel/2"]
    site["/"] = html(0, paths, "cricket")
    site.update({path: f'<p><font face="Chanakya">{path * 3} {"ÖæÚÌ ×ð´ ÂØüÅÙ " * 10}</font></p>' for path in paths})
    crawl(site.url, topic="स्वास्थ्य")
    [page] = topicrawl.open(out).pages()
    assert page.url == site.origin + paths[0]
    assert page.unreadable == "it is in the legacy font Chanakya"
    assert "judged by its URL" in topicrawl.open(out).explain(site.origin + paths[1]).detail


def test_urls_teach_which_links_to_take_also_after_a_restart(site, crawl):
    """Nothing but a meaningless code in the URL tells the pages apart."""
    pages = {f"/p?k={code}&n={n}": about for n in range(150) for code, about in (("zq", "cricket"), ("xv", "health"))}
    site.update({"/": html(0, pages, "cricket")} | {path: html(path, about=about) for path, about in pages.items()})
    crawl(site.url, topic="diseases", max_pages=40)
    crawl(max_pages=80)
    assert sum("xv" in path for path in site.paths[40:]) >= 36
