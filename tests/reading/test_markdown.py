from html import escape

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser
from web import prose

import topicrawl

SYNTAX = [*"*_`[]()<>#-+=|\\&!~ a1.", "<b>", "&amp;", "](x)", "---", "1. ", "```"]


def markdown_of(body):
    page = topicrawl.extract(f"<article><p>{prose(1)}</p>{body}<p>{prose(2)}</p></article>", "https://example.org/a/")
    return page.markdown.removeprefix(prose(1)).removesuffix(prose(2)).strip("\n")


def test_structure():
    body = """<h2>Steps</h2><ol><li>Boil <b>water</b> for a minute<ul><li>or longer</ul>
        <li>Read all of <a href="b">this</a> before you go on</ol>
        <pre class="language-sh">a *  b</pre><table><tr><th>Age<th>Dose<tr><td>2 | 3<td>5 ml</table>"""
    assert markdown_of(body).splitlines() == [
        "## Steps",
        "",
        "1. Boil **water** for a minute",
        "   - or longer",
        "2. Read all of [this](https://example.org/a/b) before you go on",
        "",
        "```sh",
        "a *  b",
        "```",
        "",
        "| Age | Dose |",
        "| --- | --- |",
        r"| 2 \| 3 | 5 ml |",
    ]


@given(st.lists(st.sampled_from(SYNTAX), min_size=1).map("".join))
def test_text_stays_text(text):
    markdown = topicrawl.extract(f"<p>{escape(text)} {prose(1)}</p>").markdown
    rendered = LexborHTMLParser(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown)).body
    assert [node.tag for node in rendered.traverse()] == ["body", "p"]
    assert rendered.text().split() == f"{text} {prose(1)}".split()
