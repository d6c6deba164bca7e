"""Fetching a list's pages: next links, search forms, and the records' own pages."""

import json

import pytest
from shop import FORM, book, listing, open_shop
from web import Reply, redirect

from topicrawl import CrawlError, InputError, ResultPage, Wrapper, fetch_records
from topicrawl.records.pages import Parsed
from topicrawl.records.paging.next_links import next_url


@pytest.mark.parametrize(
    "pager",
    [
        '<link rel="next" href="/yes">',
        '<a href="/no">« पिछला</a> <a href="/yes">अगला पृष्ठ »</a>',
        '<a href="/no">Next generation phones</a> <a href="/yes" aria-label="Next page"><svg></svg></a>',
        '<a class="carousel-next" href="/no">Next</a> <a href="/no">»</a> <a href="/yes">›</a>',
        '<a href="/no">1</a> <b>2</b> <a href="/yes">3</a> <a href="/no">4</a>',
        '<ul><li><a href="/no">1</a><li class="active"><a href="/no">2</a><li><a href="/yes">3</a></ul>',
        '<a href="/yes"><img alt="Next 10"></a>',
    ],
)
def test_the_next_link_is_found(pager):
    assert next_url(Parsed.of(ResultPage(pager, "https://shop.example/"))) == "https://shop.example/yes"


def test_the_last_page_has_no_next_link():
    pager = (
        '<a href="/1">1</a> <a href="/2">2</a> <b>3</b> <a class="next disabled" href="/3">Next</a><a href="#">›</a>'
    )
    assert next_url(Parsed.of(ResultPage(pager, "https://shop.example/"))) is None


def test_next_pages_are_read_politely_to_the_end(site):
    open_shop(site)["/"] = redirect("/list/0")
    records = fetch_records(site.origin, delay=0.2)
    assert [(own.fields["title"], own.url) for own in records] == [
        (book(n)["title"], f"{site.origin}/list/{n // 6}") for n in range(18)
    ]
    assert records.stop == "the last page has no link to a next one"
    assert [hit.path for hit in site.log] == ["/robots.txt", "/", "/list/0", "/list/1", "/list/2"]
    assert min(site.gaps) >= 0.19


@pytest.mark.parametrize(
    ("second", "count", "stop"),
    [
        (listing(range(6, 12), "/list/2"), 12, "reached --max-pages"),
        (listing(range(4, 9), "/list/0"), 9, "leads back"),
        (listing(range(6), "/list/2"), 6, "no new records"),
        (listing(range(6, 12), "http://127.0.0.99:1/"), 12, "leaves the site"),
        (Reply("Gone", 410), 6, "HTTP 410"),
        (redirect("/private"), 6, "forbidden by robots.txt"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_it_says_why_it_stopped_and_keeps_what_it_has(site, second, count, stop):
    open_shop(site).robots("User-agent: *\nDisallow: /private")
    site["/list/1"] = second
    records = fetch_records(f"{site.origin}/list/0", max_pages=2, delay=0)
    assert len(records) == count
    assert stop in records.stop
    assert site.paths == ["/list/0", "/list/1"]


def test_rows_that_only_look_alike_after_columns_were_dropped_all_stay(site, tmp_path):
    Wrapper.learn([ResultPage(listing(range(6)))]).save(path := tmp_path / "w.json")
    data = json.loads(path.read_text(encoding="utf-8"))
    path.write_text(json.dumps(data | {"columns": [own for own in data["columns"] if own["name"] == "author"]}))
    records = fetch_records(f"{open_shop(site).origin}/list/0", wrapper=Wrapper.load(path), delay=0)
    assert [own.fields for own in records] == [{"author": book(n)["author"]} for n in range(18)]


def test_a_query_is_typed_into_the_form(site):
    open_shop(site)
    fetch_records(f"{site.origin}/list/0", query="गोदान & co", delay=0)
    records = fetch_records(f"{site.origin}/list/0", query="Bond", field="Author", delay=0)
    assert site.paths[1::2] == [
        "/search?lang=hi&q=%E0%A4%97%E0%A5%8B%E0%A4%A6%E0%A4%BE%E0%A4%A8+%26+co&author=",
        "/search?lang=hi&q=&author=Bond",
    ]
    assert [own.fields["author"] for own in records] == ["Ruskin Bond"] * 6


@pytest.mark.parametrize(
    ("form", "field", "message"),
    [
        (FORM.replace("<form", "<form method=POST"), None, "only GET forms"),
        ("<form><input name=user><input type=password name=p></form>", None, "no search form"),
        (FORM, "isbn", "Give one of its fields: q, author"),
    ],
)
def test_other_forms_are_not_sent(site, form, field, message):
    site["/"] = form
    with pytest.raises(InputError, match=message):
        fetch_records(site.origin, query="x", field=field, delay=0)
    assert site.paths == ["/"]


def test_a_form_obeys_robots(site):
    open_shop(site).robots("User-agent: *\nDisallow: /search")
    with pytest.raises(CrawlError, match=r"forbidden by robots\.txt"):
        fetch_records(f"{site.origin}/list/0", query="x", delay=0)
    assert site.paths == ["/list/0"]


def test_the_attributes_of_each_records_page_are_joined_in(site):
    del open_shop(site, pages=1)["/book/2"]
    records = fetch_records(f"{site.origin}/list/0", details=True, delay=0)
    assert [own.values["pages"] for own in records] == [100, 101, None, 103, 104, 105]
    assert records[4].fields["isbn"] == "81-7028-004-X"


def test_a_renamed_class_costs_no_record_at_the_edges(site):
    def cards(name):
        rest = '<p class="sku">SKU: 00{0}</p><p>Added: 02/02/2026</p><p>In stock</p><button>Add</button>'
        head = '<a href="/p/{0}"><img src="/{0}.jpg"></a><h3><a href="/p/{0}">{1}</a></h3>'
        card = f'<div class="{name}">{head}{rest}</div>'
        return f"<main>{''.join(card.format(n, book(n)['title']) for n in range(12))}</main>"

    site["/"] = cards("tile")
    assert len(fetch_records(site.url, wrapper=Wrapper.learn([ResultPage(cards("product"))]), delay=0)) == 12


def test_details_need_a_column_of_links(site):
    site["/"] = "<table>" + "".join(
        f"<tr><td>{book(n)['title']}<td>{book(n)['price']}<td>{book(n)['date']}" for n in range(9)
    )
    with pytest.raises(InputError, match="no column of links"):
        fetch_records(site.url, details=True, delay=0)
