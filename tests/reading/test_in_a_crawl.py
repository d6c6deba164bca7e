"""Templates, link labels, adapting a model to a crawl, and reading a crawl anew."""

import gzip
import json
import re

import pytest
from running import kept, query, run
from samples import STORY, article, site_page, with_teaser
from web import Reply, html, prose, redirect

import topicrawl

NOTICE = "Our reports are written for general readers and are no substitute for the advice of your own doctor."


def report(seed, extra=""):
    return site_page(
        f"<main><h1>Report {seed}</h1><p>{prose(seed)}<p>{NOTICE}{extra}<h2>Signs</h2><p>{prose(-seed - 1)}</main>"
    )


@pytest.mark.parametrize(("count", "is_template"), [(3, False), (8, True)])
def test_a_paragraph_that_a_site_repeats_is_cut_from_all_its_pages_and_no_others(
    new_site, crawl, out, count, is_template
):
    site, other = new_site().star(count), new_site()
    site.update({f"/{n}": report(n) for n in range(count)})
    other["/"] = report(99)
    crawl([site.url, other.url])
    pages = {page.url: page for page in topicrawl.open(out).pages()}
    assert NOTICE in pages[other.url].text
    for n in range(count):
        page, notice = pages[f"{site.origin}/{n}"], [] if is_template else [NOTICE]
        assert page.text.split("\n\n") == [prose(n), *notice, "Signs", prose(-n - 1)]
        assert page.markdown.split("\n\n") == [f"# Report {n}", prose(n), *notice, "## Signs", prose(-n - 1)]


def test_a_link_in_the_body_goes_before_its_like_in_an_ad_or_a_menu(site, crawl):
    link = '<a href="/{}">fever treatment</a>'
    site["/"] = (
        article([f"{STORY[0]} See {link.format(3)}.", *STORY[1:]])
        .replace('<a href="https://shop.example/">Sponsored: umbrellas at half price</a>', link.format(1))
        .replace('<a href="/World">World</a>', link.format(2))
    )
    crawl(site.url, topic="diseases", delay=0.05, include=r"re:/\d$")
    assert site.paths == ["/", "/3", "/2", "/1"]


@pytest.fixture
def teasers(site, crawl, out, tmp_path):
    """A crawl whose pages end in a teaser that the built-in model takes for body, and a file of 3 pages' labels."""
    site.star(12).update({f"/{n}": with_teaser(n) for n in range(12)})
    site["/11"] = Reply(
        gzip.compress(with_teaser("é").encode("cp1252")), 200, {"Content-Encoding": "gzip"}, "text/html; charset=latin1"
    )
    crawl(site.url, include=r"re:/\d+$")
    urls = [word for n in range(3) for word in ("--url", f"{site.origin}/{n}")]
    assert run("blocks", "sample", out, "--to", tmp_path / "labels.txt", *urls).returncode == 0
    return tmp_path / "labels.txt"


def with_cricket(out):
    return sum("wicket" in page.text or "umpire" in page.text for page in topicrawl.open(out).pages())


@pytest.mark.slow
def test_correct_adapt_and_reread(teasers, site, crawl, out, tmp_path):
    text = re.sub(r"(?m)^main( .*(wicket|umpire|bowler|batsman|innings))", r"ad\1", teasers.read_text())
    teasers.write_text(text, encoding="utf-16", newline="\r\n")
    assert with_cricket(out) >= 10
    requests, model = len(site.log), tmp_path / "model.npz"
    adapted = run("blocks", "adapt", out, teasers, "--to", model)
    assert adapted.returncode == 0, adapted.stdout
    assert re.search(r"ad +3 +0.00 +1.00", adapted.stdout)
    assert re.search(rf"On 10 other pages .* gains 0 and loses [1-9](.|\n)* -\d+ +{site.origin}/", adapted.stdout)
    assert re.search(r"ad +3 +1.00", run("blocks", "evaluate", out, teasers, "--model", model).stdout)
    assert run("reread", out, "--model", model).returncode == 0
    assert with_cricket(out) == 0
    assert len(kept(out)) == 13
    assert len(site.log) == requests

    model.unlink()  # The crawl has its own copy.
    site["/12"] = with_teaser(12)
    assert crawl(f"{site.origin}/12").kept == 14
    assert with_cricket(out) == 0
    topicrawl.reread(out, model="built-in")
    assert with_cricket(out) >= 10
    assert run("reread", out, "--model", "previous").returncode == 0
    assert with_cricket(out) == 0


