"""A taxonomy as it is written: named and described nodes in a tree."""

from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files

from topicrawl.errors import InputError
from topicrawl.text.words import words


@dataclass(frozen=True, slots=True)
class Node:
    path: str
    """The names from the top down, with slashes between them."""
    description: str = ""
    shown: list[float] = field(default_factory=list)
    """The mean vector of its example documents, if it has any."""

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def text(self) -> str:
        return f"{self.name} {self.description}"

    def holds(self, path: str) -> bool:
        """Whether that node is this one, or lies under it."""
        return f"{path}/".startswith(f"{self.path}/")


def parse_outline(text: str, source: str) -> list[Node]:
    """Each line is `Name` or `Name: description`, indented under its parent. Parents come before their children."""
    nodes: dict[str, Node] = {}
    above: list[tuple[int, str]] = []
    for number, line in enumerate(text.expandtabs(4).splitlines(), 1):
        if not words(line) or line.lstrip().startswith(("#", "```")):
            continue
        indent = len(line) - len(line.lstrip())
        name, _, description = line.strip().lstrip("-*• ").partition(":")
        if not words(name):
            raise InputError(f"{source}, line {number}, has no name. Write it as Name: description.")
        above = [*(level for level in above if level[0] < indent), (indent, " ".join(name.replace("/", " ").split()))]
        path = "/".join(name for _, name in above)
        if path in nodes:
            raise InputError(f"{source}, line {number}: {path} is there twice. Rename or merge the two.")
        nodes[path] = Node(path, description.strip())
    if len(nodes) < 2:
        raise InputError(f"{source} has fewer than two nodes. Give one on each line, indented under its parent.")
    return list(nodes.values())


@cache
def built_in_outline() -> list[Node]:
    return parse_outline(files(__package__).joinpath("taxonomy.txt").read_text(encoding="utf-8"), "The taxonomy")
