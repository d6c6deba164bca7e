"""The app speaks English and Hindi, and never of flags or commands."""

import ast
import re
from importlib.resources import files
from pathlib import Path

import pytest
from app import serving

import topicrawl
from topicrawl.focus.outline import built_in_outline
from topicrawl.pages.labels import LABELS
from topicrawl.web.wording import HINDI, HINDI_NODES, OF_THE_TERMINAL, REWORDINGS, Wording

SOURCE = Path(topicrawl.__file__).parent
# The parts of the library whose errors and advice a person can meet in the app.
SPEAKERS = """web/routes/*.py web/guard.py hosting/*.py corpus/corrections.py corpus/record_tables.py
    corpus/explanation.py corpus/chunks.py search/feedback/history.py urls/patterns.py text/languages.py""".split()
DEVANAGARI = re.compile("[\u0900-\u097f]")


def said_in_templates():
    text = "".join(file.read_text(encoding="utf-8") for file in files("topicrawl.web").joinpath("templates").iterdir())
    return {said for _, said in re.findall(r"""\b_\((["'])(.+?)\1""", text)}


def spelt(node):
    """With 7 for each value."""
    if isinstance(node, ast.JoinedStr):
        return "".join(map(spelt, node.values))
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else "7"


def messages_in(patterns):
    """Every string of the code that reads as a sentence, apart from the documentation."""
    for path in (path for pattern in patterns for path in SOURCE.glob(pattern)):
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        inner = {id(node.value) for node in nodes if isinstance(node, ast.Expr | ast.keyword)}
        inner |= {id(part) for node in nodes if isinstance(node, ast.JoinedStr) for part in node.values}
        texts = (
            spelt(node) for node in nodes if isinstance(node, ast.Constant | ast.JoinedStr) and id(node) not in inner
        )
        yield from (text for text in texts if re.fullmatch(r"[A-Z7].* .*[a-z7][.?]", text, re.DOTALL))


def without_hindi():
    names = [*topicrawl.Reason, *topicrawl.Guess, *LABELS, "Note", "Tip", "Important", "Warning", "Caution"]
    keys = {*said_in_templates(), *filter(None, REWORDINGS.values()), *(name.replace("_", " ") for name in names)}
    meanings = [member.meaning for member in (*topicrawl.Reason, *topicrawl.Ending, *topicrawl.Guess)]
    messages = [part for text in messages_in(SPEAKERS) if text not in HINDI for part in re.split(r"(?<=[.?]) ", text)]
    english, hindi = Wording("en"), Wording("hi")
    lacking = {text for text in [*meanings, *messages] if not DEVANAGARI.search(hindi.say(text))}
    return sorted(keys - HINDI.keys()) + sorted(map(english.say, lacking))


def test_all_that_the_app_says_is_in_hindi_too():
    assert len(said_in_templates()) > 200
    assert len(list(messages_in(SPEAKERS))) > 60
    assert without_hindi() == []
    assert [node.name for node in built_in_outline() if node.name not in HINDI_NODES] == []


def test_a_translation_has_the_values_of_its_english():
    values = [f"<{n}>" for n in range(9)]
    for english, hindi in HINDI.items():
        assert sorted(re.findall("<.>", english.format(*values))) == sorted(re.findall("<.>", hindi.format(*values)))


def test_no_message_of_the_library_keeps_a_flag_or_a_command():
    messages = [*messages_in(["**/*.py"]), *(member.meaning for member in (*topicrawl.Reason, *topicrawl.Ending))]
    assert sum(bool(OF_THE_TERMINAL.search(text)) for text in messages) > 100
    assert [said for said in map(Wording("en").say, messages) if re.search(r"(^| )--[a-z]|`topicrawl", said)] == []


@pytest.mark.parametrize(
    ("message", "said"),
    [
        ("--max-pages must be 1 or more, not 0.", "The number of pages must be 1 or more."),
        (
            "Few pages could be reached. Most links were: outside --scope. Raise --max-depth.",
            "Few pages could be reached. Most links were: outside where links are followed.",
        ),
        ("Something new went wrong. Add --mend.", "Something new went wrong."),
    ],
)
def test_a_message_is_put_in_the_apps_words(message, said):
    assert Wording("en").say(message) == said


def test_the_screens_and_their_errors_follow_the_browsers_language(library, out):
    hindi = {"Accept-Language": "hi-IN,en;q=0.8"}
    with serving(out) as app:
        assert "2 नतीजे" in app.get("/", hindi, q="+dengue").text
        assert "2 results" in app.get("/", {"Accept-Language": "fr,en;q=0.8,hi;q=0.5"}, q="+dengue").text
        error = app.submit("/marks", hindi | {"Accept": "application/json"}, url=f"{library.news}/hi/1").json["error"]
        assert not re.search("[A-Za-z]", error)
        assert "topicrawl rejudge" in app.post("/api/marks", url=f"{library.news}/hi/1").json["error"]
