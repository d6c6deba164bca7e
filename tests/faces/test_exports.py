import csv
import json
import sys

import pyarrow.parquet
import pytest
from running import kept, rows_of
from web import Reply, html, prose

import topicrawl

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
