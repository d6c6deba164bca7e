"""Each view alone, both together, and co-trained, from nothing but a few labelled pages.

Labelled pages and the unlabelled pool are drawn from the training folds of wcxb, and the models are scored on its fold
0. A block is an error if its label is none of those that it may have. What is body, title, author and date is gold; the
other labels come from the rules in training/markup.py. "longer" is the control for "co-trained": the same further
rounds of training, on the labelled pages alone.
"""

import os
import random
from collections import defaultdict
from multiprocessing import get_context
from statistics import fmean

import numpy as np
from common import parser, read_jsonl
from extraction import fold
from gold import html_of, lesson_of

from topicrawl.pages.document import Document
from topicrawl.pages.labels import BODY_LABELS, LABELS
from topicrawl.pages.training.cotraining import ROUNDS, VIEWS, cotrain
from topicrawl.pages.training.scores import score
from topicrawl.pages.training.training import Schedule, train

FIRST = Schedule(pages=1000, rate=0.006, least_sites=2)
EACH_ROUND = Schedule(pages=400, rate=0.002, least_sites=4)
POOL_PAGES = 60


def scored(model, lessons, only=None):
    cases = []
    for lesson in lessons:
        beliefs, split = model.believe(lesson.views, only), len(BODY_LABELS)
        inside, outside = beliefs.labels[:, :split].argmax(axis=1), split + beliefs.labels[:, split:].argmax(axis=1)
        given = np.where(beliefs.body > 0.5, inside, outside)
        for allowed, label, size in zip(lesson.allowed, given, lesson.views.lexical.sizes, strict=True):
            cases.append((LABELS[label if allowed[label] else allowed.argmax()], LABELS[label], int(size)))
    return score(cases)


def trial(pages, seed):
    chance = random.Random(seed)
    others = chance.sample(LESSONS[False], len(LESSONS[False]))
    labelled, pool = others[:pages], [lesson.views for lesson in others[pages:]]
    model = longer = train(labelled, FIRST, seed=seed)
    for number in range(ROUNDS):
        longer = train(labelled, EACH_ROUND, longer, seed=number)
    cotrained = cotrain(model, labelled, lambda: chance.sample(pool, POOL_PAGES), EACH_ROUND)
    models = {"both": model, "longer": longer, "co-trained": cotrained}
    scores = {view: scored(model, LESSONS[True], view) for view in VIEWS}
    return scores | {name: scored(model, LESSONS[True]) for name, model in models.items()}


LESSONS = defaultdict(list)  # By whether they are for scoring. The workers inherit them.


def main():
    cli = parser(__doc__, "labelled pages")
    cli.add_argument("--pages", type=int, nargs="*", default=[3, 10, 30, 100])
    cli.add_argument("--trials", type=int, default=3)
    cli.add_argument("--fold", type=int, default=0, help="the one to score on; fold 0 is never learnt from")
    args = cli.parse_args()
    for row in read_jsonl(args.data / "wcxb.jsonl.xz"):
        if (
            "text" in row
            and (fold(row) or not args.fold)
            and (lesson := lesson_of(row | {"set": "wcxb"}, Document(html_of(row))))
        ):
            LESSONS[fold(row) == args.fold].append(lesson)
    with get_context("fork").Pool(os.cpu_count()) as pool:
        results = pool.starmap(trial, [(pages, seed) for pages in args.pages for seed in range(args.trials)], 1)
    for number, pages in enumerate(args.pages):
        trials = results[number * args.trials : (number + 1) * args.trials]
        rows = {"error": lambda found: 1 - found.accuracy, "body F1": lambda found: found.body_f1}
        rows |= {label: lambda found, label=label: found.f1_by_label.get(label, 0) for label in LABELS}
        print(f"\n{pages} labelled pages".ljust(19), *(f"{name:>10}" for name in trials[0]), "    blocks")
        for title, figure in rows.items():
            means = [fmean(figure(scores[name]) for scores in trials) for name in trials[0]]
            print(
                f"{title:18}",
                *(f"{mean:10.3f}" for mean in means),
                f"{trials[0]['both'].blocks_by_label.get(title, ''):10}",
            )


if __name__ == "__main__":
    main()
