"""Trains the model that tells walls and soft 404s from short real pages, and prints its cross-validated errors.

The stand-ins, and real pages that are much like them, are in `stand_ins.jsonl`: model-written and model-labelled.
Further real pages are the short ones of the manuals in `manuals.json`, and the openings of the public labelled pages.
"""

import json
import random
import re
from html import escape
from pathlib import Path

import numpy as np
from common import parser, read_jsonl
from fidelity import sample
from manuals import CACHE
from scipy.sparse import csr_array, vstack
from selectolax.lexbor import LexborHTMLParser

import topicrawl
from topicrawl.models.softmax import softmax
from topicrawl.pages import stand_ins
from topicrawl.text.words import paired_words

HERE = Path(__file__).parent
KINDS = ["real", "challenge", "login", "consent", "not_found"]
MANUALS = ("cmake-doc", "libreoffice-help-de", "aptitude-doc-ja", "gnuplot-doc", "libgtk-4-doc", "libsdl2-doc")
FOLDS = 5
HIDDEN, DROPOUT, EPOCHS, BATCH, RATE, DECAY = 48, 0.35, 24, 128, 0.004, 0.05  # Chosen by the cross-validated errors.
FRAME = (
    "<header><nav><a href='/'>Home</a> <a href='/a'>{}</a> <a href='/b'>{}</a></nav></header><main>{}</main>"
    "<footer>© 2026 example.org</footer>"
)


def written_pages(chance):
    """Each as it was written, in a site's frame, and as bare paragraphs, so that no markup is needed."""
    for group, line in enumerate((HERE / "stand_ins.jsonl").read_text(encoding="utf-8").splitlines()):
        row = json.loads(line)
        head = f"<html lang='{row['language']}'><title>{escape(row['title'])}</title><body>"
        menu = chance.sample(["News", "Docs", "About", "Contact", "Shop", "Help"], 2)
        yield group, row["kind"], head + row["body"]
        yield group, row["kind"], head + FRAME.format(*menu, row["body"]) + "<script src='/a.js'></script>"
        tree = LexborHTMLParser(row["body"])
        tree.strip_tags(["script", "header", "footer", "nav"])
        if len(tree.css("p")) and "password" not in row["body"]:
            bare = re.sub(r"</?(?:form|button|input|iframe|div|article|code|main|img)\b[^>]*>", " ", tree.body.html)
            yield group, row["kind"], f"<title>{escape(row['title'])}</title>{bare}"


def other_real_pages(data, chance):
    for spec in json.loads((HERE / "manuals.json").read_text()):
        if spec["package"] in MANUALS:
            yield from (page.html for page in sample(spec, CACHE, 300) if len(page.html) < 30_000)
    for name in "wcxb", "daniel":
        for row in read_jsonl(data / f"{name}.jsonl.xz"):
            lines = [line for line in (row.get("text") or "").splitlines() if len(line) > 40]
            if lines and chance.random() < 0.5:
                title, text = escape(row.get("title") or lines[0][:50]), escape(chance.choice(lines)[:500])
                yield f"<title>{title}</title><h1>{title}</h1><p>{text}</p>"
                # Few words must not make a page a stand-in.
                few = " ".join(text.split()[: chance.randint(2, 14)])[:100]
                yield f"<title>{chance.choice([title, 'Page', 'Home', 'Page 7'])}</title><p>{few}</p>"


def features_of(html):
    page = topicrawl.extract(html)
    count = len(paired_words(page.text))
    blocks = count <= stand_ins.MAX_WORDS and stand_ins.message_of(page, count)
    return csr_array(stand_ins.features_of(page, html, blocks)[None]) if blocks else None


def examples(data):
    chance = random.Random(0)
    rows = list(written_pages(chance))
    rows += [(-1 - number, "real", html) for number, html in enumerate(other_real_pages(data, chance))]
    read = [(group, KINDS.index(kind), found) for group, kind, html in rows if (found := features_of(html)) is not None]
    groups, labels, features = zip(*read, strict=True)
    return np.array(groups), np.array(labels), vstack(features, format="csr")


def fit(features, labels):
    """Adam with dropout. The result is the mean of the weights over the second half of the training."""
    random = np.random.default_rng(0)
    shapes = {"hidden": (features.shape[1], HIDDEN), "hidden_bias": HIDDEN}
    shapes |= {"output": (HIDDEN, len(KINDS)), "output_bias": len(KINDS)}
    weights = {name: random.normal(0, 0.02, shape).astype(np.float32) for name, shape in shapes.items()}
    means, squares, average = ({name: np.zeros_like(array) for name, array in weights.items()} for _ in range(3))
    wanted = np.eye(len(KINDS), dtype=np.float32)[labels]
    for epoch in range(EPOCHS):
        for batch in np.array_split(random.permutation(len(labels)), len(labels) // BATCH):
            for name, slope in slopes(weights, features[batch], wanted[batch], random).items():
                means[name] += 0.1 * (slope - means[name])
                squares[name] += 0.01 * (slope**2 - squares[name])
                weights[name] -= RATE * (means[name] / (np.sqrt(squares[name]) + 1e-4) + DECAY * weights[name])
        if epoch >= EPOCHS // 2:
            for name, array in weights.items():
                average[name] += array / (EPOCHS - EPOCHS // 2)
    return average


def slopes(weights, features, wanted, random):
    def dropout(shape):
        return (random.random(shape, np.float32) >= DROPOUT) / np.float32(1 - DROPOUT)

    features.data *= dropout(len(features.data))
    inputs = features.toarray()
    sums = inputs @ weights["hidden"] + weights["hidden_bias"]
    gates = (sums > 0) * dropout(sums.shape)
    errors = (softmax((sums * gates) @ weights["output"] + weights["output_bias"]) - wanted) / len(wanted)
    back = errors @ weights["output"].T * gates
    found = {"hidden": inputs.T @ back, "hidden_bias": back.sum(axis=0)}
    return found | {"output": (sums * gates).T @ errors, "output_bias": errors.sum(axis=0)}


def report(groups, labels, features):
    chances = np.zeros(len(labels))
    for fold in range(FOLDS):
        left_out = groups % FOLDS == fold
        weights = fit(features[~left_out], labels[~left_out])
        chances[left_out] = 1 - stand_ins.chances_of(features[left_out], weights)[:, 0]
    sets = {
        "stand-ins": labels > 0,
        "written real pages": (labels == 0) & (groups >= 0),
        "other real pages": groups < 0,
    }
    for name, chosen in sets.items():
        print(
            f"{name:20} {chosen.sum():5}",
            *(
                f"over {least}: {np.mean(chances[chosen] >= least):.3f}"
                for least in (stand_ins.DOUBTFUL, stand_ins.LIKELY, stand_ins.SURE)
            ),
            sep="  ",
        )


def main():
    groups, labels, features = examples(parser(__doc__, "labelled pages").parse_args().data)
    report(groups, labels, features)
    np.savez_compressed(
        stand_ins.WEIGHTS, **{name: array.astype(np.float16) for name, array in fit(features, labels).items()}
    )


if __name__ == "__main__":
    main()
