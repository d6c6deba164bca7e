"""A page's forms: their fields with labels and choices, and the URL that searching with one leads to."""

import re
from dataclasses import dataclass
from urllib.parse import urlencode

from selectolax.lexbor import LexborHTMLParser, LexborNode

from topicrawl.errors import InputError
from topicrawl.pages.blocks import tidy
from topicrawl.urls.parsing import resolve

_TYPED_IN = ("text", "search", "")
_SEARCHING = re.compile(r"search|query|find|suche|busca|recherche|खोज|\b(?:q|s|k|kw|keywords?|terms?)\b", re.I)
_OTHER_PURPOSE = re.compile(r"e-?mail|newsletter|subscri|log-?in|sign-?(?:in|up)|coupon|captcha", re.I)
_MAX_LABEL_CHARACTERS = 40


@dataclass(frozen=True, slots=True)
class Field:
    name: str
    label: str
    value: str | None
    """What a browser would send for it, if anything."""
    is_typed_in: bool
    choices: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Form:
    action: str
    method: str
    fields: list[Field]
    about: str
    """Its own attributes, as a hint of what it is for."""


def read_forms(document: LexborHTMLParser) -> list[Form]:
    """But for those that ask for a password."""
    labels = {node.attributes["for"]: _short(node.text()) for node in document.css("label[for]")}
    forms: list[Form] = []
    owner, has_content = None, False
    for node in document.css("form, input[name], select[name]"):
        attributes = {name: value or "" for name, value in node.attributes.items()}
        if node.tag == "form":
            about = " ".join(attributes.get(name, "") for name in ("role", "id", "class", "name", "action"))
            forms.append(Form(attributes.get("action", ""), attributes.get("method", "").lower() or "get", [], about))
            # A form that is opened between the rows of a table is empty in the tree, and owns the fields after it.
            owner, has_content = node, node.first_child is not None
        elif owner and (not has_content or _is_inside(node, owner)) and "disabled" not in attributes:
            label = labels.get(attributes.get("id")) or _label_near(node, attributes)
            forms[-1].fields.append(_field(node, attributes, label))
    return [form for form in forms if all(own.label != _PASSWORD for own in form.fields)]


def search_url(forms: list[Form], page_url: str, base: str, query: str, field: str | None, encoding: str) -> str:
    """Where the page's search form leads when `query` is typed into `field`, or else into its main field."""
    options = [(form, own) for form in forms for own in form.fields if own.is_typed_in]
    if field:
        known = ", ".join(dict.fromkeys(own.name for _, own in options)) or "none"
        options = [
            (form, own) for form, own in options if field.casefold() in (own.name.casefold(), own.label.casefold())
        ]
        if not options:
            raise InputError(f"No form of {page_url} has a text field {field!r}. Give one of its fields: {known}.")
    else:
        options = [(form, own) for form, own in options if not _OTHER_PURPOSE.search(f"{own.name} {own.label}")]
    if not options:
        raise InputError(f"{page_url} has no search form. Search in a browser, and give the URL of the results.")
    form, chosen = max(options, key=_promise)
    if form.method != "get":
        raise InputError(
            f"The search form of {page_url} uses {form.method.upper()[:10]}, and only GET forms are filled in. "
            "Search in a browser, save the results, and give that file."
        )
    pairs = [(own.name, query if own is chosen else own.value) for own in form.fields]
    values = urlencode([pair for pair in pairs if pair[1] is not None], encoding=encoding, errors="xmlcharrefreplace")
    if not (action := resolve(form.action, base) if form.action.strip() else page_url):
        raise InputError(f"The search form of {page_url} needs JavaScript. Give the URL of the results.")
    return f"{action.partition('?')[0]}?{values}"


_PASSWORD = "\0"


def _promise(option: tuple[Form, Field]) -> tuple[bool, bool, bool]:
    form, field = option
    says_so = bool(_SEARCHING.search(f"{field.name} {field.label}"))
    return says_so or bool(_SEARCHING.search(form.about)), form.method == "get", says_so


def _field(node: LexborNode, attributes: dict[str, str], label: str) -> Field:
    name, kind = attributes["name"], attributes.get("type", "").lower()
    if node.tag == "select":
        options = node.css("option")
        chosen = next((own for own in options if "selected" in own.attributes), options[0] if options else None)
        value = (chosen.attributes.get("value", tidy(chosen.text())) or "") if chosen else None
        return Field(name, label, value, False, tuple(tidy(own.text()) for own in options))
    if kind in ("radio", "checkbox"):
        value = attributes.get("value", "on")
        return Field(name, _legend(node), value if "checked" in attributes else None, False, (label or value,))
    if kind in ("submit", "button", "reset", "image", "file", "password"):
        return Field(name, _PASSWORD if kind == "password" else "", None, False)
    return Field(name, label, attributes.get("value", ""), kind in _TYPED_IN)


def _is_inside(node: LexborNode, form: LexborNode) -> bool:
    around = node.parent
    while around is not None and around.tag != "form":
        around = around.parent
    return around is not None and around.mem_id == form.mem_id


def _label_near(node: LexborNode, attributes: dict[str, str]) -> str:
    is_choice = attributes.get("type", "").lower() in ("radio", "checkbox")
    beside = node.next if is_choice else node.prev
    if beside is not None and not beside.text().strip():
        beside = beside.next if is_choice else beside.prev
    if beside is None and not is_choice and node.parent and node.parent.tag == "td":
        beside = node.parent.prev
    near = _short(beside.text()) if beside is not None and beside.tag not in ("select", "script") else ""
    return _short(attributes.get("aria-label", "")) or near or _short(attributes.get("placeholder", ""))


def _legend(node: LexborNode) -> str:
    around = node.parent
    while around is not None and around.tag not in ("fieldset", "form"):
        around = around.parent
    legend = around.css_first("legend") if around is not None and around.tag == "fieldset" else None
    return _short(legend.text()) if legend else ""


def _short(text: str) -> str:
    return text.strip(" :*") if len(text := tidy(text)) <= _MAX_LABEL_CHARACTERS else ""
