"""What a site's other pages change in a page."""

import pytest
from samples import site_page
from web import prose

import topicrawl
from topicrawl.pages.outline import Outline, Place, Spare, Standing
from topicrawl.pages.site_view import learn_site

PLACES = [Place(0, 0, 0), Place(1, 0, 0), Place(2, 0, 5)]
ARTICLE, SIDEBAR = 1, 2


def outline(seed, kept=(), spare=()):
    body = [Standing(ARTICLE, 5.0, 100 * seed + n) for n in range(6)]
    return Outline(PLACES, [*body, *kept], [Spare(standing, 1, "", "") for standing in spare])


@pytest.mark.parametrize(("pages", "has_a_say"), [(4, False), (20, True)])
def test_a_site_overrules_doubts_but_not_the_user(pages, has_a_say):
    kept = [Standing(SIDEBAR, 1.0, 7), Standing(SIDEBAR, 99.0, 8)]
    odd = outline(0, kept, [Standing(ARTICLE, -2.0, 9), Standing(SIDEBAR, -0.1, 10)])
    stays, joins = learn_site([odd, *map(outline, range(1, pages))]).choose(odd)
    assert stays[6:] == [not has_a_say, True]
    assert joins == [has_a_say, False]


def manual_page(seed, extra=""):
    sections = "".join(f"<h2>Part {seed}.{n}</h2><p>{prose((seed, n))}</p>{extra if n == 1 else ''}" for n in range(3))
    return site_page(f'<div class="x"><h1>Page {seed}</h1>{sections}<h2>Suite</h2><p>Part of the kettle suite.</div>')


def test_the_first_page_gets_back_what_it_lost_alone(site, crawl, out):
    names = ["Reservoirs are at their lowest in ten years", "How the city plans to keep its drains clear"]
    links = "".join(f'<p><a href="/{n}">{name}</a></p>' for n, name in enumerate(names))
    first = manual_page(99, f'<div class="related-posts">{links}</div>')
    assert names[0] not in topicrawl.extract(first).text
    site.update({"/": first, **{f"/{n}": manual_page(n) for n in range(12)}})
    crawl([site.url, *(f"{site.origin}/{n}" for n in range(12))], max_depth=0)
    with topicrawl.open(out) as corpus:
        page = corpus.page(site.url)
        assert [hit.url for hit in corpus.search("reservoirs")][:1] == [site.url]
    assert f"{prose((99, 1))}\n\n{names[0]}\n\n{names[1]}\n\nPart 99.2" in page.text
    assert f"{prose((99, 1))}\n\n[{names[0]}]({site.origin}/0)\n\n" in page.markdown
    assert page.markdown.endswith("## Suite\n\nPart of the kettle suite.")
