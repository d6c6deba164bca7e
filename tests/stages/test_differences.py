"""What makes two pages that look alike one page, or two."""

import pytest
from web import prose

from topicrawl.pages.differences import Likeness, Particulars, compare
from topicrawl.pages.readings import readings_in
from topicrawl.pages.volatile import without_volatile

SHARED = prose("shared", length=300)
NEWS = "The ferry to the islands will not sail on any morning until its engine has been repaired."
OTHER_NEWS = "A new library opens next to the station, with longer hours and a room for children."


def likeness(one, other, titles=("Title", "Title"), *, is_one_site=True):
    pages = (Particulars(title, f"{SHARED}\n{text}") for title, text in zip(titles, (one, other), strict=True))
    return compare(*pages, is_one_site=is_one_site)


@pytest.mark.parametrize("is_one_site", [True, False])
@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("It costs $12 today.", "It costs $14 today."),
        ("कुल १२ मरीज़ हैं।", "कुल १४ मरीज़ हैं।"),
        ("Part number\tHB-420", "Part number\tHB-430"),
        ("Colour: red", "Colour: blue"),
        ("Low\t-5", "Low\t5"),
        ("Pune\t0\t1\t0", "Pune\t0\t0\t1"),
        ("Sold online for $12.", "Sold online for $14."),
        ("The clinic served 120 patients.", "The clinic served 4500 patients."),
        ("The director has sold 500 shares.", "The director has sold 9000 shares."),
        ("Vehicle 1ABCD82633A004352 is recalled.", "Vehicle 1ABCD82633A009917 is recalled."),
        ("Token limit: 4096", "Token limit: 8192"),
    ],
)
def test_another_value_is_another_page(one, other, is_one_site):
    assert likeness(one, other, is_one_site=is_one_site) == Likeness.DISTINCT


@pytest.mark.parametrize("titles", [("Bolt M4", "Bolt M6"), ("Red shirt", "Blue shirt"), ("Using C", "Using C++")])
def test_another_title_is_another_page_of_a_site(titles):
    assert likeness("", "", titles) == Likeness.DISTINCT


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (NEWS, OTHER_NEWS),
        (NEWS, "Sold out"),
        (NEWS, "The virus the the fever the the doctor"),
        ("Closed on Monday", "New director named"),
    ],
)
def test_passages_of_their_own_make_two_pages_of_a_site_and_not_of_two_sites(one, other):
    assert likeness(one, other) == Likeness.DISTINCT
    assert likeness(one, other, is_one_site=False) == Likeness.SAME


@pytest.mark.parametrize(
    "texts",
    [("Pune 2, Goa 3", "Pune 3, Goa 2"), ("-5 degrees", "5 degrees"), ("Goa to Pune", "Pune to Goa"), ("$50", "€50")],
)
def test_in_a_short_page_order_and_signs_count(texts):
    assert compare(*(Particulars("Title", text) for text in texts), is_one_site=True) == Likeness.DISTINCT


@pytest.mark.parametrize(
    ("text", "url"),
    [
        ("These are the members of the {}Error and of those above it.", ""),
        ("The shirt is {0} and its collar is {0} too.", ""),
        ("The shirt is {} and has a collar.", "/shirts/{}"),
    ],
)
def test_entries_of_one_mould_and_one_title_differ_by_a_name(text, url):
    pages = (Particulars("List", f"{SHARED}\n{text.format(name)}", url=url.format(name)) for name in ("red", "blue"))
    assert compare(*pages, is_one_site=True) == Likeness.DISTINCT


def test_a_list_with_a_further_identifier_is_another_list():
    assert likeness("open() : Database\nget_size() : Database", "open() : Database") == Likeness.DISTINCT


def test_a_word_that_is_put_right_makes_no_other_page():
    assert likeness(NEWS, NEWS.replace("engine", "motor")) == Likeness.SAME


def test_a_reprint_may_have_a_new_headline_unless_it_has_news_of_its_own():
    titles = "Fever in the valley", "Doctors warn"
    assert likeness("", "", titles, is_one_site=False) == Likeness.SAME
    assert likeness(NEWS, OTHER_NEWS, titles, is_one_site=False) == Likeness.DISTINCT


def test_the_page_with_a_further_passage_is_the_fuller():
    assert likeness(NEWS, "") == Likeness.FULLER
    assert likeness("", NEWS) == Likeness.POORER


def test_what_the_site_repeats_is_no_passage():
    one, other = (Particulars("Title", f"{SHARED}\n{plug}", SHARED) for plug in (NEWS, OTHER_NEWS))
    assert compare(one, other, is_one_site=True) == Likeness.SAME


@pytest.mark.parametrize(
    "line",
    [
        "Generated 2026-05-0{0} 10:31:0{0} in 0.0{0} s",
        "This page has been viewed 1,23{0} times.",
        "Diese Seite wurde 431{0} Mal aufgerufen.",
        "इस पृष्ठ को 12{0} बार देखा गया",
        "Просмотров: 12{0}",
        "Posted {0} hours ago",
        "You are visitor number 88{0}.",
        "Session: k{0}x9f2q",
        "Your basket is 9f8e7d6c5b4a3928170{0}",
    ],
)
def test_clocks_counters_and_session_ids_are_no_difference(line):
    assert likeness(line.format(2), line.format(7)) == Likeness.SAME


def test_a_timetable_has_too_many_times_to_be_a_clock():
    times = "\n".join(f"Stop {n}\t10:0{n}:00" for n in range(6))
    assert without_volatile(times) == times


@pytest.mark.parametrize(
    ("text", "url"),
    [
        ("Events on 12 March 2031\nNothing on 2031-03-12 at 10:00.", "/day"),
        ("1\t2\t3\t4\t5\t6\t7\n29\t30\t31\t1\t2", "/month"),
        ("Page 412. Results 8,221 to 8,240.", "/list?page=412"),
        ("Showing 401 to 420", "/list?start=400"),
    ],
)
def test_dates_and_page_numbers_are_no_readings(text, url):
    assert readings_in(text, f"http://a.test{url}") == []


def test_a_reading_is_the_same_on_any_day():
    one, same, other = (
        readings_in(f"On 2026-06-0{day}: {mm} mm", "http://a.test/") for day, mm in [(1, 7), (2, 7), (2, 9)]
    )
    assert one == same != other
