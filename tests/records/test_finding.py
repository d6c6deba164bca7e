"""Finding a page's list, its records and their units."""

import random

import pytest
from shop import book, card, listing, page
from web import html, prose

import topicrawl
from topicrawl import extract_records

BOOKS = [book(n) for n in range(7)]


def each(form, between=""):
    return between.join(form.format(n=n, **own) for n, own in enumerate(BOOKS))


LINK = '<a href="/book/{n}">{title}</a>'
LAYOUTS = {
    "rows": "<table><tr><th>Title<th>Price" + each(f"<tr><td>{LINK}<td>{{price}}") + "</table>",
    "cards": each(f"<article><h2>{LINK}</h2><span>{{price}}</span></article>"),
    "inline cards": each('<a class="tile" href="/book/{n}"><span class="t">{title}</span><span>{price}</span></a>'),
    "grid": "".join(f'<div class="row">{"".join(map(card, range(n, min(7, n + 3))))}</div>' for n in (0, 3, 6)),
    "siblings": "<div>" + each(f"<h4>{LINK}</h4><div>{{price}}</div>") + "<h2>Elsewhere</h2></div>",
    "terms": "<dl>" + each(f"<dt>{LINK}<dd>{{price}}") + "</dl>",
    "two rows each": "<table>" + each(f"<tr><td colspan=2>{LINK}<tr><td>{{author}}<td>{{price}}") + "</table>",
    "line breaks": each(f"{LINK} {{price}}<br>"),
    "blank lines": each(f"{LINK}<br>{{author}}<br>{{price}}", "<br><br>"),
    "preformatted": "<pre>" + each(f"{LINK}    {{price}}\n") + "</pre>",
    "fonts left open": each(f"<p><font size=2>{LINK}<br><i>{{price}}</i>"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_records_are_found_beside_a_larger_menu(layout):
    records = extract_records(page(LAYOUTS[layout]), "https://shop.example/")
    assert [(own.fields["title"], own.fields["price"], own.fields["link"]) for own in records] == [
        (own["title"], own["price"], f"https://shop.example/book/{n}") for n, own in enumerate(BOOKS)
    ]


def test_optional_fields_stay_empty_and_buttons_are_no_fields():
    records = extract_records(listing(range(7)), "https://shop.example/list")
    for n, record in enumerate(records):
        urls = {"link": f"https://shop.example/book/{n}", "image": f"https://shop.example/covers/{n}.jpg"}
        assert record.fields == BOOKS[n] | urls
        assert record.url == "https://shop.example/list"
    assert len(records) == 7
    assert records[1].values["old_price"] is None


def test_one_text_node_is_split_into_its_units():
    records = extract_records(page(each(f"<p>{LINK}<br>{{author}} | {{date}} | {{n}}2 KB | Shelf: S{{n}}</p>")))
    assert list(records[3].fields.values())[2:] == [BOOKS[3]["author"], BOOKS[3]["date"], "32 KB", "S3"]


def test_highlights_and_paragraphs_do_not_split_a_unit():
    texts = [[prose((n, m), length=20).replace(" ", " dengue ", 1 + n % 2) for m in range(1 + n % 3)] for n in range(6)]
    marked = ["".join(f"<p>{text}</p>" for text in own).replace("dengue", "<b>dengue</b>") for own in texts]
    items = [f'<li><a href="/{n}">On <b>dengue</b>, part {n}</a><div>{own}</div>' for n, own in enumerate(marked)]
    records = extract_records(page(f"<ol>{''.join(items)}</ol>"))
    assert [(own.fields["title"], own.fields["description"]) for own in records] == [
        (f"On dengue, part {n}", " ".join(own)) for n, own in enumerate(texts)
    ]


def test_a_price_in_pieces_is_one_value():
    price = '<span class="s">$</span><span class="w">1{n}</span><sup class="c">99</sup>'
    assert extract_records(page(each(f"<div><h2>{LINK}</h2>{price}</div>")))[2].fields["price"] == "$12.99"


def test_cells_that_span_rows_leave_the_columns_in_place():
    rows = "".join(
        "<tr>" + f"<td rowspan=2>Shelf {n}" * (n % 2 == 0) + "<td>{title}<td>{author}<td>{price}".format(**own)
        for n, own in enumerate(BOOKS[:6])
    )
    records = extract_records(page(f"<table><tr><th>Place<th>Book<th>Writer<th>Cost{rows}</table>"))
    assert [own.fields["writer"] for own in records] == [own["author"] for own in BOOKS[:6]]


@pytest.mark.parametrize(
    "source",
    ["", b"\x00\x01%PDF", html(1), page("".join(f"<p>{prose(n)}</p>" for n in range(9))), page("<p>No results.</p>")],
    ids=["empty", "binary", "plain", "article", "menus"],
)
def test_a_page_without_a_list_gives_no_records_and_says_so(source):
    records = extract_records(source)
    assert records == []
    assert records.problem == "The page has no list of records."


def test_another_list_can_be_picked():
    assert extract_records(listing(range(7)), list_number=2)[0].text == "All about the river and more"
    with pytest.raises(topicrawl.InputError, match="no list 9"):
        extract_records(listing(range(7)), list_number=9)


def test_bytes_and_base_are_read_as_a_browser_would():
    source = '<meta charset="windows-1251"><base href="/a/">' + each('<p><a href="{n}">Книга {title}</a> {date}</p>')
    record = extract_records(source.encode("cp1251"), "https://shop.example/x/y")[1]
    assert record.fields["title"][:5] == "Книга"
    assert record.fields["link"] == "https://shop.example/a/1"


def test_damaged_pages_give_whole_rows_and_wrappers_that_load(tmp_path):
    chance, found = random.Random(7), 0
    for _ in range(120):
        parts = page(chance.choice([*LAYOUTS.values()])).split("<")
        for _ in range(chance.randrange(25)):
            extra = chance.choice(["td colspan=²>", "b>:", "/div>", "a href>(", "img>", "dt>by", "hr>", "s>$", "p>-"])
            parts[chance.randrange(110, len(parts))] = chance.choice([extra, chance.choice(parts)])
        records = extract_records(source := "<".join(parts))
        assert all(list(own.values) == [column.name for column in records.columns] for own in records)
        topicrawl.Wrapper.learn([topicrawl.ResultPage(source)]).save(tmp_path / "w.json")
        assert topicrawl.Wrapper.load(tmp_path / "w.json").columns == records.columns
        found += bool(records)
    assert found > 60


def test_deep_nesting_is_bounded():
    assert len(extract_records(listing(range(7)) + "<div><b>" * 3000 + "deep")) == 7
