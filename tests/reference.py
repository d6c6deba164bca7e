"""Writes the manual's two reference pages from the code: `make docs`."""

import ast
import inspect
import re

from running import ROOT
from surface import commands, definition_of, function_of, members_of

import topicrawl

NOTE = "<!-- Written by `make docs`, from the code. -->"


def line(text):
    return " ".join(text.split()).replace("|", r"\|")


def commands_page():
    parts = [
        NOTE,
        "# Commands",
        "`--help` says the same. [Crawling](crawling.md#output-and-exit-codes) has the exit codes.",
    ]
    of_crawl = set()
    for path, command in commands():
        context, rows, shared = command.context_class(command, info_name=path), [], {}
        for own in command.params:
            name, about = own.get_help_record(context)
            name = re.sub(r" <[^|]*>$", "", name)
            if path == "topicrawl crawl":
                of_crawl.add((name, about))
            if path == "topicrawl crawl" or (name, about) not in of_crawl:
                rows.append(f"| `{line(name)}` | {line(about).replace('<', '&lt;')} |")
            else:
                shared[f"`{own.opts[0]}`"] = None
        usage = " ".join([path, *command.collect_usage_pieces(context)]).replace("{", "").replace("}", "")
        parts += [f"## {path}", f"`{usage}`", " ".join(command.help.split())]
        parts += ["\n".join(["| Argument | Meaning |", "|---|---|", *rows])] * bool(rows)
        parts += [f"As for [`crawl`](#topicrawl-crawl): {', '.join(shared)}."] * bool(shared)
    return "\n\n".join(parts) + "\n"


def spelt(member, name=None):
    if member.parameters is None:
        return f"`{member.name}{f': {member.type}' * bool(member.type)}`"
    returns = f" -> {member.type}" * (member.type != "None")
    return f"`{name or member.name}({ast.unparse(member.parameters)}){returns}`"


def api_page():
    about = "All that is listed here keeps working in later releases; any other name is internal."
    parts, classes = [NOTE, "# API reference", f"{about} [Python](python.md) has examples.", "## Functions"], []
    for name in topicrawl.__all__:
        node = definition_of(thing := getattr(topicrawl, name))
        if not inspect.isclass(thing):
            parts += [f"### {name}", spelt(function := function_of(node)), function.about]
            continue
        bases = [
            f"A kind of `{ast.unparse(base)}`."
            for base in node.bases
            if ast.unparse(base) not in ("TypedDict", "AsRead")
        ]
        members = [
            f"- {spelt(own, name if own.name == '__init__' else None)} {' '.join(own.about.split())}".rstrip()
            for own in members_of(name)
        ]
        classes += [f"### {name}", " ".join([*bases, ast.get_docstring(node) or ""]).strip(), "\n".join(members)]
    return re.sub(r"\b_Path\b", "str | PathLike", "\n\n".join(filter(None, [*parts, "## Classes", *classes]))) + "\n"


PAGES = {ROOT / "docs/commands.md": commands_page, ROOT / "docs/api.md": api_page}

if __name__ == "__main__":
    for place, write in PAGES.items():
        place.write_text(write(), encoding="utf-8")