def test_with_no_previous_model_there_is_nothing_to_undo(teasers, out):
    with pytest.raises(topicrawl.InputError, match="nothing to undo"):
        topicrawl.reread(out, model="previous")


@pytest.mark.slow
def test_an_adaptation_that_scores_worse_is_not_adopted(teasers, out, tmp_path):
    """Two pages that contradict each other: what one teaches is wrong on the other."""
    head, first, second, _ = teasers.read_text().split("\npage ")
    teasers.write_text("\npage ".join([head, first, re.sub("(?m)^main", "comment", second)]))
    done = run("blocks", "adapt", out, teasers, "--to", tmp_path / "model.npz")
    assert done.returncode == 1
    assert "scored worse" in done.stderr
    assert not (tmp_path / "model.npz").exists()


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: text.replace("\nmain ", "\nmian ", 1), r"line \d+: 'mian' is no label. Write main"),
        (lambda text: text.replace("format 1", "format 2"), "format 2.*Upgrade"),
        (lambda text: text.replace("/0\n", "/nowhere\n"), "has not met"),
        (lambda text: "\npage ".join(text.split("\npage ")[:2]), "at least 2"),
        (lambda text: "", "no labelled block"),
    ],
)
def test_bad_label_files(teasers, out, spoil, cause):
    teasers.write_text(spoil(teasers.read_text()))
    with pytest.raises(topicrawl.InputError, match=cause):
        topicrawl.open(out).adapt_blocks(teasers)


def test_corrections_are_never_overwritten(teasers, out):
    with pytest.raises(topicrawl.InputError, match="exists"):
        topicrawl.open(out).sample_blocks(teasers)


def snapshot(out):
    corpus = topicrawl.open(out)
    return (
        list(corpus.pages(include_off_topic=True)),
        corpus.status(),
        query(out, "SELECT url, reason, target FROM urls"),
    )


def test_rereading_with_the_same_model_changes_nothing_and_nor_does_a_failure(teasers, site, crawl, out):
    site.update({"/20": site["/0"], "/21": html(21, head='<meta name="robots" content="noindex">')})
    crawl([f"{site.origin}/20", f"{site.origin}/21"])
    before = snapshot(out)
    assert before[1].reasons.keys() >= {"kept", "duplicate", "noindex"}
    topicrawl.reread(out)
    assert snapshot(out) == before
    next(out.glob("archive/*")).unlink()
    with pytest.raises(topicrawl.FolderError, match="missing"):
        topicrawl.reread(out)
    assert snapshot(out) == before


def test_the_extract_command(site, tmp_path):
    (file := tmp_path / "page.html").write_text(article(), encoding="utf-8")
    site.update({"/old": redirect("/new"), "/new": article()})
    site.robots("User-agent: *\nDisallow: /private")
    markdown = run("extract", file).stdout
    assert markdown.startswith("# Monsoon arrives four days late\n\n")
    assert f"\n\n{STORY[0]}\n\n" in markdown
    assert run("extract", "-", "--format", "text", input=article()).stdout == "\n\n".join(STORY) + "\n"
    found = json.loads(run("extract", f"{site.origin}/old", "--format", "json").stdout)
    assert found["url"] == f"{site.origin}/new"
    assert found["date"] == "2026-06-09"
    assert run("extract", file, "--to", tmp_path / "blocks.html").returncode == 0
    assert "<small>navigation</small>" in (tmp_path / "blocks.html").read_text(encoding="utf-8")

    (tmp_path / "paper.zip").write_bytes(b"PK\x03\x04\0\0")
    for words, cause in [
        ([f"{site.origin}/private"], "robots.txt"),
        ([tmp_path / "paper.zip"], "archive"),
        ([tmp_path / "missing.html"], "Cannot read"),
        ([file, "--to", file], "the page itself"),
    ]:
        done = run("extract", *words)
        assert done.returncode
        assert cause in done.stderr
    assert site.paths == ["/old", "/new"]
