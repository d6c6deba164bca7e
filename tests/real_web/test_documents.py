"""PDFs and plain text."""

import pytest
from app import chromium
from library import paths
from pdfs import pdf
from running import detail, kept, run
from web import Reply, html, prose

import topicrawl

KRUTI = "Hkkjr esa ekSle cny jgk gS vkSj ikuh dh deh gSA ;g ,d cM+h leL;k gS vkSj ljdkj us Hkh bl ij /;ku fn;k gSA"


def report(**options):
    def page(number, *lines):
        return [
            (9, "Ministry of Fevers, annual report"),
            (0, ""),
            *lines,
            *[(0, "")] * (9 - len(lines)),
            (9, f"- {number} -"),
        ]

    first = [
        (22, "Dengue in the city"),
        (0, ""),
        (11, "Doctors treated the fever in every hos-"),
        (11, "pital, and the disease"),
    ]
    first += [(11, "spread less."), (0, ""), (15, "Symptoms"), (11, "Patients had a high fever and needed medicine.")]
    return pdf(
        page(1, *first), page(2, (11, "The vaccine came later.")), page(3, (11, "Wombats were well.")), **options
    )


def test_a_pdf_becomes_headings_and_paragraphs_without_its_running_heads():
    page = topicrawl.extract(report(info="/Title(Microsoft Word - x.doc)/Author(Asha Rao)/CreationDate(D:20240701)"))
    assert page.title == "Dengue in the city"
    assert page.author == "Asha Rao"
    assert page.date == "2024-07-01"
    assert page.language == "en"
    assert page.markdown.split("\n\n")[:4] == [
        "# Dengue in the city",
        "Doctors treated the fever in every hospital, and the disease spread less.",
        '<a id="page=1"></a>\n## Symptoms',
        "Patients had a high fever and needed medicine.",
    ]
    assert "Ministry" not in page.text


@pytest.mark.slow
def test_a_pdf_that_a_browser_has_printed_in_hindi():
    text = "किसान की स्थिति और बीमारियों का निदान, विशेष रूप से वर्षा के दिनों में।"
    with chromium() as browser:
        tab = browser.new_page()
        tab.set_content(f"<title>मौसम</title><h1>मौसम</h1><p>{text}</p><p>{prose(1)}</p>")
        page = topicrawl.extract(tab.pdf())
    assert page.title == "मौसम"
    assert page.text.splitlines()[0] == text
    assert page.text.splitlines()[-1] == prose(1)


@pytest.mark.parametrize("font", ["ABCDEF+KrutiDev010", "DevLys010", "TT1A2o00"])
def test_a_pdf_in_a_legacy_hindi_font(font):
    page = topicrawl.extract(pdf([(11, KRUTI)], font=font))
    assert page.text[:45] == "भारत में मौसम बदल रहा है और पानी की कमी है। य"
    assert page.language == "hi"


def test_documents_are_judged_kept_and_searched_like_pages(site, crawl, out):
    notes = f"Notes on fever\n==============\n\n{prose(1)}\n\n# Quokkas\n\n- one <b>\n- two\n"
    files = {
        "/report": Reply(report(link=f"{site.origin}/cited"), type="application/octet-stream"),
        "/cricket.pdf": Reply(pdf([(11, line) for line in prose(1, "cricket").split(".")]), type="application/pdf"),
        "/scan.pdf": Reply(pdf(None, None), type="application/pdf"),
        "/broken.pdf": Reply(report()[:200], type="application/pdf"),
        "/other.pdf": Reply(pdf([(11, "ÖæÚUÌ ×ð´ ×æñâ× ÕÎÜ")], font="Chanakya"), type="application/pdf"),
        "/notes.txt": Reply(notes, type="text/plain"),
    }
    site.update({"/": html("front", list(files)), "/cited": html("cited"), **files})
    crawl(site.url, topic="fever and diseases")
    assert kept(out) == ["/", "/cited", "/notes.txt", "/report"]
    assert detail(out, f"{site.origin}/scan.pdf").startswith("scan: ")
    assert detail(out, f"{site.origin}/broken.pdf") == "error: a damaged PDF"
    assert "legacy font Chanakya" in detail(out, f"{site.origin}/other.pdf")
    topicrawl.reread(out)
    with topicrawl.open(out) as corpus:
        assert paths(corpus.search("wombat")) == ["/report"]
        assert paths(corpus.search("quokka")) == ["/notes.txt"]
        assert corpus.page(f"{site.origin}/notes.txt").markdown.endswith("## Quokkas\n\n- one \\<b>\n- two")
        assert corpus.extract(f"{site.origin}/notes.txt").title == "Notes on fever"


def test_a_text_file_in_kruti_dev_and_one_that_is_a_sitemap(site, crawl, out):
    site["/map.txt"] = Reply(f"{site.origin}/a.txt\r\n{site.origin}/b\r\n", type="text/plain")
    site["/a.txt"] = Reply(KRUTI, type="text/plain")
    crawl(f"{site.origin}/map.txt")
    assert [page.text[:13] for page in topicrawl.open(out).pages()] == ["भारत में मौसम"]


def test_a_pdf_on_disk_can_be_read_and_be_an_example(site, crawl, out, tmp_path):
    (tmp_path / "a.pdf").write_bytes(report())
    assert run("extract", tmp_path / "a.pdf").stdout.startswith("# Dengue in the city")
    site.star(1)["/0"] = html(0, about="cricket")
    crawl(site.url, examples=tmp_path / "a.pdf")
    assert kept(out) == ["/"]
