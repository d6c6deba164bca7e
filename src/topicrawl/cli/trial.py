"""What `topicrawl topic` shows."""

from pathlib import Path

from topicrawl.cli.terminal import columns
from topicrawl.config.run_config import RunConfig
from topicrawl.config.settings import Settings, with_checked_model
from topicrawl.config.topic_files import documents_in, read_document
from topicrawl.engine.single_pages import fetch_pages
from topicrawl.errors import InputError
from topicrawl.focus.examples import Example
from topicrawl.focus.features import PageFeatures, features_of
from topicrawl.focus.multilingual import MultilingualModel
from topicrawl.focus.outline import built_in_outline
from topicrawl.focus.subject import Subject
from topicrawl.focus.topic import Topic
from topicrawl.inputs.arguments import looks_like_url

_SUGGESTED_EXAMPLES = 5


def describe_taxonomy(config: RunConfig) -> str:
    nodes = config.outline or built_in_outline()
    return "\n".join(f"{'  ' * n.path.count('/')}{n.name}: {n.description}".removesuffix(": ") for n in nodes)


def describe_trial(config: RunConfig, pages: list[str], taxonomy: Path | None) -> str:
    settings = with_checked_model(Settings(**config.given))
    said = dict.fromkeys(settings.example_urls, True) | dict.fromkeys(settings.counter_example_urls, False)
    read = _read([*said, *pages])
    examples = config.file_examples + [Example.of(read[url], is_positive=is_on) for url, is_on in said.items()]
    bridge = None if settings.multilingual == "off" else MultilingualModel(str(settings.multilingual))
    topic = Topic(settings.topics, settings.nodes, examples, config.outline, bridge, settings.not_topics)
    parts = [_suggestions(topic, subject, taxonomy) for subject in topic.subjects]
    for name in pages:
        judgement = topic.judge(read[name])
        verdict = "kept" if judgement.relevance >= settings.min_relevance else "off topic"
        facts = {
            "Verdict": topic.subjects and f"{verdict}, with relevance {judgement.relevance:.2f}",
            "Topic": len(topic.subjects) > 1 and judgement.topic,
            "Because": judgement.grounds,
            "Best node": judgement.node or "none: too few of its words are understood",
        }
        parts.append("\n".join([name, *(f"  {fact:<11}{value}" for fact, value in facts.items() if value)]))
    return "\n\n".join(parts)


def _suggestions(topic: Topic, subject: Subject, taxonomy: Path | None) -> str:
    name, nodes = subject.name or "the examples", topic.suggest_nodes(subject)
    if not nodes:
        return f"No node suits {name}, whose words have no known meaning. Pages will be judged by those words alone."
    lines = [
        f"Nodes for {name}, to choose with --node:",
        columns([[f"  {chance:.2f}", path] for path, chance in nodes], left=2),
    ]
    if taxonomy and taxonomy.is_dir():
        documents = [own for path, _ in nodes if (taxonomy / path).is_dir() for own in documents_in(taxonomy / path)]
        documents.sort(key=lambda own: -float(own[1].vector @ subject.vector))
        lines.append("Further examples, to confirm with --example or reject with --counter-example:")
        lines += [f"  {path}" for path, _ in documents[:_SUGGESTED_EXAMPLES]]
    return "\n".join(lines)


def _read(names: list[str]) -> dict[str, PageFeatures]:
    urls = [name for name in dict.fromkeys(names) if looks_like_url(name)]
    found = {name: read_document(Path(name).expanduser())[1] for name in names if name not in urls}
    if urls:
        pages = dict(zip(urls, fetch_pages(urls, {}), strict=True))
        found |= {url: features_of(page.url or url, page) if page.text else None for url, page in pages.items()}
    for name, features in found.items():
        if features is None:
            raise InputError(f"{name} has no text that can be read. Give an HTML page or a plain text file.")
    return {name: features for name, features in found.items() if features}
