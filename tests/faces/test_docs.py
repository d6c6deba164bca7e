"""The manual cannot go stale unnoticed."""

import re
from dataclasses import fields

import pytest
import reference
from running import ROOT
from surface import commands

import topicrawl

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
MANUAL = "\n".join(page.read_text(encoding="utf-8") for page in PAGES if page not in reference.PAGES)


@pytest.mark.parametrize("page", reference.PAGES, ids=lambda page: page.name)
def test_the_reference_is_that_of_the_code(page):
    assert page.read_text(encoding="utf-8") == reference.PAGES[page](), "Run: make docs"


def test_every_command_and_flag_is_explained_outside_the_reference():
    found = dict(commands())
    options = [option for command in found.values() for option in command.params if option.opts[0].startswith("--")]
    spellings = [[name] for name in found] + [option.opts + option.secondary_opts for option in options]
    assert [names for names in spellings if not any(re.search(rf"{name}(?![\w-])", MANUAL) for name in names)] == []


def test_every_reason_and_field_is_in_the_manual():
    names = [*topicrawl.Reason, *topicrawl.Ending, *(f.name for f in fields(topicrawl.StoredPage))]
    assert [name for name in names if not re.search(rf"[`.]{name}[`(]", MANUAL)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_python_examples_run(page, site, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)
    exec("\n".join(examples).replace("https://example.org", site.star(1).origin), {})
    assert f"{site.origin}/0" in capsys.readouterr().out


def test_the_code_that_the_papers_are_mapped_to_exists():
    paths = re.findall(r"`(\w+/[\w/.]*)`", (ROOT / "docs/papers.md").read_text(encoding="utf-8"))
    assert len(paths) > 30
    assert [path for path in paths[1:] if not (ROOT / "src/topicrawl" / path).exists()] == []
