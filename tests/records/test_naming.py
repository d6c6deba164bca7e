"""Each annotator on a label that only it can find, their combination, and typed values."""

from datetime import date
from decimal import Decimal

import pytest

from topicrawl import Annotation, Money, extract_records

VALUES = ["Kosa silk", "Raw linen", "Kosa cotton", "Fine wool", "Kosa jute"]


def column_of(form, before="", values=VALUES, url=None, inside="<ul>{}</ul>"):
    """The column that holds the values, which `form` marks up in each record."""
    link = '<a href="/item/{n}">The item with number {n}</a>'
    items = "".join(form.replace("LINK", link).format(value, n=n) for n, value in enumerate(values))
    records = extract_records(before + inside.format(items), url)
    return next(own for own in records.columns if [record.fields[own.name] for record in records] == values)


PLAIN = "<li>LINK<div>{}</div>"
CHOICES = (
    f"<form><label for=f>Weave</label><select id=f name=x>{''.join(f'<option>{own}' for own in VALUES)}</select></form>"
)
ASKED = {"before": "<form><input name=q> Weave: <input name=w></form>", "url": "https://shop.example/?q=&w=kosa"}


def test_without_evidence_a_column_has_no_label():
    column = column_of(PLAIN)
    assert column.name == "text"
    assert column.confidence == 0
    assert column.evidence == ()


@pytest.mark.parametrize(
    ("annotator", "form", "options"),
    [
        ("table header", "<tr><td>LINK<td>{}", {"inside": "<table><tr><th>Item<th>Weave{}</table>"}),
        ("query", PLAIN, ASKED),
        ("schema value", PLAIN, {"before": CHOICES}),
        ("frequency", "<li>LINK<div><b>Weave:</b> {}</div>", {}),
        ("prefix or suffix", "<li>LINK<div>Weave: {}</div>", {}),
        ("prefix or suffix", "<li>LINK<div>{} weave</div>", {"values": ["40", "12", "80", "7"]}),
        ("schema.org", '<li itemscope>LINK<div itemprop="weave">{}</div>', {}),
        ("class name", '<li>LINK<div class="item-weave">{}</div>', {}),
    ],
)
def test_an_annotator_finds_a_label_that_no_other_can(annotator, form, options):
    column = column_of(form, **options)
    assert column.name == "weave"
    assert [own.partition(":")[0] for own in column.evidence] == [annotator]
    assert 0 < column.confidence < 1


@pytest.mark.parametrize(
    ("label", "values"),
    [
        ("price", ["₹45 lakh", "Rs. 1,20,000", "₹ १,२५०", "2.5 करोड़ रुपये"]),
        ("date", ["१५ अगस्त २०२४", "2024-03-01", "Mar 5, 2021", "3 days ago"]),
        ("rating", ["4.5 out of 5", "3/5", "★★★★☆", "2 stars"]),
        ("size", ["12 MB", "1,200 sq ft", "30 x 40 cm", "2 किलो"]),
        ("phone", ["+91 98765 43210", "011-2345 6789", "(212) 555-0147", "९८७६५४३२१०"]),
        ("city", ["Pune", "लखनऊ", "London", "Kochi"]),
        ("address", ["12 MG Road, Pune", "4 Civil Lines, Agra 282002", "1 Main St", "७ गांधी मार्ग"]),
    ],
)
def test_common_knowledge_names_a_column_by_its_values_alone(label, values):
    column = column_of(PLAIN, values=values)
    assert column.name == label
    assert [own.partition(":")[0] for own in column.evidence] == ["common knowledge"]


def test_annotators_that_agree_are_surer_than_each_and_outvote_a_surer_one():
    alone = [column_of(PLAIN, CHOICES), column_of("<li>LINK<div>Weave: {}</div>")]
    both = column_of("<li>LINK<div>Weave: {}</div>", CHOICES)
    assert 1 - both.confidence == pytest.approx((1 - alone[0].confidence) * (1 - alone[1].confidence), abs=0.001)
    assert column_of('<li>LINK<div itemprop="cloth">{}</div>', CHOICES).name == "cloth"
    assert column_of('<li>LINK<div itemprop="cloth">Weave: {}</div>', CHOICES).name == "weave"


def test_a_hindi_label_keeps_its_spelling():
    assert column_of("<li>LINK<div>कपड़े की बुनाई: {}</div>").name == "कपड़े_की_बुनाई"


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("₹1,23,456.50", Money(Decimal("123456.50"), "INR")),
        ("₹ ४५ लाख", Money(4_500_000, "INR")),
        ("Rs. 1.25 Cr", Money(12_500_000, "INR")),
        ("₹5.5 - 7 lakh", Money(550_000, "INR")),
        ("499/-", Money(499, "INR")),
        ("9 900,00 zł", Money(9900, "PLN")),
        ("1.299 €", Money(1299, "EUR")),
        ("$0.995", Money(Decimal("0.995"), "$")),
        ("१२,३४५", 12345),
        ("2.5 lakh", 250_000),
        ("-3.125", -3.125),
        ("97.1K", 97_100),
        ("4,5 von 5", 4.5),
        ("२६ जनवरी १९५०", date(1950, 1, 26)),
        ("Mon, 17 Aug 2026 13:50:28 +0500", date(2026, 8, 17)),
        ("4/28/97", date(1997, 4, 28)),
        ("31/02/2024", "31/02/2024"),
        ("3 days ago", "3 days ago"),
    ],
)
def test_values_are_typed(text, value):
    assert Annotation("any", text, "text").value == value


@pytest.mark.parametrize(("other", "month"), [("25/12/2024", 2), ("12/25/2024", 1)])
def test_a_column_of_dates_shows_whether_the_day_comes_first(other, month):
    days = ["01/02/2024", other, "03/04/2024"]
    source = "".join(f'<p><a href="/{n}">The meeting number {n}</a> {day}</p>' for n, day in enumerate(days))
    assert extract_records(source)[0].values["date"].month == month
