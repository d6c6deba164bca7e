"""The commands that tell a genre from the URL alone: train, predict and evaluate."""

import random
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Argument, Option

import topicrawl
from topicrawl.cli import word_lists
from topicrawl.cli.streams import file_in, output_path, url_batches
from topicrawl.cli.terminal import cell, columns, counted, say, show
from topicrawl.cli.word_lists import Features

if TYPE_CHECKING:
    from topicrawl import UrlClassifier
    from topicrawl.genres.evaluation import Score

Files = Annotated[list[Path], Argument(metavar="FILE", help="URLs and their labels, in any common form of table.")]
Words = Annotated[list[str] | None, Option(metavar="CLASS=FILE", help="A class's word list. May repeat.")]
Topic = Annotated[list[str] | None, Option(metavar="CLASS=TEXT", help="A class's description. May repeat.")]
Method = Annotated[Literal["hybrid", "list", "bayes", "incremental"] | None, Option(help="[default: hybrid]")]
Model = Annotated[Path | None, Option(metavar="FILE", help="A model from `urls train`.")]
_MAX_PROBLEMS = 20

urls = typer.Typer(no_args_is_help=True, help="Tell a page's genre from its URL alone.", rich_markup_mode=None)


@urls.command()
def train(
    files: Files,
    to: Annotated[Path, Option(metavar="FILE", parser=output_path, help="The new model, such as genres.npz.")],
    model: Model = None,
    method: Method = None,
    features: Features = None,
    words: Words = None,
    topic: Topic = None,
) -> None:
    """Learn from labelled URLs, from nothing or on top of a --model."""
    to = file_in(to, "genres.npz")
    if to.exists() and to.suffix != ".npz":
        raise topicrawl.InputError(f"{to} is there already, and is no model. Give a name such as genres.npz as --to.")
    classifier = _classifier(model, method, features, words, topic)
    found, labels = _shuffled(*_labelled(files))
    classifier.partial_fit(found, labels).save(to)
    classes = ", ".join(map(str, classifier.classes_))
    say(f"Learnt from {counted(len(found), 'URL')}, and wrote {to}. Its classes: {classes}.")


@urls.command()
def predict(
    file: Annotated[
        Path | None, Argument(metavar="FILE", help="A URL on each line.  [default: standard input]")
    ] = None,
    model: Model = None,
    method: Method = None,
    features: Features = None,
    words: Words = None,
    topic: Topic = None,
    explain: Annotated[bool, Option("--explain", help="Add what speaks for each decision.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print JSON Lines, with every class's probability.")] = False,
) -> None:
    """Print each URL with its class and probability, as the lines come in."""
    if not (model or words or topic):
        raise topicrawl.InputError('Give a --model, or say what to look for, as in --topic health="diseases".')
    classifier = _classifier(model, method, features, words, topic)
    for found in url_batches(file):
        show("\n".join(_predictions(classifier, found, explain, as_json)), has_tabs=True)


@urls.command()
def evaluate(
    files: Files,
    words: Words = None,
    topic: Topic = None,
    shuffle: Annotated[bool, Option("--shuffle", help="For files that are not in crawl order.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Compare the methods and features, and show how they learn in crawl order."""
    from topicrawl.corpus.writers import to_json
    from topicrawl.genres.evaluation import Evaluation

    found, labels = _shuffled(*_labelled(files)) if shuffle else _labelled(files)
    evaluation = Evaluation(found, labels, **_knowledge(words, topic))
    say(f"Trying each method on {counted(len(found), 'URL')}...")
    table, curve = list(evaluation.table()), evaluation.curve()
    if as_json:
        show(to_json({"table": list(map(asdict, table)), "curve": [asdict(one) for point in curve for one in point]}))
        return
    show(f"Trained on the first {evaluation.cut:,} URLs and scored on the other {len(found) - evaluation.cut:,}.")
    show("Only the incremental method goes on learning there.")
    show("For each class: the accuracy of telling it from the rest / its F1.\n")
    show(columns([["Method", "Features", "Accuracy", "Macro F1", *evaluation.classes], *map(_row, table)], left=2))
    show("\nPredict, then learn, in the files' order. Accuracy / macro F1 so far.\n")
    rows = [[f"{point[0].urls:,}", *(f"{one.accuracy:.3f} / {one.macro_f1:.3f}" for one in point)] for point in curve]
    show(columns([["URLs", *(one.method for one in curve[0])], *rows], left=0))


urls.command("words")(word_lists.words)


def _row(score: "Score") -> list[str]:
    by_class = [f"{score.accuracy_by_class[name]:.3f} / {f1:.3f}" for name, f1 in score.f1.items()]
    return [score.method, score.features, f"{score.accuracy:.3f}", f"{score.macro_f1:.3f}", *by_class]


def _predictions(classifier: "UrlClassifier", found: list[str], explain: bool, as_json: bool) -> list[str]:
    from topicrawl.corpus.writers import to_json

    chances, classes, lines = classifier.predict_proba(found), classifier.classes_.tolist(), []
    for url, label, row in zip(found, classifier.choose(chances).tolist(), chances.round(4).tolist(), strict=True):
        reasons = {"features": dict(classifier.explain(url))} if explain else {}
        if as_json:
            lines.append(
                to_json({"url": url, "label": label, "probabilities": dict(zip(classes, row, strict=True)), **reasons})
            )
        else:
            why = [", ".join(f"{name} {weight:+.1f}" for name, weight in own.items()) for own in reasons.values()]
            lines.append("\t".join(map(cell, [url, str(label), f"{row[classes.index(label)]:.3f}", *why])))
    return lines


def _classifier(model: Path | None, method: Any, features: Any, words: Any, topic: Any) -> "UrlClassifier":
    if model is None:
        return topicrawl.UrlClassifier(method or "hybrid", features, **_knowledge(words, topic))
    if method or features or words or topic:
        raise topicrawl.InputError("A --model has its own method, features, words and topics. Leave those out.")
    return topicrawl.UrlClassifier.load(model)


def _knowledge(words: list[str] | None, topics: list[str] | None) -> dict[str, Any]:
    """Without `CLASS=`, a list's class is its file's name, and a description is its own."""
    from topicrawl.genres.files import read_words

    lists: dict[str, list[str]] = {}
    for given in words or ():
        name, _, path = given.rpartition("=")
        lists.setdefault(name or Path(path).stem, []).extend(read_words(Path(path)))
    return {"words": lists, "topics": {text.partition("=")[0]: text.split("=", 1)[-1] for text in topics or ()}}


def _labelled(files: list[Path]) -> tuple[list[str], list[str]]:
    from topicrawl.genres.files import read_labelled

    found = read_labelled(files)
    for problem in found.problems[:_MAX_PROBLEMS]:
        say(problem)
    if found.problems:
        say(f"Left out {counted(len(found.problems), 'line')}.")
    return found.urls, found.labels


def _shuffled(found: list[str], labels: list[str]) -> tuple[list[str], list[str]]:
    order = random.Random(0).sample(range(len(found)), len(found))
    return [found[n] for n in order], [labels[n] for n in order]
