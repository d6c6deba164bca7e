"""WARC and WACZ files as browsers' crawlers write them, and mirrors whose names say little."""

import gzip
import uuid
import zipfile

import brotli
import pytest
from samples import office_file
from web import html, prose

import topicrawl


def record(kind, path, block, day=1, **more):
    fields = {
        "WARC-Type": kind,
        "WARC-Record-ID": f"<urn:uuid:{uuid.uuid4()}>",
        "WARC-Date": f"2024-01-0{day}T00:00:00Z",
    }
    fields |= {
        "WARC-Target-URI": f"http://a.test{path}",
        "Content-Type": "application/http",
        "Content-Length": len(block),
    }
    fields |= {f"WARC-{name.replace('_', '-')}": value for name, value in more.items()}
    head = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
    return gzip.compress(f"WARC/1.1\r\n{head}\r\n".encode() + block + b"\r\n\r\n")


def answer(body, *lines, status=200):
    head = "\r\n".join([f"HTTP/1.1 {status} X", "Content-Type: text/html", *lines, "", ""])
    return head.encode() + (body if isinstance(body, bytes) else body.encode())


def texts(out):
    return {page.url.removeprefix("http://a.test"): page.text for page in topicrawl.open(out).pages()}


@pytest.mark.parametrize("step", [1, -1], ids=["request first", "response first"])
def test_only_a_whole_answer_to_get_is_a_page(out, tmp_path, step):
    exchanges = [("GET", answer(html(1))), ("POST", answer(html(2))), ("HEAD", answer(""))]
    exchanges.append(("GET", answer(html(3)[:300], "Content-Range: bytes 0-299/900", status=206)))
    records = [
        [record("request", "/", f"{method} / HTTP/1.1\r\n\r\n".encode(), day), record("response", "/", block, day)][
            ::step
        ]
        for day, (method, block) in enumerate(exchanges, 1)
    ]
    (tmp_path / "a.warc.gz").write_bytes(b"".join(part for pair in records for part in pair))
    hint = topicrawl.import_pages(tmp_path / "a.warc.gz", out=out).hint
    assert texts(out) == {"/": prose(1)}
    assert "skipped 3 " in hint
    assert "answers to other requests than GET: 2, parts of a file: 1" in hint


def test_a_wacz_with_brotli_and_revisits_whose_originals_come_later(out, tmp_path):
    whole = html(4).encode()
    revisits = [
        record("revisit", path, answer(""), 3, Payload_Digest=digest)
        for path, digest in [("/", "sha1:A"), ("/lost", "sha1:Z")]
    ]
    originals = [
        record(
            "response", "/", answer(brotli.compress(html(1).encode()), "Content-Encoding: br"), Payload_Digest="sha1:A"
        ),
        record("response", "/", answer(html(2)), 2, Payload_Digest="sha1:B"),
        record("response", "/decoded", answer(html(3), "Content-Encoding: br", "Transfer-Encoding: chunked")),
        record(
            "response", "/range", answer(whole, f"Content-Range: bytes 0-{len(whole) - 1}/{len(whole)}", status=206)
        ),
    ]
    with zipfile.ZipFile(tmp_path / "a.wacz", "w") as package:
        package.writestr("archive/1.warc.gz", b"".join(revisits))
        package.writestr("archive/2.warc.gz", b"".join(originals))
    hint = topicrawl.import_pages(tmp_path / "a.wacz", out=out).hint
    assert texts(out) == {"/": prose(1), "/decoded": prose(3), "/range": prose(4)}
    assert "revisits whose originals are elsewhere: 1" in hint


def test_a_mirrors_files_are_told_by_their_content(out, tmp_path):
    files = {
        name: f"<!doctype html>{html(name)}".encode() for name in ("Node.js", "v1.2", "on.warc.html", "my_files/a")
    }
    files |= {"download.php?id=1": office_file("pandoc.docx"), "app.js": b'x = "<div><p>text"', "a.html": bytes(99)}
    for name, content in files.items():
        (path := tmp_path / "mirror" / name).parent.mkdir(exist_ok=True)
        path.write_bytes(content)
    hint = topicrawl.import_pages(tmp_path / "mirror", out=out, base_url="http://a.test").hint
    assert sorted(texts(out)) == ["/Node.js", "/download.php?id=1", "/my_files/a", "/on.warc.html", "/v1.2"]
    assert "(.html: 1, .js: 1)" in hint
