"""What manuals need of the body and of its chunks."""

from pathlib import Path

import pytest
from samples import site_page
from web import prose

import topicrawl

DOCS = Path("/usr/share/doc")


@pytest.mark.parametrize(
    ("path", "wanted"),
    [
        ("postgresql-doc-15/html/logical-replication-subscription.html", "CREATE TABLE t1"),
        ("postgresql-doc-15/html/logical-replication-subscription.html", "Create some test tables on the publisher."),
        ("postgresql-doc-15/html/runtime-config-wal.html", "### 20.5.2. Checkpoints"),
        ("python3.11/html/library/http.cookiejar.html", "CookieJar.add_cookie_header"),
    ],
)
def test_code_terms_and_headings_amid_the_body_belong_to_it(path, wanted):
    if not (DOCS / path).exists():
        pytest.skip("needs Debian's postgresql-doc-15 and python3.11-doc")
    markdown = topicrawl.extract((DOCS / path).read_bytes()).markdown
    assert wanted in markdown.replace("\\", "")


@pytest.mark.parametrize(
    ("path", "wanted"),
    [
        ("postgresql-doc-15/html/sql-createtable.html", "## Synopsis\n\n```\nCREATE [ [ GLOBAL | LOCAL ]"),
        ("python3.11/html/library/abc.html", "C++ programmers should note"),
    ],
)
def test_syntax_and_footnotes_are_kept(path, wanted):
    if not (DOCS / path).exists():
        pytest.skip("needs Debian's postgresql-doc-15 and python3.11-doc")
    assert wanted in topicrawl.extract((DOCS / path).read_bytes()).markdown


def test_prose_in_a_definition_list_is_no_attribute():
    terms = "<dl><dt>Weight<dd>2 kg<dt>Gust<dd>The highest wind speed over three seconds.<dt>run()<dd>Starts it</dl>"
    page = topicrawl.extract(site_page(f"<main><h1>Gauge</h1><p>{prose(1)}</p>{terms}</main>"))
    assert [(note.name, note.text) for note in page.annotations] == [("weight", "2 kg")]


def test_the_entries_of_a_manual_are_no_records(site, crawl, out):
    entry = '<dl class="f"><dt{id}><a href="/f{n}">function_{n}</a>(x)<dd><p>{text}</dl>'
    for path, anchor in ("/list", ""), ("/manual", ' id="f{n}"'):
        entries = [entry.format(id=anchor.format(n=n), n=n, text=prose((path, n), length=20)) for n in range(12)]
        site[path] = site_page(f"<main><h1>Functions</h1>{''.join(entries)}</main>")
    crawl([f"{site.origin}/list", f"{site.origin}/manual"], max_depth=0)
    with topicrawl.open(out) as corpus:
        assert {record.url for record in corpus.records()} == {f"{site.origin}/list"}
