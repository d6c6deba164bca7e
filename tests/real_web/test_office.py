"""Office files and e-books, as pandoc and LibreOffice save them."""

import csv
import datetime
import io
import zipfile

import pytest
import xlsxwriter
from library import paths
from running import detail, kept, run
from samples import office_file
from web import Reply, html

import topicrawl
from topicrawl.pages.formats import OFFICE_TYPES
from topicrawl.pages.office.document import plain_office
from topicrawl.records.sheets import sheet_records

WITH_STRUCTURE = [f"pandoc.{name}" for name in ("docx", "odt", "epub", "pptx")]
WITH_STRUCTURE += [f"libreoffice.{name}" for name in ("docx", "odt", "pptx")]
SPREADSHEETS = [f"libreoffice.{name}" for name in ("xlsx", "ods", "xls")]


def zipped(members):
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as package:
        for name, content in members.items():
            package.writestr(name, content)
    return saved.getvalue()


@pytest.mark.parametrize("name", [*WITH_STRUCTURE, *(f"libreoffice.{name}" for name in ("doc", "rtf", "epub", "odp"))])
def test_a_document_comes_out_whole(name):
    page = topicrawl.extract(office_file(name))
    assert page.media_type == OFFICE_TYPES[name.partition(".")[2]]
    assert page.title == "Keeping bees"
    wanted = ["Honey bees gather in a tight cluster", "gently", "Add fondant", "मधुमक्खियाँ सर्दियों में", "21.5", "shiver"]
    assert [text for text in wanted if text not in page.text] == []
    assert "http://bees.test/queen" in [link.url for link in page.links]


@pytest.mark.parametrize("name", WITH_STRUCTURE)
def test_its_headings_lists_tables_and_powers_stay(name):
    markdown = topicrawl.extract(office_file(name)).markdown.replace("**", "")
    assert "\n## Winter\n" in markdown
    assert "\n## सर्दी में देखभाल\n" in markdown
    assert "- Lift the hive\n  - gently\n- Add fondant" in markdown
    assert "| Month | Weight |\n| --- | --- |\n| January | 21.5 |\n| March | 18 |" in markdown
    assert "10<sup>4</sup>" in markdown
    assert markdown.count("Keeping bees") == 1


def test_a_document_says_who_wrote_it_and_when():
    page = topicrawl.extract(office_file("pandoc.epub"))
    assert page.author == "The hive club"
    assert page.date == "2024-03-05"


@pytest.mark.parametrize("name", SPREADSHEETS)
def test_a_sheet_becomes_records_whatever_stands_around_its_table(name, tmp_path):
    (file := tmp_path / name).write_bytes(office_file(name))
    rows = list(csv.DictReader(run("records", file, "--format", "csv").stdout.lstrip("\ufeff").splitlines()))
    assert [(row["hive"], row["weighed_on"], row["weight"]) for row in rows] == [
        ("North", "2024-01-05", "21.5"),
        ("दक्षिण", "2024-02-06", "18"),
    ]
    assert "2. Stores: 1 record with item, count" in run("records", file, "--lists").stdout
    assert "Fondant" in run("records", file, "--list", 2).stdout


def test_a_crawl_keeps_and_searches_them_and_has_the_records_of_every_sheet(site, crawl, out):
    site["/notes"] = Reply(office_file("pandoc.docx"), type="application/octet-stream")
    site["/hives.xlsx"] = Reply(office_file("libreoffice.xlsx"), type=OFFICE_TYPES["xlsx"])
    site["/"] = html("front", list(site))
    assert crawl(site.url).records == 3
    assert kept(out) == ["/", "/hives.xlsx", "/notes"]
    with topicrawl.open(out) as corpus:
        assert paths(corpus.search("+queen")) == ["/notes"]
        assert [found.count for found in corpus.record_lists()] == [2, 1]
        assert next(iter(corpus.records())).values["weighed_on"] == datetime.date(2024, 1, 5)
    assert topicrawl.reread(out).records == 3
    assert len(topicrawl.fetch_records(f"{site.origin}/hives.xlsx", delay=0)) == 2


