import csv
import json
import sys

import pyarrow.parquet
import pytest
from running import kept, rows_of, run
from web import Reply, html, prose

import topicrawl
from topicrawl.corpus.markdown_folder import write_markdown
from topicrawl.corpus.writers import write_rows

CC = "https://creativecommons.org/licenses/by/4.0/"


@pytest.fixture
def corpus(site, crawl, out):
    site.star(6)
    site["/0"] = f"<title>=1+1 ../../CON</title><p>@SUM(A1) {prose(0)}\u2028"
    site["/1"] = html(1, head=f'<link rel="license" href="{CC}">')
    site["/2"] = html(2, head=f'<link rel="license" href="{CC}"><meta name="robots" content="noai">')
    site["/3"] = Reply(html(3), headers={"TDM-Reservation": "1"})
    site["/4"] = html(4, about="cricket")
    site["/5"] = (
        f"<h1>बुखार</h1><p>{prose(5)}<h2>Signs</h2><p>{prose(6)}<h3>Early</h3><p>{prose(7)}<h2>Cure</h2><p>Rest."
    )
    crawl(site.url, topic="diseases")
    with topicrawl.open(out) as opened:
        yield opened


def test_all_formats_hold_the_same_pages(corpus, tmp_path):
    for name in "csv", "parquet", "markdown":
        assert corpus.export(tmp_path / name, name) == 6
    rows = rows_of(corpus.export)
    columnar = pyarrow.parquet.read_table(tmp_path / "parquet").to_pylist(maps_as_pydicts="strict")
    assert [row | {"structured_data": json.loads(row["structured_data"])} for row in columnar] == rows
    with (tmp_path / "csv").open(encoding="utf-8-sig", newline="") as file:
        table = list(csv.DictReader(file))
    assert [row["markdown"] for row in table] == [row["markdown"] for row in rows]
    assert not any(cell.startswith(("=", "@")) for row in table for cell in row.values())
    for row in rows:
        (path,) = (tmp_path / "markdown").glob(f"*-{row['id']}.md")
        assert path.read_text(encoding="utf-8").endswith(f"---\n\n{row['markdown']}\n")


@pytest.mark.usefixtures("corpus")
def test_filters(out):
    assert "/4" not in kept(out)
    assert "/4" in kept(out, include_off_topic=True)
    assert kept(out, licenses="licenses/by/") == kept(out, licenses="any") == ["/1", "/2"]
    assert kept(out, licenses="by-sa") == []
    assert kept(out, respect_opt_outs=True) == ["/", "/0", "/1", "/5"]


def test_chunks_know_their_headings_and_lose_no_word(corpus):
    chunks = [row for row in rows_of(corpus.export, chunk_size=400) if row["url"].endswith("/5")]
    assert max(len(chunk["text"]) for chunk in chunks) <= 400
    paths = list(dict.fromkeys(tuple(chunk["headings"]) for chunk in chunks))
    assert paths == [("बुखार",), ("बुखार", "Signs"), ("बुखार", "Signs", "Early"), ("बुखार", "Cure")]
    assert " ".join(chunk["text"] for chunk in chunks) == f"{prose(5)} {prose(6)} {prose(7)} Rest."
    assert len({chunk["id"] for chunk in chunks}) == len(chunks)


def test_ids_are_the_same_in_another_crawl(corpus, site, crawl, tmp_path):
    crawl(f"{site.origin}/3", out=tmp_path / "other")
    (page,) = topicrawl.open(tmp_path / "other").pages()
    assert (page.url, page.id) in [(other.url, other.id) for other in corpus.pages()]


def test_an_export_cannot_overwrite_the_crawl(corpus, out):
    with pytest.raises(topicrawl.InputError, match="part of the crawl"):
        corpus.export(out / "crawl.db")
    assert len(kept(out)) == 6


