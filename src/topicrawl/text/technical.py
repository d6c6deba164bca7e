"""Technical words, which signs hold together: max_connections, os.path.join, C++, ->>, --clean and -j."""

import re
from itertools import chain

from topicrawl.models.memo import memoised

_MAX_CHARACTERS = 200  # Of what stands between two spaces. Anything longer is data.
_MAX_PARTS = 8
_OPTION = re.compile(r"(?<![\w-])(?:--[A-Za-z0-9][\w-]*\w|--?[A-Za-z][\w-]*|-[0-9](?![\w.,]))", re.ASCII)
_NAME = re.compile(r"(?:(?<![\w.)\]/])[\\$@%.#])?\w+(?:(?:\.|::|->|-)\w+)*(?:\+\+|#(?!\w))?", re.ASCII)
_JOINT = re.compile(r"(\.|::|->)")
_SIGNS = r"[-+*/<>=~!@#%^&|?:$]"
_OPERATOR = re.compile(rf"(?<!{_SIGNS})(?!://|[!?]+$|--\w){_SIGNS}{{2,4}}(?!{_SIGNS})")
_LONE_SIGN = re.compile(r"[+/<>=~!@#%^&|?$]")
_HUMP = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_HAS_HUMP = re.compile(r"[a-z][A-Z]|[A-Z]{2}[a-z]{2}")
_AS_SPELT = re.compile(r"-{0,2}\w+(?:(?:\.|::|->|-)\w+)*")
_LETTERS = re.compile("[A-Za-z]+")


def technical_words(text: str) -> list[str]:
    """In lower case, apart from an option of one letter: -j is not -J."""
    return list(chain.from_iterable(map(_wholes_in, text.split())))


def searchable_forms(text: str) -> list[str]:
    """What else finds a text, beside its words: its technical words, their runs of parts, and camelCase's parts."""
    return list(chain.from_iterable(map(_forms_in, text.split())))


def names_as_spelt(text: str) -> list[str]:
    """Its words and technical words, just as they are written."""
    return _AS_SPELT.findall(text)


def is_lone_sign(piece: str) -> bool:
    """It may be an operator, but is mostly punctuation."""
    return bool(_LONE_SIGN.fullmatch(piece))


def endings_of(name: str) -> list[str]:
    """By which a qualified name is known: os.path.join, path.join and join."""
    if name.isidentifier():
        return [name]
    parts = _JOINT.split(name)
    return ["".join(parts[start:]) for start in range(0, len(parts), 2) if parts[start]][-_MAX_PARTS:]


def hump_parts(text: str) -> list[str]:
    """Of the words in camelCase."""
    if text.islower() or text.istitle():
        return []
    humped = filter(_HAS_HUMP.search, _LETTERS.findall(text))
    return [part.lower() for word in humped for part in _HUMP.findall(word) if len(part) > 1]


@memoised(100_000)
def _wholes_in(piece: str) -> tuple[str, ...]:
    if piece.isalnum() or len(piece) > _MAX_CHARACTERS:
        return ()
    options = [option if len(option) == 2 else option.lower() for option in _OPTION.findall(piece)]
    names = [name.lower() for name in _NAME.findall(piece) if not name.isalnum() and name.strip("_")]
    return (*options, *names, *_OPERATOR.findall(piece))


@memoised(200_000)
def _forms_in(piece: str) -> tuple[str, ...]:
    if len(piece) > _MAX_CHARACTERS:
        return ()
    if piece.rstrip(".,;").isalpha():  # By far the commonest case.
        return tuple(hump_parts(piece))
    forms = dict.fromkeys(wholes := _wholes_in(piece))
    for whole in wholes:
        if not _OPERATOR.fullmatch(whole):
            for ending in [*endings_of(whole), whole.lstrip("\\$@%#")]:
                parts = _JOINT.split(ending)[: 2 * _MAX_PARTS]
                runs = ("".join(parts[:end]) for end in range(1, len(parts) + 1, 2))
                forms |= dict.fromkeys(run for run in runs if run and not run.isalnum())
    return (*forms, *hump_parts(piece))
