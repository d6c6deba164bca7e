"""Lists all that a release promises: commands, exported names, routes, MCP tools and fields."""

import ast
import asyncio
import inspect
from enum import Enum
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import typer

import topicrawl
from topicrawl.cli.main import app
from topicrawl.hosting.hosted import Hosted
from topicrawl.mcp.crawling import Allowance
from topicrawl.mcp.server import server_for

# Other parts of the package need these, but users are not promised them.
INTERNAL = {
    "BlockModel": {"bags", "believe", "from_bytes", "to_bytes", "weights", "names", "stems"},
    "Page": {"pieces", "outline", "lacks_content", "declarations", "base", "unusable_links", "routes", "note"},
    "UrlClassifier": {"choose"},
}
CONSTRUCTED = {"Money", "ResultPage", "UrlClassifier", "UrlRules"}  # The other classes are only given to users.


class Member(NamedTuple):
    name: str
    parameters: ast.arguments | None
    """None for an attribute."""
    type: str
    about: str


def commands(group=None, path="topicrawl"):
    for name, command in (group or typer.main.get_command(app)).commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{path} {name}")
        else:
            yield f"{path} {name}", command


def definition_of(thing):
    tree = ast.parse(Path(inspect.getsourcefile(thing)).read_text(encoding="utf-8"))
    return next(node for node in tree.body if getattr(node, "name", None) == thing.__name__)


def function_of(node):
    parameters = node.args
    parameters.args = [own for own in parameters.args if own.arg not in ("self", "cls")]
    for own in ast.walk(parameters):
        if isinstance(own, ast.arg):
            own.annotation = None
    is_property = any("property" in ast.unparse(own) for own in node.decorator_list)
    returns = ast.unparse(node.returns).replace("'", "")
    return Member(node.name, None if is_property else parameters, returns, ast.get_docstring(node) or "")


def is_hidden_base(base):
    """Its members count as those of the exported classes that have it."""
    return base.__name__ == "AsRead"


def members_of(name):
    """Of an exported class, in the order of its source."""
    found = {}
    if issubclass(kind := getattr(topicrawl, name), Enum):
        return [Member(own.name, None, repr(own.value), own.meaning) for own in kind]
    bodies = [node for base in (kind, *filter(is_hidden_base, kind.__bases__)) for node in definition_of(base).body]
    for node, following in pairwise([*bodies, None]):
        if isinstance(node, ast.AnnAssign):
            about = inspect.cleandoc(following.value.value) if isinstance(following, ast.Expr) else ""
            found[node.target.id] = Member(node.target.id, None, ast.unparse(node.annotation).replace("'", ""), about)
        elif isinstance(node, ast.FunctionDef):
            found[node.name] = function_of(node)
            stored = (own for own in ast.walk(node) if isinstance(getattr(own, "ctx", None), ast.Store))
            for own in stored if node.name == "__init__" else ():
                if isinstance(own, ast.Attribute):
                    found.setdefault(own.attr, Member(own.attr, None, "", ""))
    shown = {own for own in found if not own.startswith("_")} | ({"__init__"} if name in CONSTRUCTED else set())
    return [member for own, member in found.items() if own in shown - INTERNAL.get(name, set())]


def python_promises():
    for name in topicrawl.__all__:
        yield name
        if inspect.isclass(thing := getattr(topicrawl, name)):
            yield from (f"{name} is {base.__name__}" for base in thing.__bases__ if base is not object)
            members = {f"{name}.{own.name}": own for own in members_of(name)}
        else:
            members = {name: function_of(definition_of(thing))}
        for path, member in members.items():
            yield f"{path} = {member.type}" if inspect.isclass(thing) and issubclass(thing, Enum) else path
            if member.parameters:
                yield from (f"{path}({n}: {own.arg})" for n, own in enumerate(member.parameters.args, 1))
                yield from (f"{path}({own.arg}=)" for own in member.parameters.kwonlyargs)


def page_part_promises():
    """A page's links and blocks are of classes that are not exported. These of their fields are promised."""
    page = topicrawl.extract('<p><a href="http://a.test/">a</a>')
    yield from (
        f"Page.links[].{name}" for name in ("url", "text", "label", "rel", "language") if hasattr(page.links[0], name)
    )
    yield from (f"Page.blocks[].{name}" for name in ("text", "label") if hasattr(page.blocks[0], name))


def command_promises():
    for path, command in commands():
        yield path
        flags = (flag for own in command.params for flag in own.opts + own.secondary_opts if flag.startswith("-"))
        yield from (f"{path} {flag}" for flag in flags)


def route_promises(openapi):
    for path, methods in openapi["paths"].items():
        for method, route in methods.items():
            yield f"{method.upper()} {path}"
            yield from (f"{method.upper()} {path} {own['name']}" for own in route.get("parameters", ()))
    for name, schema in openapi["components"]["schemas"].items():
        yield from (f"JSON {name}.{own}" for own in schema.get("properties", ()) if "ValidationError" not in name)


def tool_promises(folder):
    for tool in asyncio.run(server_for(Hosted(folder), Allowance(1, False)).list_tools()):
        yield from (f"MCP {tool.name} {name}" for name in tool.input_schema["properties"])
