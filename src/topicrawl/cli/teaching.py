"""The commands that adapt the block model to a crawl, and apply a model to one."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import topicrawl
from topicrawl.cli.options import Content, Dedup, Drop, Folder, Verbose
from topicrawl.cli.plugin_options import Judge
from topicrawl.cli.progress import count_display
from topicrawl.cli.streams import file_in, output_path
from topicrawl.cli.terminal import INTERRUPTED, columns, command_line, counted, say, show

if TYPE_CHECKING:
    from topicrawl import BlockScore, TextChange

Labels = Annotated[Path, Argument(metavar="LABELS", help="The file from `blocks sample`, corrected.")]
Model = Annotated[str | None, Option(metavar="FILE", help='A block model, or "built-in".  [default: the crawl\'s own]')]
_SHOWN_PAGES = 5

blocks = typer.Typer(no_args_is_help=True, help="Teach the page reader a crawl's own pages.", rich_markup_mode=None)


@blocks.command()
def sample(
    folder: Folder,
    to: Annotated[Path, Option(metavar="FILE", parser=output_path, help="A new text file.")],
    limit: Annotated[int, Option(metavar="N", help="How many of the least certain pages.")] = 3,
    url: Annotated[list[str] | None, Option("--url", metavar="URL", help="This page instead. May repeat.")] = None,
) -> None:
    """Write some pages' blocks and labels to a file, for you to correct."""
    to = file_in(to, "labels.txt")
    count = topicrawl.open(folder).sample_blocks(to, limit=limit, urls=url or ())
    say(f"Wrote {counted(count, 'page')} to {to}. Correct the labels there, then run:")
    say(f"  {command_line('blocks', 'adapt', folder, to, '--to', 'model.npz')}")


@blocks.command()
def evaluate(folder: Folder, labels: Labels, model: Model = None) -> None:
    """Score a model on corrected pages."""
    show(_table({"F1": topicrawl.open(folder).evaluate_blocks(labels, model=model)}))


@blocks.command()
def adapt(
    folder: Folder,
    labels: Labels,
    to: Annotated[Path, Option(metavar="FILE", parser=output_path, help="The new model.")],
) -> None:
    """Co-train a model from corrected pages, unless it scores worse."""
    corpus = topicrawl.open(folder)
    to = file_in(to, "model.npz")
    if to.is_dir() or not to.parent.is_dir() or (to.exists() and to.suffix != ".npz"):
        raise topicrawl.InputError(f"Cannot write a model to {to}. Give a name such as model.npz as --to.")
    say("Co-training, which takes about half a minute...")
    result = corpus.adapt_blocks(labels)
    show(_table({"F1 now": result.before, "Adapted": result.after}))
    say("\nEach page was scored by a model that was adapted without it.")
    if result.model is None:
        raise topicrawl.TopicrawlError(
            "Adapting scored worse on your labels, so no model was written. Correct more pages, all in the same way."
        )
    result.model.save(to)
    if result.changes:
        show(_changes(result.changes))
    say(f"\nWrote {to}. To apply it: {command_line('reread', folder, '--model', to)}")
    say(f"To undo that: {command_line('reread', folder, '--model', 'previous')}")


def reread(
    folder: Folder,
    model: Annotated[
        str | None,
        Option(metavar="FILE", help='A block model, "built-in", or "previous" to undo.  [default: the crawl\'s own]'),
    ] = None,
    content: Content = None,
    drop: Drop = None,
    dedup: Dedup = None,
    config: Annotated[
        Path | None, Option(metavar="FILE", help="A settings file, of which content, drop, sites and dedup count.")
    ] = None,
    judge: Judge = None,
    verbose: Verbose = False,
) -> None:
    """Read a crawl's pages anew from its archive, with no fetching."""
    before = topicrawl.open(folder).status().kept
    try:
        with count_display("read") as on_progress:
            status = topicrawl.reread(
                folder,
                model=model,
                content=content,
                drop=drop,
                dedup=dedup,
                config=config,
                judge=judge,
                on_progress=on_progress,
            )
    except KeyboardInterrupt:
        say("\nInterrupted. The crawl is as it was.")
        raise typer.Exit(INTERRUPTED) from None
    say(f"Read the pages anew. The crawl keeps {counted(status.kept, 'page')}; before, it kept {before:,}.")


def _changes(changes: Sequence["TextChange"]) -> str:
    gained, lost = sum(change.gained for change in changes), sum(change.lost for change in changes)
    lines = [
        f"\nOn {counted(len(changes), 'other page')} with {sum(change.before for change in changes):,} characters of "
        f"text, it gains {gained:,} and loses {lost:,}."
    ]
    if halved := sum(2 * change.lost > change.before for change in changes):
        lines.append(f"More than half of the text goes on {counted(halved, 'page')}. Correct one of those too.")
    by_gain = sorted(changes, key=lambda change: -change.gained)
    shown = [change for change in changes[:_SHOWN_PAGES] if change.lost]
    shown += [change for change in by_gain[:_SHOWN_PAGES] if change.gained and change not in shown]
    rows = [[f"{change.before:,}", f"+{change.gained:,}", f"-{change.lost:,}", change.url] for change in shown]
    return "\n".join([*lines, columns([["Now", "Gains", "Loses", "Page"], *rows])] if rows else lines)


def _table(scores: dict[str, "BlockScore"]) -> str:
    counts = {label: count for score in scores.values() for label, count in score.blocks_by_label.items()}
    rows = [["Label", "Blocks", *scores]]
    for label, count in counts.items():
        own = [score.f1_by_label.get(label) for score in scores.values()]
        rows.append([label, str(count), *("-" if f1 is None else f"{f1:.2f}" for f1 in own)])
    rows.append(["Blocks right", str(sum(counts.values())), *(f"{score.accuracy:.1%}" for score in scores.values())])
    rows.append(["Body text F1", "", *(f"{score.body_f1:.3f}" for score in scores.values())])
    return columns(rows)
