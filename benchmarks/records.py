"""Result records found with no examples, on real result pages. Every figure is a mean over sites.

  records   F1 of `topicrawl.extract_records`; a record is right when it holds 80% of one gold record's words
            and has at most twice as many, plus 25 (some gold leaves parts of a record unlabelled)
  wrapper   the same for a `topicrawl.Wrapper` learnt from a site's first page and applied to its others
  fields    share of gold values that the wrapper gives alone in a column, one column per gold field
  labels    share of gold title, price, date, author and summary fields whose column has a fitting name
  speedup   the CPU time of learning a wrapper from a page, over that of applying it to the same page
  alarms    share of a site's other pages on which its wrapper says that it does not fit
  noticed   share of the next site's first pages on which it says so, or finds no list

For each annotator: coverage is the share of gold fields, among those that a column gives, for which it proposes a
label; precision is the share of those labels that have a word of the gold name, or one of the same group.
"""

import time
import warnings
from collections import Counter, defaultdict
from statistics import fmean
from typing import Any

from common import Row, bag_f1, f1, parser, read_jsonl, stem, tokens, verdict

import topicrawl
from topicrawl.records.annotators.naming import ANNOTATORS
from topicrawl.records.pages import Parsed
from topicrawl.records.wrapping import learn_setting

NAMES = [
    {"title", "name", "headline", "subject", "topic", "product"},
    {"price", "preis", "prijs", "cena", "precio"},
    {"date", "modified", "published", "posted", "joined"},
    {"author", "user", "username", "by", "starter"},
    {"summary", "snippet", "description", "abstract", "excerpt"},
]

Match = tuple[Row, Any]


def visible(record: Row) -> Row:
    return {field: value for field, value in record.items() if not field.endswith(("link", "icon"))}


def match(page: Row, found: list[Any]) -> list[Match]:
    """Pair each gold record with the first unused record that covers it, or with None."""
    left = [(set(tokens(record.text)), record) for record in found]
    pairs = []
    for n, gold in enumerate(map(visible, page["records"])):
        words = set(tokens(" ".join(gold.values())))
        most = 25 + 2 * len(set(tokens(page["record_texts"][n])) if "record_texts" in page else words)
        fits = (i for i, (have, _) in enumerate(left) if len(have & words) >= 0.8 * len(words) and len(have) <= most)
        at = next(fits, None)
        pairs.append((gold, None if at is None else left.pop(at)[1]))
    return pairs


def boundaries(pages: list[Row], results: list[list[Any]]) -> tuple[float, list[Match]]:
    pairs = [pair for page, found in zip(pages, results, strict=True) for pair in match(page, found)]
    return f1(sum(record is not None for _, record in pairs), sum(map(len, results)), len(pairs)), pairs


def fitting(label: str, names: set[str]) -> bool:
    words = set(tokens(label.replace("_", " ")))
    return bool(words & names) and sum(bool(words & group) for group in NAMES) <= 2


def columns(pairs: list[Match]) -> tuple[float, list[bool]]:
    wanted = Counter(field for gold, _ in pairs for field in gold)
    right: dict[str, Counter[str]] = defaultdict(Counter)
    for gold, record in pairs:
        for label, value in record.fields.items() if record is not None else ():
            for field in gold:
                right[field][label] += bag_f1(tokens(str(value)), tokens(gold[field])) >= 0.8
    best = {field: max((+right[field]).items(), key=lambda item: item[1], default=("", 0)) for field in wanted}
    named = [fitting(best[field][0], names) for field in wanted for names in NAMES if field in names]
    return sum(count for _, count in best.values()) / wanted.total(), named


def judge_annotators(page: Row) -> dict[str, list[bool | None]]:
    """For each gold field that has a column: whether each annotator's label fits, or None if it has none."""
    parsed = Parsed.of(topicrawl.ResultPage(page["html"], page["url"], page["query"]))
    judged: dict[str, list[bool | None]] = defaultdict(list)
    if not (learnt := learn_setting([parsed], None)):
        return judged
    setting = learnt[0]
    votes = {name: {vote.draft: vote.label for vote in annotate(setting)} for name, annotate in ANNOTATORS.items()}
    records = [visible(record) for record in page["records"]]
    for field in dict.fromkeys(field for record in records for field in record):
        gold = [tokens(record[field]) for record in records if field in record]
        found = {draft: [*map(tokens, draft.values)] for draft in setting.texts}
        hits = {draft: sum(any(bag_f1(own, g) >= 0.8 for own in found[draft]) for g in gold) for draft in found}
        if hits and hits[draft := max(hits, key=hits.get)] >= len(gold) / 2:
            names = set(tokens(field.replace("_", " ")))
            names = names.union(*(group for group in NAMES if group & names))
            for name, labels in votes.items():
                judged[name].append(fitting(labels[draft], names) if draft in labels else None)
    return judged


def main() -> None:
    args = parser(__doc__, "result pages").parse_args()
    scores: dict[str, list[float]] = defaultdict(list)
    judged: dict[str, list[bool | None]] = defaultdict(list)
    seconds, last = Counter(), None
    warnings.simplefilter("ignore", topicrawl.WrapperWarning)
    for path in sorted(args.data.glob("*.jsonl.xz")):
        sites, own = defaultdict(list), []
        for page in read_jsonl(path):
            if not page.get("partial"):
                sites[page["site"]].append(page)
        for pages in sites.values():
            found = [topicrawl.extract_records(p["html"], url=p["url"], query=p["query"]) for p in pages]
            own.append(boundaries(pages, found)[0])
            first, *others = pages
            if others and "text" not in first["records"][0]:
                start = time.process_time()
                wrapper = topicrawl.Wrapper.learn([topicrawl.ResultPage(first["html"], first["url"], first["query"])])
                learnt = time.process_time()
                wrapper.apply(first["html"], url=first["url"])
                seconds.update(learn=learnt - start, apply=time.process_time() - learnt)
                applied = [wrapper.apply(p["html"], url=p["url"]) for p in others]
                score, pairs = boundaries(others, applied)
                scores["alarms"].append(fmean(records.problem is not None for records in applied))
                scores["noticed"] += [last.apply(first["html"]).problem is not None] if last else []
                last = wrapper
                for name, verdicts in judge_annotators(first).items():
                    judged[name] += verdicts
                aligned, named = columns(pairs)
                scores["wrapper"].append(score)
                scores["fields"].append(aligned)
                scores["labels"] += [fmean(named)] if named else []
        scores["records"] += own
        print(f"{stem(path):10} {len(sites):4} sites  records {fmean(own):.3f}", flush=True)
    for name, verdicts in judged.items():
        given = [own for own in verdicts if own is not None]
        print(f"{name:18} covers {len(given):3} of {len(verdicts)} fields, and {sum(given):3} of its labels fit")
    sites = len(scores["wrapper"])
    print(", ".join(f"{step} {1000 * total / sites:.0f} ms a page" for step, total in seconds.items()))
    figures = {name: fmean(values) for name, values in scores.items()}
    verdict(figures | {"speedup": seconds["learn"] / seconds["apply"]}, args.want)


if __name__ == "__main__":
    main()
