"""`UrlRules`, on made-up sites whose true pages are known."""

import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from topicrawl import InputError, UrlRules
from topicrawl.urls.rules import site, sites
from topicrawl.urls.rules.parts import Parts


def replay(visits):
    """Returns the rules, the share of the duplicate fetches saved, and the pages lost."""
    rules, fetched = UrlRules(), {}
    visits = list(dict(visits).items())
    for url, cluster in visits:
        if (twin := rules.duplicate_of(url)) is None:
            rules.observe(url, fetched.setdefault(url, cluster))
        else:
            assert twin in fetched
    distinct, found = {cluster for _, cluster in visits}, set(fetched.values())
    return rules, 1 - (len(fetched) - len(found)) / max(1, len(visits) - len(distinct)), distinct - found


def visits(*forms, pages=300, count=3000):
    chance = random.Random(0)
    for _ in range(count):
        page = chance.randrange(pages)
        yield chance.choice(forms).format(n=page, noise=f"{chance.getrandbits(48):012x}"), page


@pytest.mark.parametrize(
    "forms",
    [
        ["http://a.org/p?id={n}&zq={noise}"],
        ["http://a.org/{noise}/p/{n}"],
        ["http://a.org/p/{n}.html;zq={noise}"],
        ["http://a.org/p/{n}", "https://www.a.org/p/{n}"],
        ["http://a.org/p/{n}/", "http://a.org/p/{n}/start.htm"],
        ["http://a.org/p/{n}", "http://a.org/copy/p/{n}"],
        ["http://a.org/p/{n}", "http://a.org/P/{n}"],
        ["http://a.org/?a={n}&b=x:y", "http://a.org/?b=x%3Ay&a={n}"],
        ["http://a.org/item/{n}.html", "http://a.org/show.php?id={n}"],
        ["http://a.org/wiki/Page_{n}", "http://a.org/w/index.php?title=Page_{n}"],
        ["http://a.org/story_{n}.html", "http://a.org/news/{n}"],
        ["http://a.org/p/{n}/view", "http://a.org/view/p/{n}"],
        ["http://a.org/p/{n}.html", "http://a.org/p/{n}.html;zq={noise}"],
        ["http://a.org/p{n}QQsZ{noise}QQcmdZview"],
    ],
)
def test_each_kind_of_duplicate_is_learnt(forms):
    _, saved, lost = replay(visits(*forms, pages=1000, count=6000))
    assert saved > 0.9
    assert lost == set()


def test_a_parameter_that_matters_in_one_context_is_kept_there():
    both = [(f"http://a.org/{kind}?id={n // 5}&sort={n % 5}", kind) for n in range(1000) for kind in ("list", "item")]
    _, saved, lost = replay((url, url if kind == "list" else url.partition("&")[0]) for url, kind in both)
    assert saved > 0.8
    assert lost == set()


def test_a_rule_that_stops_holding_is_found_out():
    def cluster(n, view):
        return n if n < 200 else (n, view)

    _, _, lost = replay((f"http://a.org/p?id={n}&v={v}", cluster(n, v)) for n in range(2000) for v in "ab")
    assert 0 < len(lost) < 25


def test_a_new_value_of_a_steady_key_is_fetched():
    rules = replay(visits("http://a.org/p/{n}", "http://a.org/p/{n}?do=show"))[0]
    assert rules.duplicate_of("http://a.org/p/1?do=edit") is None


def test_normalize():
    rules = replay(visits("http://a.org/p?id={n}", "http://a.org/p?zq={noise}&id={n}"))[0]
    assert rules.normalize("http://a.org/p?zq=new&id=7") == "http://a.org/p?id=7"
    assert rules.normalize("http://a.org/p?zq=new&id=un%20seen") == "http://a.org/p?id=un%20seen"
    assert rules.normalize("http://b.org/p?zq=new&id=7") == "http://b.org/p?zq=new&id=7"
    with pytest.raises(InputError, match="not an http"):
        rules.normalize("a/b")


def test_a_session_id_is_dropped_though_no_url_has_lacked_it_but_a_choice_of_two_is_not():
    rules = replay(visits("http://a.org/p?id={n}&zq=a{noise}", "http://a.org/p?id={n}&zq=b{noise}"))[0]
    assert rules.normalize("http://a.org/p?id=7777&zq=new") == "http://a.org/p?id=7777"
    rules = replay(visits("http://a.org/p?id={n}&do=show", "http://a.org/p?id={n}&do=view"))[0]
    assert "do=" in rules.normalize("http://a.org/p?id=7777&do=view")


