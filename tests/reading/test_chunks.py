import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from running import run
from samples import HINDI_STORY, site_page
from web import prose

import topicrawl
from topicrawl.pages.chunks import passages_of


def texts_of(markdown, size):
    return [passage.text for passage in passages_of(markdown, size)]


def headings_of(markdown):
    return [[heading.text for heading in passage.path] for passage in passages_of(markdown, 2000)]


def guide(first):
    return site_page(
        f"""<main><h1>Queues</h1><p>{first}<section id="retries"><h2>Re-<code>tries</code></h2><p>{prose(2)}
        <dl><dt id="purge">purge(<em>queue</em>)<dd><p>{prose(3)}</dl><p>{prose(4)}</section>
        <h2>In Hindi</h2><p>{" ".join(HINDI_STORY)}</main>""",
        "<title>Queues</title>",
    )


def test_chunks_can_be_cited_and_known_again_after_an_edit(site, crawl, out):
    site["/"] = guide(prose(1))
    crawl(site.url, max_depth=0)
    with topicrawl.open(out) as corpus:
        chunks = list(corpus.chunks())
    assert [(chunk.headings[1:], chunk.section_url.removeprefix(site.url), chunk.language) for chunk in chunks] == [
        ((), "", "en"),
        (("Re-tries",), "#retries", "en"),
        (("Re-tries", "purge(queue)"), "#purge", "en"),
        (("Re-tries",), "#retries", "en"),
        (("In Hindi",), "#:~:text=In%20Hindi", "hi"),
    ]
    assert chunks[2].text == f"- **purge(*queue*)**\n\n  {prose(3)}"
    rows = list(map(json.loads, run("export", out, "--chunks").stdout.splitlines()))
    assert [(row["content_id"], row["section_url"]) for row in rows] == [(c.content_id, c.section_url) for c in chunks]

    site["/"] = guide(f"{prose(1)}<h2>New</h2><p>{prose(5)}")
    topicrawl.refresh(out)
    with topicrawl.open(out) as corpus:
        edited = [chunk.content_id for chunk in corpus.chunks()]
        with pytest.raises(topicrawl.InputError, match="100 or more"):
            corpus.chunks(5)
    assert [edited[0], *edited[2:]] == [chunk.content_id for chunk in chunks]


def test_an_edit_in_a_long_section_leaves_most_of_its_chunks():
    paragraphs = [prose(n, length=30) for n in range(80)]
    before = set(texts_of("\n\n".join(paragraphs), 1500))
    after = set(texts_of("\n\n".join([prose(99, length=30), *paragraphs]), 1500))
    assert len(before) > 10
    assert len(before - after) <= 2


def test_short_paragraphs_are_joined():
    markdown = "\n\n".join(f"`op_{n}` (int)\n\nAdd {n} to a number" for n in range(100))
    assert min(map(len, texts_of(markdown, 500))) >= 100


def test_a_short_section_joins_its_neighbour_with_its_heading():
    markdown = f"# A\n\n## B\n\n{prose(1)}\n\n## See also\n\nC.\n\n## D\n\n{prose(2)}"
    assert texts_of(markdown, 2000) == [f"{prose(1)}\n\n## See also\n\nC.", prose(2)]
    assert headings_of(markdown) == [["A", "B"], ["A", "D"]]


@pytest.mark.parametrize("inner", ["> [!NOTE]\n> ### Note\n>\n> Mind.", "```\n# A comment\n\n## Another\n```"])
def test_notes_and_code_head_nothing(inner):
    assert headings_of(f"# Flu\n\n{prose(1)}\n\n{inner}\n\n{prose(2, length=30)}") == [["Flu"]]


def test_a_term_stays_with_its_definition():
    first, definition = "A" * 149 + ".", "B" * 99 + "."
    assert texts_of(f"{first}\n\nos.altsep\n\n{definition}", 200) == [first, f"os.altsep\n\n{definition}"]


def test_terms_on_several_lines_stay_with_their_definitions_in_a_long_list():
    entries = "\n\n".join(f"- **`-{n}`  \n  `--option-{n}`**\n\n  {'It does a thing. ' * 6}Yes." for n in range(200))
    assert [text for text in texts_of(entries, 600) if not text.endswith("Yes.")] == []


@pytest.mark.parametrize(("before", "after"), [("| a | b |\n| --- | --- |\n", ""), ("```sql\n", "\n```")])
def test_each_piece_of_a_table_or_of_code_is_one(before, after):
    lines = [f"| row {n} | value |" for n in range(40)]
    texts = texts_of(before + "\n".join(lines) + after, 150)
    assert all(text.startswith(before) and text.endswith(after) and len(text) <= 150 for text in texts)
    assert [line for text in texts for line in text.removeprefix(before).removesuffix(after).split("\n")] == lines


@given(st.lists(st.sampled_from(["x" * 70, "x. ", "\n", "\n\n", "\n\n## H\n\n", "\n- y", "  "])).map("".join))
def test_chunks_keep_all_the_text_within_their_size(markdown):
    texts = texts_of(markdown, 100)
    assert all(len(text) <= 100 for text in texts)
    assert "".join(texts).count("x") == markdown.count("x")
