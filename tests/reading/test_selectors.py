import pytest
from running import run
from samples import STORY, article, site_page
from web import prose

import topicrawl
from topicrawl.pages.selectors import Selectors, SiteSelectors

COMMENT = "It has not rained here at all yet."


def texts(out):
    with topicrawl.open(out) as corpus:
        return {page.url: page.text for page in corpus.pages()}


@pytest.mark.parametrize(
    ("given", "text"),
    [
        ({"content": ".comment"}, COMMENT),
        ({"content": [".comment", ".article-body"], "drop": ".article-body p + p"}, f"{STORY[0]}\n\n{COMMENT}"),
        ({"content": ".ad a"}, "Sponsored: umbrellas at half price"),
        ({"drop": ".article-body p:first-child"}, "\n\n".join(STORY[1:])),
        ({"content": ".nowhere"}, "\n\n".join(STORY)),
    ],
)
def test_selectors_overrule_the_model(given, text):
    assert topicrawl.extract(article(), **given).text == text


def test_what_is_dropped_from_a_line_leaves_it_whole_and_keeps_its_links():
    html = f'<p>{prose(1)} <span class="x">Or <a href="/b">buy</a>.</span>Done.</p>'
    page = topicrawl.extract(html, "https://example.org/", drop=".x")
    assert page.markdown == f"{prose(1)} Done."
    assert [link.url for link in page.links] == ["https://example.org/b"]


@pytest.mark.parametrize("given", [{"content": "div["}, {"drop": ["p", ">>"]}, {"drop": 3}])
def test_a_bad_selector_is_refused_before_anything_is_made(given, site, out):
    with pytest.raises(topicrawl.InputError, match="selector"):
        topicrawl.extract("<p>Text", **given)
    with pytest.raises(topicrawl.InputError, match=r"selector|text in quotes"):
        topicrawl.crawl(site.url, out=out, **given)
    assert not out.exists()


def test_the_extract_command_says_when_nothing_matches():
    assert run("extract", "-", "--format", "text", "--content", ".comment", input=article()).stdout == f"{COMMENT}\n"
    assert "matches no text" in run("extract", "-", "--content", ".nowhere", input=article()).stderr


def test_a_sites_name_covers_its_subdomains():
    selectors = SiteSelectors(Selectors(("main",), ("a",)), {"example.org": Selectors(("#text",), ("b",))})
    assert selectors.of("https://docs.example.org:8443/") == Selectors(("#text",), ("a", "b"))
    assert selectors.of("https://notexample.org/") == Selectors(("main",), ("a",))


def test_each_site_has_its_selectors_from_the_settings_file_and_reread_changes_them(new_site, crawl, out, tmp_path):
    one, other = new_site(), new_site()
    for n, site in enumerate([one, other]):
        site["/"] = site_page(f'<main><p id="a">{prose((n, 1))}<p id="b">{prose((n, 2))}<p id="c">{prose((n, 3))}')
    (settings := tmp_path / "crawl.toml").write_text(f'drop = "#a"\n[sites."{one.origin}"]\nContent = "#c"\n')
    crawl([one.url, other.url], config=settings, max_depth=0)
    assert texts(out) == {one.url: prose((0, 3)), other.url: f"{prose((1, 2))}\n\n{prose((1, 3))}"}

    assert run("reread", out, "--drop", "", "--content", "#a").returncode == 0
    assert texts(out) == {one.url: prose((0, 3)), other.url: prose((1, 1))}
    settings.write_text(f'[sites."{one.origin}"]\ncontent = "#b"\n')
    topicrawl.reread(out, config=settings)
    assert texts(out)[one.url] == prose((0, 2))
    with pytest.warns(topicrawl.InputWarning, match="reread"):
        crawl([], content="main")


def test_a_sites_name_without_quotes_is_explained(site, crawl, tmp_path):
    (settings := tmp_path / "crawl.toml").write_text('[sites.example.org]\ncontent = "main"\n')
    with pytest.raises(topicrawl.InputError, match=r"line 1.*name in quotes"):
        crawl(site.url, config=settings)