def test_pages_beyond_the_window_are_forgotten(monkeypatch):
    monkeypatch.setattr(site, "WINDOW", 50)
    rules = replay((f"http://a.org/p?id={n // 2}&zq={n}", n // 2) for n in range(400))[0]
    assert rules.normalize("http://a.org/p?id=199&zq=x") == "http://a.org/p?id=199"
    assert rules.duplicate_of("http://a.org/p?id=199&zq=x") == "http://a.org/p?id=199&zq=398"
    assert rules.duplicate_of("http://a.org/p?id=0&zq=x") is None


def test_many_sites_share_one_limit_and_keep_their_rules(monkeypatch):
    monkeypatch.setattr(sites, "_MAX_PAGES", 100)
    rules = replay((f"http://s{n // 80}.org/p?id={n // 2}&zq={n}", n // 2) for n in range(400))[0]
    assert rules.duplicate_of("http://s0.org/p?id=0&zq=x") is None
    assert len(rules.rules()) == 5


def test_a_site_that_was_pushed_out_is_not_recalled_again_and_again(monkeypatch):
    monkeypatch.setattr(sites, "_MAX_PAGES", 10)
    made = []
    known = sites.Sites(lambda site: made.append(site) or sites.SiteRules())
    for n in range(200):
        url = f"http://s{n % 40}.org/{n}"
        known.observe(f"s{n % 40}.org", sites.Page.at(url, Parts.of(url)), n, is_weak=False)
    assert len(made) == 40


@pytest.mark.parametrize(
    ("plain", "other"),
    [
        ("http://a.org/i/{n}", "http://a.org/show.php?id={n}"),
        ("http://a.org/p/{n}", "https://www.a.org/p/{n}"),
        ("http://a.org/p/{n}", "http://mirror.net/p/{n}"),
        ("http://a.org/p/{n}/", "http://a.org/p/{n}/start.htm"),
        ("http://a.org/p/{n}", "http://a.org/copy/p/{n}"),
        ("http://a.org/new/{n}", "http://a.org/older/{n}"),
        ("http://a.org/p/{n}.html", "http://a.org/p/{n}.html;zq={noise}"),
    ],
)
def test_saved_rules_normalize_urls_that_were_never_seen(plain, other, tmp_path):
    replay(visits(plain, other))[0].save(tmp_path / "rules.json")
    rules, wanted = UrlRules.load(tmp_path / "rules.json"), plain.format(n=7777)
    assert rules.normalize(other.format(n=7777, noise="abc")) == rules.normalize(wanted) == wanted


def test_a_file_that_is_newer_or_damaged_is_refused(tmp_path):
    replay(visits("http://a.org/p?id={n}&zq={noise}"))[0].save(path := tmp_path / "rules.json")
    text = path.read_text()
    for content, cause in [
        (json.dumps(json.loads(text) | {"topicrawl_url_rules": 3}), "has format 3"),
        (text[:-40], "damaged"),
        (text.replace('"place": 0', '"place": "x"'), "damaged"),
    ]:
        path.write_text(content)
        with pytest.raises(InputError, match=cause):
            UrlRules.load(path)


def test_one_page_at_many_urls_teaches_nothing():
    assert replay((f"http://a.org/doc?id={n}", "wall" if n < 100 else n) for n in range(200))[2] == set()


@given(st.lists(st.tuples(st.text("ab1/?=&;.%{}_", max_size=9), st.integers(0, 3)), max_size=60))
def test_any_urls_give_only_observed_twins(pages):
    rules = replay((f"http://a.org/{path}", cluster) for path, cluster in pages)[0]
    assert all(rules.normalize(f"http://a.org/{path}").startswith("http://a.org/") for path, _ in pages)


def test_a_new_host_is_never_taken_for_an_alias():
    rules = replay((f"http://h{host}.a.org/{n}", n) for n in range(30) for host in range(30))[0]
    assert rules.duplicate_of("http://other.a.org/1") is None


def wiki_visits():
    for n in range(200):
        yield f"http://a.org/index.php?title=Topic_{n}", n
        yield f"http://a.org/index.php?title=Special:Login&returnto=Topic_{n}", "login"
        yield f"http://a.org/index.php?title=Special:Links&target=Topic_{n}", f"links to {n}"


def test_a_parameter_means_nothing_where_another_has_a_certain_value(tmp_path):
    rules, saved, lost = replay(wiki_visits())
    assert saved > 0.85
    assert lost == set()
    rules.save(tmp_path / "rules.json")
    for known in rules, UrlRules.load(tmp_path / "rules.json"):
        assert "/index.php?returnto=*&title=Special:Login is one page" in [rule.description for rule in known.rules()]


def test_a_shop_whose_first_items_are_sold_out_teaches_nothing():
    assert replay((f"http://a.org/shop?do=show&item={n}", "sold out" if n < 50 else n) for n in range(99))[2] == set()


def test_many_conditions_of_one_parameter_are_all_learnt():
    forms = [f"http://a.org/{kind}{letter}/{{}}" for letter in "abcdefg" for kind in ("list", "view")]
    log = [
        (form.format(n) + query, (form, n, query if "list" in form else ""))
        for n in range(150)
        for form in forms
        for query in ("", "?sort=up")
    ]
    _, saved, lost = replay(log)
    assert saved > 0.5
    assert lost == set()
