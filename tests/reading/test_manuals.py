"""What manuals need of the body and of its chunks."""

from pathlib import Path

import pytest
from samples import site_page
from web import prose

import topicrawl
from topicrawl.pages.chunks import chunks_of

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


def test_a_note_heads_nothing_after_it():
    note = f'<div class="note"><h3>Note</h3><p>{prose(2)}</p></div>'
    page = topicrawl.extract(site_page(f"<article><h1>Flu</h1><p>{prose(1)}</p>{note}<p>{prose(3)}</p></article>"))
    assert "**Note**" in page.markdown
    assert {chunk.headings for chunk in chunks_of(page.markdown, 1000)} == {("Flu",)}


def test_a_term_stays_with_its_definition():
    first, definition = "A" * 149 + ".", "B" * 99 + "."
    chunks = chunks_of(f"{first}\n\nos.altsep\n\n{definition}", 200)
    assert [chunk.text for chunk in chunks] == [first, f"os.altsep\n\n{definition}"]


@pytest.mark.parametrize(("before", "after"), [("| a | b |\n| --- | --- |\n", ""), ("```sql\n", "\n```")])
def test_each_piece_of_a_table_or_of_code_is_one(before, after):
    lines = [f"| row {n} | value |" for n in range(40)]
    texts = [chunk.text for chunk in chunks_of(before + "\n".join(lines) + after, 150)]
    assert all(text.startswith(before) and text.endswith(after) and len(text) <= 150 for text in texts)
    assert [line for text in texts for line in text.removeprefix(before).removesuffix(after).split("\n")] == lines
