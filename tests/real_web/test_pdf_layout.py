"""A PDF's columns, tables, outline and scans."""

import random
import shutil
import textwrap

import pytest
from pdfs import pdf, scanned
from running import detail, kept, run
from samples import office_file
from web import Reply, html, prose

import topicrawl

TEXTS = [prose(n, about, 60) for n, about in enumerate(["health", "travel", "cricket"])]
ORDERS = {
    "by column": lambda lines: lines,
    "by row": lambda lines: sorted(lines, key=lambda line: (-line[3], line[2])),
    "from the right": lambda lines: sorted(lines, key=lambda line: (-line[2], -line[3])),
    "from the foot": lambda lines: lines[::-1],
    "in no order": lambda lines: random.Random(1).sample(lines, len(lines)),
}


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("order", ORDERS)
def test_columns_are_read_in_order_however_they_are_stored(order, count):
    lines = [
        (9, line, 40 + column * 540 // count, 700 - 11 * n)
        for column, text in enumerate(TEXTS[:count])
        for n, line in enumerate(textwrap.wrap(text, 108 // count))
    ]
    page = topicrawl.extract(pdf([(20, "Notes for the whole of the long winter", 40, 740), *ORDERS[order](lines)]))
    assert page.title == "Notes for the whole of the long winter"
    assert " ".join(page.text.split()) == " ".join(TEXTS[:count])


@pytest.mark.parametrize("order", ["by row", "by column"])
def test_a_table_keeps_its_rows_and_a_cell_its_lines(order):
    rows = {700: ["Drug", "Dose", "Note"], 680: ["Quinine", "10 mg", "Take it with"], 669: ["", "", "some food"]}
    rows |= {649: ["Zinc", "", "For children"], 629: ["Saline", "1 l", "By drip"]}
    cells = [(10, row[n], 50 + 120 * n, y) for n in range(3) for y, row in rows.items() if row[n]]
    markdown = topicrawl.extract(pdf([(10, "The usual doses follow.", 50, 740), *ORDERS[order](cells)])).markdown
    assert markdown.splitlines()[-5:] == [
        "| Drug | Dose | Note |",
        "| --- | --- | --- |",
        "| Quinine | 10 mg | Take it with some food |",
        "| Zinc |  | For children |",
        "| Saline | 1 l | By drip |",
    ]


def test_the_outline_gives_sections_with_the_addresses_of_their_pages(site, crawl, out):
    site["/a.pdf"] = Reply(office_file("libreoffice.pdf"), type="application/pdf")
    crawl(url := f"{site.origin}/a.pdf")
    with topicrawl.open(out) as corpus:
        assert "\n## सर्दी में देखभाल\n\nमधुमक्खियाँ सर्दियों में एक गुच्छे में इकट्ठा होती हैं।" in corpus.page(url).markdown
        (hit,) = corpus.search("fondant")
        assert hit.section_url == f"{url}#page=1&n=2"
        assert hit.headings[-1] == "Tasks"
        assert "Add fondant" in corpus.section(hit.section_url)


def test_a_bad_page_costs_only_itself(site, crawl, out):
    whole = pdf([(11, "The first page is well.")], [(11, "The second is lost.")], [(11, "So is the third well.")])
    site["/a.pdf"] = Reply(whole.replace(b"6 0 R 8 0 R", b"6 0 R 0 0 R"), type="application/pdf")
    crawl(url := f"{site.origin}/a.pdf")
    assert topicrawl.open(out).page(url).text.split("\n\n") == ["The first page is well.", "So is the third well."]
    assert detail(out, url) == "kept: 1 of its pages could not be read, the first of them page 2"


@pytest.mark.slow
def test_a_scan_waits_for_tesseract_and_is_then_read_in_english_and_hindi(site, crawl, out, monkeypatch, tmp_path):
    if not shutil.which("tesseract"):
        pytest.skip("needs Debian's tesseract-ocr and tesseract-ocr-hin")
    site["/"], site["/a.pdf"] = (
        html("front", ["/a.pdf"]),
        Reply(scanned(office_file("libreoffice.pdf")), type="application/pdf"),
    )
    with monkeypatch.context() as without:
        without.setenv("PATH", str(tmp_path))
        assert "apt install tesseract-ocr" in crawl(site.url).hint
        (tmp_path / "a.pdf").write_bytes(site["/a.pdf"].body)
        assert "needs Tesseract" in run("extract", tmp_path / "a.pdf").stderr
    assert kept(out) == ["/"]
    assert topicrawl.reread(out).hint is None
    text = topicrawl.open(out).page(f"{site.origin}/a.pdf").text
    assert "Honey bees gather in a tight cluster" in text
    assert "सर्दियों में एक गुच्छे में" in text