def test_parquet_without_its_extra_says_what_to_install_and_spoils_no_file(corpus, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    (path := tmp_path / "pages.parquet").write_text("earlier")
    with pytest.raises(topicrawl.MissingExtraError, match=r"pip install .*\[parquet\]"):
        corpus.export(path, "parquet")
    assert path.read_text() == "earlier"


def names_in(folder):
    return sorted(path.name.rsplit("-", 1)[0] for path in folder.iterdir())


def test_a_markdown_export_removes_its_own_stale_files_and_no_others(site, crawl, out, tmp_path):
    site.update({f"/{name}": html(name) for name in ("gone", "edited", "retitled", "same")})
    site["/"] = html("front", list(site))
    crawl(site.url)
    topicrawl.open(out).export(folder := tmp_path / "pages", "markdown")
    [edited], [gone] = folder.glob("*edited*"), folder.glob("*gone*")
    edited.write_text(f"{edited.read_text()}My note.")
    (folder / "notes.md").write_text("Mine.")
    (folder / f"my-{gone.name}").write_bytes(gone.read_bytes())
    site["/retitled"] = site["/retitled"].replace("Page retitled", "Page anew")
    topicrawl.refresh(out)
    topicrawl.open(out).export(folder, "markdown", changes=True)
    assert {"page-anew", "page-same"} <= set(names_in(folder))
    assert "page-retitled" not in names_in(folder)
    topicrawl.remove(out, pages=[f"{site.origin}/gone", f"{site.origin}/edited"])
    with pytest.warns(topicrawl.InputWarning, match="2 of the folder's files"):
        topicrawl.open(out).export(folder, "markdown")
    assert names_in(folder) == ["my-page-gone", "notes.md", "page-anew", "page-edited", "page-front", "page-same"]


def test_two_crawls_can_share_a_markdown_folder(new_site, tmp_path):
    for name in "ab":
        topicrawl.crawl(new_site().star(1).url, out=tmp_path / name, delay=0)
        run("export", tmp_path / name, "--format", "markdown", "--to", tmp_path / "pages", check=True)
    assert len(names_in(tmp_path / "pages")) == 4


def test_two_exports_to_one_place_do_not_mix(tmp_path):
    def rows(name, meanwhile=lambda: None):
        yield {"id": "1", "title": name, "text": name * 10_000}
        meanwhile()
        yield {"id": "2", "title": name, "text": name}

    def write(name, meanwhile=lambda: None):
        write_rows(rows(name, meanwhile), {}, "jsonl", tmp_path / "a.jsonl")

    write("first", lambda: write("second"))
    assert [json.loads(line)["title"] for line in (tmp_path / "a.jsonl").read_text().splitlines()] == ["first"] * 2
    assert [path.name for path in tmp_path.iterdir()] == ["a.jsonl"]
    with pytest.raises(topicrawl.FolderBusyError, match="Another export"):
        write_markdown(
            rows("a", lambda: write_markdown(rows("b"), tmp_path, "x", is_whole=True)), tmp_path, "x", is_whole=True
        )


@pytest.mark.parametrize(
    ("words", "name"),
    [
        (["export"], "pages.jsonl"),
        (["export", "--chunks", "--format", "csv"], "chunks.csv"),
        (["records", "--format", "xlsx"], "records.xlsx"),
        (["report"], "report.html"),
    ],
)
def test_a_path_that_ends_in_a_slash_is_a_folder(library, out, tmp_path, words, name):
    run(words[0], out, *words[1:], "--to", f"{tmp_path}/new/", check=True)
    assert [path.name for path in (tmp_path / "new").iterdir()] == [name]


def test_a_slash_means_a_folder_from_python_too(corpus, tmp_path):
    assert corpus.export(f"{tmp_path}/new/") == len((tmp_path / "new/pages.jsonl").read_text().splitlines())


def test_a_cell_that_is_cut_for_excel_is_told_of(tmp_path):
    with pytest.warns(topicrawl.InputWarning, match="In 1 of the rows a text was cut"):
        write_rows(iter([{"a": "x" * 40_000}, {"a": "y"}]), {"a": "text"}, "xlsx", tmp_path / "a.xlsx")
