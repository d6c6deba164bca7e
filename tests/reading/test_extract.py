"""One page: its blocks, its text and odd input."""

import gc
import json
import random
from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import HINDI_STORY, STORY, article, site_page
from selectolax.lexbor import LexborHTMLParser
from web import prose

import topicrawl
from topicrawl.pages.colouring import coloured
from topicrawl.pages.labels import LABELS
from topicrawl.pages.nesting import flattened

TAGS = "div p a table tr td ul li pre b h1 span svg select form noscript button iframe".split()
SOUP = [*(f"<{tag}>" for tag in TAGS), *(f"</{tag}>" for tag in TAGS), "<a href=x>", "<a href>", "<img alt>", "<br>"]
SOUP += [
    "<img width=² height=9>",
    "<input>",
    "<td colspan=²>",
    "<p class style hidden>",
    "word ",
    " ",
    "मौसम",
    "\0",
    "1 May 2026",
]


@pytest.mark.parametrize("story", [STORY, HINDI_STORY], ids=["english", "hindi"])
def test_the_text_of_an_article_is_its_body_alone(story):
    assert topicrawl.extract(article(story)).text == "\n\n".join(story)


def test_blocks_and_links_have_labels():
    page = topicrawl.extract(article(), "https://example.org/")
    labels = {block.text: block.label for block in page.blocks}
    expected = {
        "Sample Daily": "site_image",
        "World": "navigation",
        "Search the site": "search",
        "Monsoon arrives four days late": "title",
        "By Staff Reporter": "author",
        "9 June 2026": "date",
        "Clouds over the harbour.": "caption",
        STORY[0]: "main",
        "Sponsored: umbrellas at half price": "ad",
        "Reservoirs are at their lowest in ten years": "related",
        "It has not rained here at all yet.": "comment",
        "© 2026 Sample Daily. All rights reserved.": "footer",
    }
    assert {text: labels[text] for text in expected} == expected
    assert {link.url: link.label for link in page.links}["https://shop.example/"] == "ad"


def test_all_posts_of_a_forum_are_its_body():
    posts = [prose(n, length=30) for n in range(5)]
    thread = "".join(
        f'<div class="post"><div class="user"><a href="/u/{n}">member{n}</a></div>'
        f'<div class="post-body"><p>{post}</p></div></div>'
        for n, post in enumerate(posts)
    )
    text = topicrawl.extract(site_page(f'<h1>A question</h1><div class="thread">{thread}</div>')).text
    assert all(post in text for post in posts)
    assert "Business" not in text


def test_a_discourse_topic_that_is_only_data():
    topic = json.dumps({"post_stream": {"posts": [{"cooked": f"<p>{post}</p>"} for post in STORY]}})
    shell = f'<title>Rain</title><div hidden data-preloaded="{escape(json.dumps({"topic_7": topic}))}"></div>'
    assert topicrawl.extract(shell).text == "\n\n".join(STORY)
    assert topicrawl.extract('<div data-preloaded="[1]"></div>').text == ""


def test_code_keeps_its_indentation():
    code = "def rain(mm):\n    if mm:\n\treturn '<wet>'"
    page = topicrawl.extract(
        article([STORY[0], f"</p><pre><code>{code.replace('<', '&lt;')}</code></pre><p>", STORY[1]])
    )
    assert code in page.text
    assert f"```\n{code}\n```" in page.markdown


@pytest.mark.parametrize(
    "source", ["", b"", " \n", "<!-- -->", "<script>x</script>", random.Random(1).randbytes(9999)], ids=range(6)
)
def test_empty_and_binary_input_gives_an_empty_page(source):
    page = topicrawl.extract(source)
    assert page.text == ""
    assert page.markdown == ""
    assert page.title == ""
    assert page.author is None
    assert page.date is None
    assert page.blocks == []


def test_other_types_are_refused():
    with pytest.raises(topicrawl.InputError, match="str or bytes"):
        topicrawl.extract(None)


@pytest.mark.parametrize("nest", ["<div>", "<b><div></b>", "<ul><li>", "<table><tr><td>", "<span>"])
def test_very_deep_pages_keep_their_text(nest):
    html = nest * 20_000 + STORY[0]
    assert flattened(html.encode()) != html.encode()
    assert topicrawl.extract(html).text == STORY[0]


def test_a_long_page_that_is_not_deep_is_left_alone():
    html = ("<table>" + "<tr><td><div><b>cell</div></td><td><p>more<img>" * 5000).encode()
    assert flattened(html) == html


@given(st.lists(st.sampled_from(SOUP), max_size=40).map("".join))
def test_any_soup_of_tags_is_read(html):
    page = topicrawl.extract(html, "https://example.org/")
    assert {block.label for block in page.blocks} | {link.label for link in page.links} <= set(LABELS)
    assert "\0" not in f"{page.text}{page.markdown}{page.title}{page.author}{page.date}"
    assert gc.isenabled()


def test_the_coloured_page_holds_nothing_of_the_pages_markup():
    attack = "&lt;/p&gt;&lt;script&gt;alert(1)&lt;/script&gt;"
    page = topicrawl.extract(article([f'{STORY[0]} {attack} <a href="javascript:x" onclick="y">z</a>'], attack))
    tree = LexborHTMLParser(coloured(page.title, page.blocks))
    assert {node.tag for node in tree.body.traverse()} == {"body", "header", "h1", "span", "div", "small", "p"}
    assert {name for node in tree.body.traverse() for name in node.attributes} == {"class", "style", "dir"}
    assert [node.text() for node in tree.css("small")] == [block.label for block in page.blocks]


def test_a_lone_link_after_the_main_element_is_no_content():
    page = topicrawl.extract(f'<main><p>{STORY[0]}</p></main><ul><li><a href="/next">more</a></ul>')
    assert page.text == STORY[0]
