"""Wrappers: learning, their files, and noticing that a site has changed."""

import json

import pytest
from shop import book, listing, page

from topicrawl import InputError, ResultPage, Wrapper, WrapperWarning


@pytest.fixture
def wrapper():
    return Wrapper.learn([ResultPage(listing(range(6)), "https://shop.example/")])


def edited(wrapper, path, change):
    wrapper.save(path)
    data = json.loads(path.read_text(encoding="utf-8"))
    change(data)
    path.write_text(json.dumps(data, indent=1), encoding="utf-16")
    return Wrapper.load(path)


def test_a_saved_wrapper_reads_other_pages_even_of_one_record(wrapper, tmp_path):
    wrapper.save(tmp_path / "w.json")
    for numbers in range(10, 30), [31]:
        records = Wrapper.load(tmp_path / "w.json").apply(listing(numbers))
        assert [{name: own.fields[name] for name in book(0)} for own in records] == list(map(book, numbers))
        assert records == wrapper.apply(listing(numbers))


def test_further_pages_teach_it_a_field_that_the_first_lacks():
    pages = [ResultPage(listing([1, 2, 4, 5])), ResultPage(listing([3, 6, 7, 9]))]
    assert "old_price" not in [column.name for column in Wrapper.learn(pages[:1]).columns]
    assert Wrapper.learn(pages).apply(listing([12, 13]))[0].fields["old_price"] == book(12)["old_price"]


def test_columns_can_be_renamed_dropped_and_reordered(wrapper, tmp_path):
    def change(data):
        columns = {column["name"]: column for column in data["columns"]}
        data["columns"] = [columns["price"] | {"name": "मूल्य"}, columns["title"]]

    record = edited(wrapper, tmp_path / "w.json", change).apply(listing([8, 9]))[0]
    assert list(record.fields.items()) == [("मूल्य", book(8)["price"]), ("title", book(8)["title"])]
    assert record.values["मूल्य"].amount == 1296


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: data.update(version=2), "has format 2.*Upgrade"),
        (lambda data: data.pop("format"), "is no wrapper"),
        (lambda data: data.pop("slots"), "is damaged"),
        (lambda data: data["columns"][0].update(name="price"), "'price' is empty or taken"),
        (lambda data: data["columns"][0].update(type="cash"), "has the type 'cash'"),
        (lambda data: data["columns"][0].update(cell=99), "names a cell"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(wrapper, tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        edited(wrapper, tmp_path / "w.json", change)


def test_a_slip_in_editing_is_reported_with_its_line(wrapper, tmp_path):
    wrapper.save(path := tmp_path / "w.json")
    path.write_text(path.read_text(encoding="utf-8").replace('"name": "title"', '"name": title'), encoding="utf-8")
    with pytest.raises(InputError, match="line 7"):
        Wrapper.load(path)


def test_it_finds_its_list_after_a_box_is_put_around_it(wrapper):
    moved = listing(range(20, 25)).replace("<main>", "<section><main>").replace("</main>", "</main></section>")
    assert [own.fields["title"] for own in wrapper.apply(moved)] == [book(n)["title"] for n in range(20, 25)]


def table(*names):
    rows = "".join("<tr>" + "".join(f"<td>{book(n)[name]}" for name in names) for n in range(6))
    return page(f"<table><tr>{''.join(f'<th>{name}' for name in names)}{rows}</table>")


@pytest.mark.parametrize(
    ("before", "after", "sign"),
    [
        (listing(range(6)), table("title", "author", "price"), "none of its records"),
        (table("title", "author", "price"), table("author", "title", "price"), "are now author, title, price"),
        (listing(range(6)), listing(range(6)).replace("<p>by", "<p hidden>").replace("<b>", "<b hidden>"), "no author"),
    ],
    ids=["redesigned", "swapped", "thinned"],
)
def test_it_says_when_it_no_longer_fits(before, after, sign):
    with pytest.warns(WrapperWarning, match=f"does not fit.*{sign}"):
        assert sign in Wrapper.learn([ResultPage(before)]).apply(after).problem


def test_a_page_without_results_is_no_sign_of_change(wrapper):
    assert wrapper.apply(page("<p>Nothing was found.</p>")).problem == "The page has no list of records."


@pytest.mark.parametrize("pages", [[], ["<p>"], [ResultPage(None)]])
def test_learning_from_something_else_is_an_error(pages):
    with pytest.raises(InputError):
        Wrapper.learn(pages)