def test_a_users_reader_goes_before_ours(site, crawl, out):
    site["/a.docx"] = Reply(office_file("pandoc.docx"), type="application/octet-stream")
    crawl(f"{site.origin}/a.docx", readers={OFFICE_TYPES["docx"]: lambda body, url: "<h1>Mine</h1><p>My own text."})
    assert [page.text for page in topicrawl.open(out).pages()] == ["My own text."]


def test_what_cannot_be_read_has_a_reason(site, crawl, out):
    files = {
        "/bomb.docx": zipped({"[Content_Types].xml": "", "word/document.xml": bytes(210 * 2**20)}),
        "/cut.docx": office_file("pandoc.docx")[:5000],
        "/code.zip": zipped({"src/main.c": bytes(range(256)) * 40}),
    }
    site.update({path: Reply(body, type="application/zip") for path, body in files.items()})
    site["/"] = html("front", list(files))
    crawl(site.url)
    assert detail(out, f"{site.origin}/bomb.docx") == "too_large: it expands to more than 200 MiB"
    assert detail(out, f"{site.origin}/cut.docx") == "error: a damaged office file or archive"
    assert detail(out, f"{site.origin}/code.zip") == "unsupported: application/zip"


CASES = [["North", 3, 4], ["South", 5, 6]]
SHEETS = {
    "notes around it": (
        [["Notes", "at the top"], ["District", "Ill", "Well"], *CASES, ["Source: a survey"]],
        ["district", "ill", "well"],
    ),
    "years as headings": ([["District", 2024, "Well"], *CASES], ["district", "2024", "well"]),
    "a header of two rows": (
        [["District", ("Dengue", 2)], [None, "Male", "Female"], *CASES],
        ["district", "dengue_male", "dengue_female"],
    ),
    "no header": (CASES, ["text", "number", "number_2"]),
}


def workbook(rows, number_format="General"):
    """A pair is a text and how many columns it spans."""
    with xlsxwriter.Workbook(saved := io.BytesIO()) as book:
        sheet, look = book.add_worksheet(), book.add_format({"num_format": number_format})
        for number, row in enumerate(rows):
            for place, cell in enumerate(row):
                if isinstance(cell, tuple):
                    sheet.merge_range(number, place, number, place + cell[1] - 1, cell[0])
                elif cell is not None:
                    sheet.write(number, place, cell, look)
    return saved.getvalue()


def tables_of(content):
    return [sheet_records(sheet, None).records for sheet in plain_office(content).sheets]


@pytest.mark.parametrize("name", SHEETS)
def test_a_header_is_told_from_what_stands_around_it(name):
    rows, columns = SHEETS[name]
    (records,) = tables_of(workbook(rows))
    assert [list(record.values.values()) for record in records] == CASES
    assert [column.name for column in records.columns] == columns


def test_each_table_of_a_sheet_is_a_list():
    tables = tables_of(workbook([["Ward", "Beds"], ["A", 9], [], ["Cases"], ["District", "Ill", "Well"], *CASES]))
    assert [[record.text for record in table] for table in tables] == [["A 9"], ["North 3 4", "South 5 6"]]


@pytest.mark.parametrize("number_format", ["#,##0.00_);(#,##0.00)", "0.00;0.00-", "$#,##0.00_);($#,##0.00)"])
def test_a_loss_stays_negative_and_an_error_is_no_number(number_format):
    rows = [["Shop", "Profit"], ["A", 10.5], ["B", -4250.25], ["C", 7.5], ["D", "#DIV/0!"], ["E", 2.5]]
    profits = [record.values["profit"] for record in tables_of(workbook(rows, number_format))[0]]
    assert [profit and float(getattr(profit, "amount", profit)) for profit in profits] == [
        10.5,
        -4250.25,
        7.5,
        None,
        2.5,
    ]
