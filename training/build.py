"""Rebuilds the built-in block model and the weights of the metadata votes, and cross-validates both.

Four models are trained without one fold each. They give the cross-validated figures, and the beliefs on unseen pages
that the votes are fitted to. The fifth, trained on all four folds, is the one that ships. Fold 0 is left out of all.
"""

import gc
import json
from itertools import chain
from multiprocessing import get_context
from pathlib import Path
from types import SimpleNamespace

import extraction
import numpy as np
import votes
from common import parser
from gold import ROLES_REPEATS, SETS, html_of, lesson_of, rows_of
from manuals import manual_lesson, manual_rows
from thinning import thinned

import topicrawl
from topicrawl.pages.document import Document
from topicrawl.pages.training.lessons import body_weights
from topicrawl.pages.training.training import Schedule, train

PAGES = Path(topicrawl.__file__).parent / "pages"
FOLDS = (1, 2, 3, 4)
PARTLY_KNOWN = ("trafilatura", "mediacloud")
MEASURE_ONLY = ("daniel", "cleaneval")


LESSONS = []  # Each with its set and its fold. The workers inherit them.
# Chosen by cross-validation.
_TEACHER_PASSES, _STUDENT_PASSES, _RATE, _MIN_SITES = 2, 6, 0.008, 8
_THINNED = 2
_TEACHER_SHARE, _GUESS_WEIGHT = 0.3, 0.7


def prepared(row):
    """The page's lesson and its thinned ones."""
    document = Document(html := html_of(row))
    lesson = (manual_lesson if row["set"] == "manuals" else lesson_of)(row, document)
    if lesson is None:
        return []
    chance = np.random.default_rng(len(html))
    # Where the gold is silent, there is no telling what to leave out.
    lessons = [lesson] + [
        lesson if row["set"] in PARTLY_KNOWN else thinned(document, lesson, chance) for _ in range(_THINNED)
    ]
    return [(row["set"], row["fold"], lesson) for lesson in lessons if lesson]


def train_without(fold):
    """A first model fills in where the gold is silent and softens it where it is odd. The second learns from that."""
    own = [(name, lesson) for name, number, lesson in LESSONS if number != fold]
    lessons = [lesson for name, lesson in own for _ in range(ROLES_REPEATS if name == "kreuzer" else 1)]
    teacher = train(lessons, Schedule(_TEACHER_PASSES * len(lessons), _RATE, _MIN_SITES))
    for name, lesson in {id(lesson): (name, lesson) for name, lesson in own}.values():
        believed = teacher.believe(lesson.views).body
        if name in PARTLY_KNOWN:
            lesson.body = np.where(lesson.body_weights > 0, lesson.body, believed)
            lesson.body_weights += _GUESS_WEIGHT * body_weights(lesson.views, believed, np.ones_like(believed))
        elif name != "manuals":
            lesson.body += _TEACHER_SHARE * (believed - lesson.body)
    return train(lessons, Schedule(_STUDENT_PASSES * len(lessons), _RATE, _MIN_SITES), seed=1).to_bytes()


def read_fold(folder, fold, data):
    """For each row of a fold: the row, what a model that never saw it extracts, and its ballots."""
    model, results = topicrawl.BlockModel.from_bytes(data, ""), []
    for row in rows_of(folder, SETS + MEASURE_ONLY):
        if row["fold"] == fold:
            page = topicrawl.extract(html_of(row), row.get("url"), model=model)
            blocks = [SimpleNamespace(label=block.label, text=block.text) for block in page.blocks]
            ballots = dict(votes.ballots_of(row, page)) if row["set"] in SETS else {}
            results.append((row | {"html": ""}, SimpleNamespace(text=page.text, blocks=blocks), ballots))
    return results


def fit_votes(results):
    return {name: votes.fit([own[name] for _, _, own in results if name in own]) for name in votes.FIELDS}


def main():
    folder = parser(__doc__, "labelled pages").parse_args().data
    with get_context("fork").Pool() as pool:
        LESSONS.extend(chain.from_iterable(pool.imap(prepared, chain(rows_of(folder), manual_rows()), 20)))
    gc.freeze()
    with get_context("fork").Pool(maxtasksperchild=1) as pool:
        final, *models = pool.map(train_without, [None, *FOLDS], chunksize=1)
        jobs = [(folder, fold, data) for fold, data in zip(FOLDS, models, strict=True)]
        results = [result for part in pool.starmap(read_fold, jobs, chunksize=1) for result in part]
    (PAGES / "classifier/model.npz").write_bytes(final)
    (PAGES / "metadata/weights.json").write_text(json.dumps(fit_votes(results), indent=1) + "\n")

    weights = {fold: fit_votes([result for result in results if result[0]["fold"] != fold]) for fold in FOLDS}
    by_set = {}
    for row, found, ballots in results:
        for name in votes.FIELDS:
            setattr(found, name, ballots[name][0].winner(weights[row["fold"]][name]) if name in ballots else None)
        by_set.setdefault(row["set"], []).append((row, found))
    print("Cross-validated:", *(f"{name}={value:.3f}" for name, value in extraction.figures_of(by_set).items()))


if __name__ == "__main__":
    main()
