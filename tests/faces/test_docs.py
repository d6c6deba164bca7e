"""The manual cannot go stale unnoticed."""

import re
from dataclasses import fields

import pytest
import reference
from running import ROOT
from surface import commands

import topicrawl
from topicrawl.frontier.states import REOPENED_BY

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
MANUAL = "\n".join(page.read_text(encoding="utf-8") for page in PAGES if page not in reference.PAGES)


@pytest.mark.parametrize("page", reference.PAGES, ids=lambda page: page.name)
def test_the_reference_is_that_of_the_code(page):
    assert page.read_text(encoding="utf-8") == reference.PAGES[page](), "Run: make docs"


def is_explained(name):
    """It stands as code in a sentence or a table row, or in an example that has a comment or is run by a test."""
    for line in MANUAL.splitlines():
        is_example = line.startswith("    ") and "topicrawl " in line
        code = line if is_example else " ".join(re.findall("`([^`]*)`", line))
        has_words = is_example or len(re.sub("`[^`]*`", "", line).split()) >= 3
        if has_words and re.search(rf"(?<![\w-]){name}(?![\w-])", code):
            return True
    return False


def test_every_command_and_flag_is_explained_outside_the_reference():
    found = dict(commands())
    options = [option for command in found.values() for option in command.params if option.opts[0].startswith("--")]
    spellings = [[name] for name in found] + [option.opts + option.secondary_opts for option in options]
    assert {names[0] for names in spellings if not any(map(is_explained, names))} == set()


def test_every_flag_in_the_manual_exists():
    flags = {
        flag for _, command in commands() for option in command.params for flag in option.opts + option.secondary_opts
    }
    pages = [page for page in PAGES if page.name not in ("benchmarks.md", "block-model.md")]  # These run scripts.
    named = {
        flag for page in pages for flag in re.findall(r"(?<![\w-])--[a-z][\w-]*", page.read_text(encoding="utf-8"))
    }
    assert named - flags - {"--help"} == set()


def test_the_architecture_lists_what_reopens_each_state():
    rows = re.findall(
        r"(?m)^\| (`[^|\n]*`) \|[^|\n]*\| ([^|\n]*) \|$", (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    )
    listed = {
        reason: set(re.findall(r"`(\w+)`", triggers))
        for names, triggers in rows
        for reason in re.findall(r"`(\w+)`", names)
    }
    assert {reason: listed.get(reason) for reason in REOPENED_BY} == REOPENED_BY


def test_every_reason_and_field_is_in_the_manual():
    names = [*topicrawl.Reason, *topicrawl.Ending, *(f.name for f in fields(topicrawl.StoredPage))]
    assert [name for name in names if not re.search(rf"[`.]{name}[`(]", MANUAL)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize(
    "page", ["README.md", "docs/plugins.md", pytest.param("docs/python.md", marks=pytest.mark.slow)]
)
def test_the_python_examples_run(page, site, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)
    monkeypatch.setattr("topicrawl.frontier.politeness.Host.gap", 0.0)  # The examples leave the gap at a second.
    exec("\n".join(examples).replace("https://example.org", site.star(1).origin), {})
    assert f"{site.origin}/0" in capsys.readouterr().out


@pytest.mark.parametrize("page", ["papers.md", "architecture.md"])
def test_the_code_that_a_page_points_at_exists(page):
    paths = re.findall(r"`(?!src/)(\w+/[\w/.]*)`", (ROOT / "docs" / page).read_text(encoding="utf-8"))
    assert len(paths) > 10
    assert [path for path in paths if not (ROOT / "src/topicrawl" / path).exists()] == []
