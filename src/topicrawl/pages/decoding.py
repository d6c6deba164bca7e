"""Bytes to text as browsers do it: byte order mark, then header, then meta tag, then a guess."""

import codecs
import re

import webencodings

_BOMS = {codecs.BOM_UTF8: "utf-8-sig", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}
# The standard's prescan stops at 1,024 bytes, but browsers start again when their parser meets a later meta tag.
_PRESCAN_BYTES = 32_768
_ATTRIBUTE = re.compile(r"""([^\s/>][^\s/>=]*+)(?:\s*=\s*("[^"]*+"?|'[^']*+'?|[^\s>]*+))?""")
_MARKUP = re.compile(
    rf"<!(?=--).*?(?:-->|\Z)|<(meta(?=[\s/])|/?[a-z][^\s>]*+)((?:[\s/]++|{_ATTRIBUTE.pattern})*+)(?P<end>>)?|<[!/?][^>]*+",
    re.DOTALL | re.IGNORECASE,
)
_CHARSET = re.compile(r"""charset\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s;"'][^\s;]*))""", re.IGNORECASE)
_XML_DECLARATION = re.compile(r"""<\?xml[^>]*?encoding\s*=\s*["']([\w-]+)""")
# What the Encoding Standard means by these names is wider than Python's codecs of the same name.
_WIDER = {"gbk": "gb18030", "shift_jis": "cp932", "euc-kr": "cp949", "big5": "big5hkscs"}
_IN_META = {"utf-16le": "utf-8", "utf-16be": "utf-8", "x-user-defined": "windows-1252"}
_CONTROL_BYTES = bytes([*range(9), 11, *range(14, 27), *range(28, 32)])  # WHATWG's "binary data bytes".
_GUESSES = "cp1252 cp1250 cp1251 cp1253 cp1254 cp1255 cp1256 cp874 koi8_r gb18030 big5 cp932 euc_jp cp949".split()


def decode(body: bytes, content_type: str = "", *, may_declare: bool = True) -> str:
    """`may_declare` is false for plain text, in which a meta tag is only quoted."""
    for mark, codec in _BOMS.items():
        if body.startswith(mark):
            return body.decode(codec, "replace")
    name = _charset_in(content_type) or (declared_encoding(body) if may_declare else None)
    if name is None:
        return body.decode(_guess(body), "replace")
    if name in _WIDER:
        return body.decode(_WIDER[name], "replace")
    return str(webencodings.lookup(name).codec_info.decode(body, "replace")[0])


def query_encoding(body: bytes, content_type: str) -> str:
    """The codec in which a browser would send this page's forms, and the queries of its links."""
    name = _charset_in(content_type) or declared_encoding(body)
    if body.startswith(tuple(_BOMS)) or (name and name.startswith(("utf", "replacement", "x-user"))):
        return "utf-8"
    return _guess(body) if name is None else _WIDER.get(name) or str(webencodings.lookup(name).codec_info.name)


def is_binary(body: bytes) -> bool:
    """Whether the bytes are a PDF, an image or the like, whatever they are said to be."""
    if body.startswith(tuple(_BOMS)):
        return False
    head = body[:1024]
    return head.startswith(b"%PDF-") or len(head.translate(None, _CONTROL_BYTES)) < 0.98 * len(head)


def declared_encoding(body: bytes) -> str | None:
    """The WHATWG name of the encoding that a page declares for itself."""
    head = body[:_PRESCAN_BYTES].decode("latin-1")
    for tag in _MARKUP.finditer(head):
        if tag["end"] and tag[1].lower() == "meta" and (name := _meta_encoding(tag[2])):
            return _IN_META.get(name, name)
    name = _known(declaration[1]) if (declaration := _XML_DECLARATION.match(head)) else None
    return _IN_META.get(name, name) if name else None


def _meta_encoding(source: str) -> str | None:
    attributes: dict[str, str] = {}
    for name, value in _ATTRIBUTE.findall(source):
        attributes.setdefault(name.lower(), value[1:-1] if value.startswith(("'", '"')) else value)
    if "charset" in attributes:
        return _known(attributes["charset"])
    if attributes.get("http-equiv", "").lower() == "content-type":
        return _charset_in(attributes.get("content", ""))
    return None


def _charset_in(content_type: str) -> str | None:
    match = _CHARSET.search(content_type)
    return _known(match[1] or match[2] or match[3] or "") if match else None


def _known(label: str) -> str | None:
    encoding = webencodings.lookup(label) if label.isascii() else None
    return str(encoding.name) if encoding and encoding.name != "replacement" else None


def _guess(body: bytes) -> str:
    text = body.decode("utf-8", "replace")
    broken = text.count("\ufffd")
    # Legacy text is hardly ever valid UTF-8, while UTF-8 pages often carry a few stray bytes.
    if broken * 4 <= len(text) - len(text.encode("ascii", "ignore")):
        return "utf-8"
    from charset_normalizer import from_bytes

    sample = b" ".join(run for run in re.split(rb"[<>]", body[:500_000]) if not run.isascii())
    guesses = from_bytes(sample[:20_000].rpartition(b" ")[0] or sample, cp_isolation=_GUESSES)
    best = guesses.best()
    # A few accented letters fit many code pages equally well; browsers then take windows-1252.
    western = any("cp1252" in g.could_be_from_charset and best and g.chaos <= best.chaos + 0.01 for g in guesses)
    mostly_ascii = len(sample.decode("ascii", "ignore")) > 0.6 * len(sample)
    return "cp1252" if best is None or (western and mostly_ascii) else best.encoding
