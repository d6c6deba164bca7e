import json

import pytest
from samples import HINDI_STORY, STORY, article, site_page

import topicrawl
from topicrawl.pages.metadata.dates import dates_in

BODY = "".join(f"<p>{paragraph}</p>" for paragraph in STORY)


def fields(page):
    return page.title, page.author, page.date, page.language


def test_from_the_page_itself():
    assert fields(topicrawl.extract(article())) == (
        "Monsoon arrives four days late",
        "Staff Reporter",
        "2026-06-09",
        "en",
    )


def test_from_a_hindi_page():
    html = article(HINDI_STORY, "मानसून चार दिन देर से पहुँचा").replace("9 June 2026", "९ जून २०२६")
    page = topicrawl.extract(html.replace("By Staff Reporter", "लेखक: विशेष संवाददाता"))
    assert fields(page) == ("मानसून चार दिन देर से पहुँचा", "विशेष संवाददाता", "2026-06-09", "hi")


def test_from_json_ld():
    story = {"headline": "Rain &amp; relief", "author": [{"@id": "#desk"}, {"name": "City Desk"}]}
    graph = [story | {"datePublished": "2026-06-09T23:00:00+05:30"}, {"@id": "#desk", "name": "Weather Desk"}]
    head = f'<script type="application/ld+json">{json.dumps({"@graph": graph})}</script>'
    assert fields(topicrawl.extract(site_page(BODY, head)))[:3] == (
        "Rain & relief",
        "Weather Desk; City Desk",
        "2026-06-09",
    )


def test_from_meta_tags():
    head = """<title>Rain at last - Sample Daily</title><meta name="author" content="Weather Desk">
        <meta property="article:modified_time" content="2026-07-01"><meta name="DC.date.issued" content="2026-06-09">"""
    assert fields(topicrawl.extract(site_page(BODY, head)))[:3] == ("Rain at last", "Weather Desk", "2026-06-09")


def test_nothing_is_made_up():
    page = topicrawl.extract(site_page(f"<h1>Rain</h1>{BODY}"))
    assert page.author is None
    assert page.date is None


@pytest.mark.parametrize(
    "text",
    [
        *(
            "2026-03-04T10:00Z",
            "20260304",
            "4 March 2026",
            "Mar. 4th, 2026",
            "am 04.03.26",
            "4. März 2026",
            "04/03/2026",
        ),
        *("4 de marzo de 2026", "4 марта 2026 г.", "2026年3月4日", "४ मार्च २०२६", "Wed, 04 Mar 2026 10:00:00 GMT"),
    ],
)
def test_ways_to_write_a_date(text):
    assert dates_in(text) == ["2026-03-04"]


def test_what_is_no_date_and_what_is_american():
    assert dates_in("version 10.12.1234, 31 February 2026, 12 apples 2026, 192.10.11.12") == []
    assert dates_in("03/04/2026 and 25/12/2026", month_first=True) == ["2026-03-04", "2026-12-25"]


@pytest.mark.parametrize(
    "line",
    [
        "<p>For example, <code>parse('2002-04-20')</code> gives a date.",
        '<p><strong>Source code:</strong> <a href="/src/parser.py">Lib/parser.py</a>',
        '<meta name="author" content="Unknown">',
    ],
)
def test_a_manual_gets_no_author_or_date_from_its_text(line):
    page = topicrawl.extract(f"<title>Parser</title><main><h1>Parser</h1>{line}<p>{STORY[0]}<p>{STORY[1]}</main>")
    assert page.author is None
    assert page.date is None


@pytest.mark.parametrize("name", ['<a rel="author" href="/by/1">Mira Quill</a>', "Mira Quill"])
def test_a_visible_byline_beats_a_feed_account(name):
    data = json.dumps({"@type": "NewsArticle", "author": {"name": "Wire Feed"}})
    html = article().replace("Staff Reporter", name) + f'<script type="application/ld+json">{data}</script>'
    assert topicrawl.extract(html).author == "Mira Quill"
