"""WARC files and saved pages."""

import gzip
import io
import json
import shutil
import subprocess

import pytest
from pdfs import pdf
from running import archived, kept, reason, run
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter
from web import Reply, html, prose, redirect

import topicrawl


def pages(out):
    """A mirror has no redirects, so its links differ a little, and with them the relevance."""
    kept = topicrawl.open(out).pages()
    return sorted((page.url, page.text, round(page.relevance, 1)) for page in kept)


def common_crawl(path, *captures):
    """Bodies are stored decoded, and the headers that said otherwise are renamed."""
    with path.open("wb") as file:
        writer = WARCWriter(file)
        writer.write_record(writer.create_warcinfo_record(path.name, {"isPartOf": "a test"}))
        for url, body, fields in captures:
            head = StatusAndHeaders(
                "200 OK", [("Content-Type", "text/html"), ("X-Crawler-Content-Encoding", "gzip")], "HTTP/1.1"
            )
            for kind, content, own in ("response", body.encode(), head), ("metadata", b"fetchTimeMs: 5", None):
                record = writer.create_warc_record(
                    url, kind, io.BytesIO(content), len(content), warc_headers_dict=dict(fields), http_headers=own
                )
                writer.write_record(record)
    return path


def test_wgets_archive_and_mirror_and_our_own_give_what_a_crawl_gives(site, crawl, out, tmp_path):
    if not shutil.which("wget"):
        pytest.skip("needs wget")
    body = html("chunked").encode()
    site.update(
        {
            "/a.html": html("a"),
            "/a-copy.html": html("a"),
            "/off.html": html("b", about="cricket"),
            "/old": redirect("/a.html"),
        }
    )
    site["/b.html"] = (
        b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nTransfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n"
        % (len(body), body)
    )
    site["/c.pdf"] = Reply(pdf([(11, own) for own in prose("pdf").split(".")]), type="application/pdf")
    site["/index.html"] = html("front", [*site, "/missing"])
    crawl(f"{site.origin}/index.html", topic="diseases")
    subprocess.run(
        ["wget", "-qr", "-nH", "--no-proxy", "-P", "mirror", "--warc-file=w", f"{site.origin}/index.html"], cwd=tmp_path
    )
    (tmp_path / "whole.warc.gz").write_bytes(gzip.compress(gzip.decompress((tmp_path / "w.warc.gz").read_bytes())))
    (tmp_path / "mirror/old").unlink()  # wget saves a redirect as a copy.
    site.log.clear()
    for n, source in enumerate(["w.warc.gz", "whole.warc.gz", "mirror", "crawl/archive"]):
        copy = tmp_path / str(n)
        run("import", tmp_path / source, "--out", copy, "--topic", "diseases", "--base-url", site.url, check=True)
        assert pages(copy) == pages(out)
        assert topicrawl.open(copy).check() == []
        assert archived(copy)
        assert reason(copy, f"{site.origin}/a-copy.html") == "duplicate"
    assert site.log == []
    assert len(kept(out)) == 4
    assert reason(tmp_path / "0", f"{site.origin}/old") == "redirect"


def test_the_latest_capture_counts_and_a_second_import_changes_nothing(out, tmp_path):
    def capture(path, seed, year, **fields):
        return f"https://a.invalid/{path}", html(seed), {"WARC-Date": f"{year}-01-01T00:00:00Z", **fields}

    captures = [capture("a", 1, 2021), capture("a", 2, 2023), capture("a", 3, 2022)]
    source = common_crawl(tmp_path / "cc.warc.gz", *captures, capture("cut", 4, 2021, **{"WARC-Truncated": "length"}))
    first = topicrawl.import_pages(source, out=out), (out / "archive/00001.warc.gz").stat().st_size
    assert [text for _, text, _ in pages(out)] == [prose(2), prose(4)]
    assert topicrawl.import_pages(source, out=out).reasons == first[0].reasons
    assert (out / "archive/00001.warc.gz").stat().st_size == first[1]
    assert json.loads(run("search", out, "fever", "--json", "--limit", 1).stdout)["url"].startswith(
        "https://a.invalid/"
    )


def test_a_cut_archive_is_read_as_far_as_it_goes_and_says_so(out, tmp_path):
    source = common_crawl(tmp_path / "cc.warc.gz", *((f"https://a.invalid/{n}", html(n), {}) for n in range(4)))
    source.write_bytes(source.read_bytes()[:-450])
    done = run("import", source, "--out", out)
    assert "cut short. Only its first 3" in done.stderr
    assert len(kept(out)) == 3


def test_saved_pages_get_urls_and_a_crawl_can_go_on_from_them(site, crawl, out, tmp_path):
    files = {
        "notes/मौसम 1.html": html(1),
        "example.org/a.htm": html(2),
        "saved_files/ad.html": html(3),
        "logo.png": "x",
    }
    files["saved.html"] = f"<!-- saved from url=(0024){site.url}saved -->" + html(4, ["/0"])
    for name, content in files.items():
        (path := tmp_path / "My pages" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content, encoding="utf-8")
    topicrawl.import_pages(tmp_path / "My pages", out=out)
    local = "http://my-pages.invalid/notes/%E0%A4%AE%E0%A5%8C%E0%A4%B8%E0%A4%AE%201.html"
    assert [url for url, _, _ in pages(out)] == [f"{site.url}saved", local, "https://example.org/a.htm"]
    site.star(1)["/"] = html("front", ["/saved"])
    assert crawl(site.url, max_pages=2).kept == 5
    assert sorted(site.paths) == ["/", "/0"]


def test_a_source_with_no_page_leaves_no_folder(out, tmp_path):
    for source, message in (tmp_path / "none", "There is no "), (tmp_path, "There is no page in"):
        with pytest.raises(topicrawl.InputError, match=message):
            topicrawl.import_pages(source, out=out)
    assert not out.exists()
