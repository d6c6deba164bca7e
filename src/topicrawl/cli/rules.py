"""The command that shows, learns, saves and applies URL rules."""

from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import topicrawl
from topicrawl.cli.streams import file_in, output_path, url_batches
from topicrawl.cli.terminal import counted, say, show

if TYPE_CHECKING:
    from topicrawl import UrlRule, UrlRules


def rules(
    sources: Annotated[
        list[Path],
        Argument(metavar="SOURCE", help="A crawl's folder, a file of rules, or WARC files and logs of URL and hash."),
    ],
    to: Annotated[
        Path | None, Option(metavar="FILE", parser=output_path, help="Save the rules, as in rules.json.")
    ] = None,
    normalize: Annotated[
        Path | None, Option(metavar="FILE", help="Print the plainest form of each URL in it; - is standard input.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print the rules as JSON Lines.")] = False,
) -> None:
    """Show the rules that tell duplicate URLs, learning them first if need be."""
    from topicrawl.corpus.writers import to_json
    from topicrawl.urls.parsing import resolve

    to = to and file_in(to, "rules.json")
    if to and to.exists() and not _is_rule_file(to):
        raise topicrawl.InputError(f"{to} is there already, and is no file of rules. Give another name as --to.")
    learnt = _learn(sources)
    found = learnt.rules()
    if normalize:
        for urls in url_batches(normalize):
            show("\n".join(learnt.normalize(url) if resolve(url) else url for url in urls))
    elif found:
        show("\n".join(to_json(asdict(rule)) for rule in found) if as_json else _describe(found))
    if not found:
        say("No rules: one takes about six pairs of URLs that have the same content and differ in the same way.")
    if to:
        learnt.save(to)
        say(f"Wrote {counted(len(found), 'rule')} to {to}. A crawl takes it as --rules.")


def _learn(sources: list[Path]) -> "UrlRules":
    from topicrawl.corpus.url_rules import rules_of_files

    if pipes := [source for source in sources if source.is_fifo()]:
        raise topicrawl.InputError(f"{pipes[0]} is a pipe, and a source is read twice. Save it as a file first.")
    whole = [source for source in sources if source.is_dir() or _is_rule_file(source)]
    if not whole:
        return rules_of_files(sources, say)
    if len(sources) > 1:
        raise topicrawl.InputError(f"{whole[0]} has rules of its own, and goes with no other source. Give it alone.")
    return topicrawl.open(whole[0]).url_rules() if whole[0].is_dir() else topicrawl.UrlRules.load(whole[0])


def _is_rule_file(path: Path) -> bool:
    from topicrawl.urls.rules.files import FORMAT_KEY

    try:
        with path.open("rb") as file:
            start = file.read(200)
            file.seek(max(0, path.stat().st_size - 200))  # A tool that sorts the keys puts ours last.
            return FORMAT_KEY.encode() in start + file.read()
    except OSError:
        return False


def _describe(found: list["UrlRule"]) -> str:
    lines = []
    for site, own in groupby(found, lambda rule: rule.site):
        lines.append(site)
        for rule in own:
            precision = "not checked yet" if rule.precision is None else f"precision {rule.precision:.0%}"
            checks = f" in {counted(rule.checks, 'check')}" * bool(rule.checks)
            lines += [f"  {rule.description[0].upper()}{rule.description[1:]}"]
            lines += [f"    where {context}".replace("where everywhere", "everywhere") for context in rule.contexts]
            support = f"support {counted(rule.support, 'pair')}" if rule.contexts else "withdrawn"
            lines += [f"    {support}; {precision}{checks}; fetches saved: {rule.saved:,}"]
    return "\n".join(lines)
