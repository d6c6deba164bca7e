"""Records, keywords and annotations of a crawl's pages."""

import json

import pytest
from fakes import ReadersInThisProcess
from running import query, run
from shop import book, listing, open_shop
from web import html, prose

import topicrawl
from topicrawl import Money
from topicrawl.pipeline.parsed import ReadFailure


def test_a_wrapper_is_learnt_once_and_records_are_stored_once(site, crawl, out):
    open_shop(site, pages=4)["/sorted"] = listing([23, 3, 11, 17, 5, 30])
    site["/"] = html("front", [*(f"/list/{n}" for n in range(4)), "/sorted"])
    assert crawl(site.origin, workers=2).records == 25
    assert query(out, "SELECT count(*) FROM wrappers") == [(1,)]
    corpus = topicrawl.open(out)
    found = sorted(corpus.records(), key=lambda own: own.values["price"].amount)
    assert [own.fields["title"] for own in found] == [book(n)["title"] for n in [*range(24), 30]]
    assert found[0].url == f"{site.origin}/list/0"
    assert [own.count for own in corpus.record_lists()] == [25]

    page = next(page for page in corpus.pages() if page.url.endswith("/book/7"))
    said = {own.name: (own.value, own.source) for own in page.annotations}
    assert said["price"] == (Money(1259, "INR"), "record")
    assert said["pages"] == (107, "table")
    assert said["isbn"][1] == "text"
    assert "link" not in said

    topicrawl.reread(out)
    assert len(run("records", out, "--format", "jsonl").stdout.splitlines()) == 25
    assert run("records", out, "--to", out / "crawl.db", "--format", "csv").returncode == 2
    exported = next(row for row in map(json.loads, run("export", out).stdout.splitlines()) if row["url"] == page.url)
    assert exported["annotations"]["author"] == "Ruskin Bond"
    assert exported["keywords"] == list(page.keywords)


def test_records_follow_their_pages_verdicts_and_noindex(site, crawl, out):
    site["/"] = listing(range(6), "/hidden")
    site["/hidden"] = '<meta name="robots" content="noindex">' + listing(range(6, 12))
    site["/book/2"] = html("two")
    crawl(site.origin, topic="diseases and medicine")
    topicrawl.mark(out, off_topic=site.origin, on_topic=f"{site.origin}/book/2")
    corpus = topicrawl.open(out)
    assert [own.fields["title"] for own in corpus.records()] == [book(2)["title"]]
    assert len(list(corpus.records(include_off_topic=True))) == 6


def test_an_article_with_teasers_is_no_list_page(site, crawl, out):
    teasers = "".join(f'<div><h3><a href="#{n}">{book(n)["title"]}</a></h3>{book(n)["date"]}</div>' for n in range(8))
    site["/"] = (
        f"<article><h1>Fevers</h1>{''.join(f'<p>{prose(n)}</p>' for n in range(6))}</article><div>{teasers}</div>"
    )
    status = crawl(site.origin)
    assert status.kept == 1
    assert status.records == 0
    assert query(out, "SELECT count(*) FROM wrappers") == [(0,)]


def annotations(source):
    return {own.name: own.value for own in topicrawl.extract(source).annotations}


def test_annotations_come_from_json_ld_and_microdata():
    offer = {"price": 499.5, "priceCurrency": "INR", "availability": "https://schema.org/InStock"}
    thing = {"@type": "Product", "name": "Lamp", "brand": {"name": "Diya"}, "offers": [offer], "image": "x.jpg"}
    things = json.dumps([{"@type": "WebSite", "name": "Shop"}, thing])
    wanted = {"title": "Lamp", "brand": "Diya", "price": Money(499.5, "INR"), "availability": "InStock"}
    assert annotations(f'<script type="application/ld+json">{things}</script>') == wanted | {"type": "Product"}
    microdata = """<div itemscope itemtype="https://schema.org/Product"><h1 itemprop="name">Lamp</h1>
        <p itemprop="brand" itemscope><span itemprop="name">Diya</span></p><div itemprop="offers" itemscope>
        <meta itemprop="priceCurrency" content="INR"><span itemprop="price" content="499.5">Rs 499½</span>
        <link itemprop="availability" href="https://schema.org/InStock"></div></div>"""
    assert annotations(microdata) == wanted


def test_annotations_come_from_labelled_text_but_not_from_sentences():
    body = f"""<p>{prose(1)}</p><p>वज़न: २ किलो<br>Doors open: 10:30</p><dl><dt>Founded<dd>1947</dl>
        <p>Note: this is no fact.</p><p>And then the doctor said this to all of them: rest.</p><pre>key: value</pre>"""
    assert annotations(f"<main>{body}</main>") == {"वज़न": "२ किलो", "doors_open": "10:30", "founded": 1947}


def test_keywords_are_ranked_and_can_be_phrases():
    text = (
        "Dengue fever spreads in the monsoon. Mosquitoes carry dengue fever, and a mosquito breeds in still water. "
        "Many people also say that rest is good. Nets keep mosquitoes away, and dengue fever then becomes rare."
    )
    assert topicrawl.extract(f"<title>Dengue fever</title><p>{text}</p>").keywords[:2] == ("dengue fever", "mosquitoes")
    hindi = "मलेरिया मच्छर से फैलता है। मलेरिया में बुखार आता है और लोग बीमार होते हैं। मलेरिया का इलाज संभव है।"
    assert topicrawl.extract(f"<p>{hindi}</p>").keywords[0] == "मलेरिया"


def test_a_table_too_large_for_records_keeps_its_text_and_is_told_of(site, crawl, out, monkeypatch):
    async def too_slow(_readers, _job):
        return ReadFailure(topicrawl.Reason.TOO_LARGE, "reading it took over 30 seconds")

    monkeypatch.setattr(ReadersInThisProcess, "read_records", too_slow)
    rows = "".join(f"<tr><td>Station {n}</td><td>{7 * n} mm of rain</td></tr>" for n in range(40))
    site["/"] = f"<title>Rain</title><main><table><tr><th>Station</th><th>Rain</th></tr>{rows}</table></main>"
    with pytest.warns(topicrawl.InputWarning, match="its list gave no records, as reading it took over 30 seconds"):
        assert crawl(site.url).kept == 1
    assert "no records" in topicrawl.open(out).explain(site.url).detail
