"""Reads the user's files that define a topic: example documents, and taxonomies."""

from collections.abc import Iterator
from pathlib import Path

from topicrawl.errors import InputError
from topicrawl.focus.examples import Example
from topicrawl.focus.features import PageFeatures, page_features
from topicrawl.focus.outline import Node, parse_outline
from topicrawl.inputs.documents import extract, is_document
from topicrawl.inputs.text import read_text
from topicrawl.pages.decoding import decode, is_binary
from topicrawl.text.embeddings import unit, zeros
from topicrawl.text.identification import identify_language
from topicrawl.text.words import words

_MAX_DOCUMENTS_A_NODE = 200


def read_document(path: Path) -> tuple[bytes, PageFeatures | None]:
    """A page, a document or a text file, and its features if it has text."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Give a file or an http(s) URL.") from None
    text = "" if is_binary(content) else decode(content)
    page = extract(content) if is_document(content) or text.lstrip().startswith("<") else None
    title, text, language = (page.title, page.text, page.language) if page else ("", text, identify_language(text))
    return content, page_features(title, text, language, found) if (found := words(text)) else None


def read_taxonomy(path: Path) -> list[Node]:
    """An indented text file, or a folder whose sub-folders are the nodes and hold their example documents."""
    if not path.is_dir():
        return parse_outline(read_text(path), str(path))
    nodes = list(_nodes_in(path, ""))
    if len(nodes) < 2:
        raise InputError(
            f"{path} has fewer than two sub-folders. Give one for each node, with example documents in it."
        )
    return nodes


def documents_in(folder: Path) -> Iterator[tuple[Path, PageFeatures]]:
    for path in [path for path in _listed(folder) if path.is_file()][:_MAX_DOCUMENTS_A_NODE]:
        if features := read_document(path)[1]:
            yield path, features


def _nodes_in(parent: Path, above: str) -> Iterator[Node]:
    for folder in [path for path in _listed(parent) if path.is_dir() and not (path.is_symlink() and above)]:
        path = f"{above}{folder.name.encode(errors='replace').decode()}"
        examples = [Example.of(features, is_positive=True) for _, features in documents_in(folder)]
        vector = unit(sum((example.vector for example in examples), zeros()))
        node_here = Node(path, "", vector.tolist() if vector.any() else [])
        below = list(_nodes_in(folder, f"{path}/"))
        yield node_here
        if below and examples:  # Only leaves have documents.
            yield Node(f"{path}/General", node_here.description, node_here.shown)
        yield from (node for node in below if not (examples and node.path == f"{path}/General"))


def _listed(folder: Path) -> list[Path]:
    try:
        return sorted(path for path in folder.iterdir() if not path.name.startswith((".", "__MACOSX")))
    except OSError as error:
        raise InputError(f"Cannot read {folder}: {error.strerror}. Check its permissions.") from None
