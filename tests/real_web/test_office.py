"""Office files and e-books, as pandoc and LibreOffice save them."""

import csv
import datetime
import io
import zipfile

import pytest
from library import paths
from running import detail, kept, run
from samples import office_file
from web import Reply, html

import topicrawl
from topicrawl.pages.formats import OFFICE_TYPES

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
