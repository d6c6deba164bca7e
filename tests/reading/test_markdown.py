"""How markup is written as Markdown. The content is named by a selector, so that no test here depends on the model."""

from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser
from web import prose

import topicrawl

SYNTAX = [*"*_`[]()<>#-+=|\\&!~$: a1.", "<b>", "&amp;", "](x)", "---", "1. ", "```", "<img src=x>"]
GFM = MarkdownIt("commonmark").enable(["table", "strikethrough"])
CODE = "def run(job):\n    job.call()\n\n    return 1"
LINES = list(enumerate(CODE.split("\n"), 1))
MATHJAX = '<script src="mathjax.js"></script>'


def read(body):
    html = f"<title>T</title><h1>T</h1><main><p>{prose(1)}</p>{body}<p>{prose(2)}</p></main>"
    return topicrawl.extract(html, "https://example.org/a/", content="main")


def between(text):
    return text.partition(prose(1))[2].removesuffix(prose(2)).strip("\n")


def markdown_of(body):
    return between(read(body).markdown)


def rendered(markdown):
    return LexborHTMLParser(GFM.render(markdown)).body


def each_line(form):
    return "".join(form.format(n=n, line=line) for n, line in LINES)


def test_structure():
    body = """<h2>Steps</h2><ol><li>Boil <b>water</b> for a minute<ul><li>or longer</ul>
        <li>Read all of <a href="b">this</a> before you go on</ol>
        <pre class="language-sh">a *  b</pre><table><tr><th>Age<th>Dose<tr><td>2 | 3<td>5 ml</table>"""
    assert markdown_of(body).splitlines() == [
        "## Steps",
        "",
        "1. Boil **water** for a minute",
        "   - or longer",
        "2. Read all of [this](https://example.org/a/b) before you go on",
        "",
        "```sh",
        "a *  b",
        "```",
        "",
        "| Age | Dose |",
        "| --- | --- |",
        r"| 2 \| 3 | 5 ml |",
    ]


@pytest.mark.parametrize(
    "listing",
    [
        f'<pre><code class="language-python">{CODE}</code><button>Copy</button></pre>',
        f'<div class="highlight-python"><div><pre>{CODE}</pre></div></div>',
        '<pre data-lang="python">' + each_line('<span class="linenos">{n}</span>{line}\n') + "</pre>",
        '<pre data-lang="python">' + each_line('<span style="user-select:none">{n} </span>{line}\n') + "</pre>",
        '<pre class="lang-python">' + each_line('<div class="token-line">{line}<br></div>') + "</pre>",
        '<pre class="lang-python"><code>' + each_line('<span class="line">{line}</span>') + "</code></pre>",
        f'<table class="language-python"><tr><td><pre>1\n2\n3\n4</pre><td><pre>{CODE}</pre></table>',
        '<div class="code language-python">'
        + each_line('<div class="line"><span class="lineno">{n}</span>{line}</div>')
        + "</div>",
    ],
)
def test_code_has_its_lines_and_language_and_nothing_else(listing):
    assert markdown_of(listing) == f"```python\n{CODE}\n```"


@pytest.mark.parametrize(
    ("body", "markdown"),
    [
        ('<pre><span class="mi">1</span>\n<span class="mi">2</span></pre>', "```\n1\n2\n```"),
        ('<div class="verse"><div class="line">Rain</div><div class="line">Sun</div></div>', "Rain\n\nSun"),
        ("<pre>```\nx</pre>", "````\n```\nx\n````"),
        ("<p>Use <code>a &lt; `b`</code>.", "Use `` a < `b` ``."),
        ('<p><code>f(<a href="t">T</a>)</code>', "`f(`[`T`](https://example.org/a/t)`)`"),
        ("<p><b>a</b><b>b</b> <b><strong>c</strong></b>", "**ab** **c**"),
        ("<p><i>(a)</i>b", "(a)b"),
        ('<ol start="9"><li>a<li value="20">b<li>c</ol>', "9. a\n20. b\n21. c"),
        ("<ol reversed><li>a<li>b</ol>", "2. a\n1. b"),
        ('<ol type="i" start="3"><li>a<li>b</ol>', "- (iii) a\n- (iv) b"),
        ('<ul><li>a<ol start="4"><li>b</ol></ul>', "- a\n\n  4. b"),
        ("<dl><dt>Gust<dd><p>Brief wind.<p>See squall.</dl>", "- **Gust**\n\n  Brief wind.\n\n  See squall."),
        ('<dl><dt id="f">f(<em>x</em>)<dd>Runs.</dl>', '- <a id="f"></a>**f(*x*)**\n\n  Runs.'),
        ("<dl><dt><em>class</em> P(<em>*parts</em>)<dd>A path.</dl>", "- ***class* P(\\*parts)**\n\n  A path."),
        ('<div class="admonition warning"><p>Warning<p>Hot.<p>Very.</div>', "> [!WARNING]\n> Hot.\n>\n> Very."),
        ('<div class="alert alert-info">Free.</div>', "> [!NOTE]\n> Free."),
        ('<aside id="n"><span>[1]</span><p>Except Sundays.</aside>', r"\[1\] Except Sundays."),
        ('<h2 id="x">Retries<a href="#x">¶</a></h2>', '<a id="x"></a>\n## Retries'),
        ('<section id="x"><h2><a href="#x">Retries</a></h2></section>', '<a id="x"></a>\n## Retries'),
        ('<a name="x"></a><h3>C #</h3>', '<a id="x"></a>\n### C \\#'),
        ("<h3><button>Why?</button></h3><button>Share</button>", "### Why?\n\nShare"),
        (
            '<p><a href="b#c d">x</a> <a href="#e">y</a>',
            "[x](https://example.org/a/b#c%20d) [y](https://example.org/a/#e)",
        ),
        ('<p>Go!<a href="b">x</a> <a href="javascript:go()">y</a>', r"Go\![x](https://example.org/a/b) y"),
        ('<a href="b"><p>x</p><p>y</p></a>', "[x](https://example.org/a/b)\n\n[y](https://example.org/a/b)"),
        (
            "<table><tr><th>A<th>B<tr><td><p>x<ul><li>y</ul><td><pre>a\n  *b</pre></table>",
            "| A | B |\n| --- | --- |\n| x<br>• y | <pre>a<br>  \\*b</pre> |",
        ),
        ("<table><tr><td><h2>Left</h2><td>x<tr><td>y<td>z</table>", "## Left\n\nx\n\ny\n\nz"),
        (
            '<ul role="tablist"><li role="tab">Mac<li role="tab">Linux</ul>'
            '<div><div role="tabpanel">brew</div><div role="tabpanel" hidden>apt</div></div>',
            "**Mac**\n\nbrew\n\n**Linux**\n\napt",
        ),
        (
            '<div><input type="radio"><div><label>Mac</label><label>Linux</label></div>'
            "<div><div>brew</div><div>apt</div></div></div>",
            "**Mac**\n\nbrew\n\n**Linux**\n\napt",
        ),
        (
            '<div><template shadowrootmode="open"><p>In <slot>none</slot> here</p></template>light</div>',
            "In light here",
        ),
        ('<svg><text x="1">Start</text><text x="2">Stop</text></svg>', "*Start Stop*"),
    ],
)
def test_markup(body, markdown):
    assert markdown_of(body) == markdown


@pytest.mark.parametrize(
    "image",
    [
        '<img src="m.png" alt="Mast">',
        '<img src="data:image/gif;base64,R0" data-src="m.png" alt="Mast">',
        '<img src="blank.gif" data-lazy-src="m.png" alt="Mast"><noscript><img src="m.png" alt="Mast"></noscript>',
        '<img srcset="s.png 400w, m.png 1200w" alt="Mast"><img src="count.gif" width="1" height="1">',
        '<object type="image/png" data="m.png">Mast</object>',
    ],
)
def test_an_image_has_its_real_address(image):
    figure = f"<figure>{image}<figcaption>On the roof.</figcaption></figure>"
    assert markdown_of(figure) == "![Mast](https://example.org/a/m.png)\n\n*On the roof.*"


@pytest.mark.parametrize(
    ("body", "markdown", "text"),
    [
        ("2<sup>31</sup>", "2<sup>31</sup>", "2^31"),
        ("10<sup>-3</sup> s", "10<sup>-3</sup> s", "10^-3 s"),
        ("2<sup>n + 1</sup>", "2<sup>n + 1</sup>", "2^(n + 1)"),
        ("H<sub>2</sub>O x<sub>i</sub>", "H<sub>2</sub>O x<sub>i</sub>", "H₂O x_i"),
        ("1<sup>st</sup>", "1<sup>st</sup>", "1st"),
        ('47<sup><a href="#n">2</a></sup>', "47<sup>[2](https://example.org/a/#n)</sup>", "47[2]"),
        ("<del>five</del> three", "~~five~~ three", "~~five~~ three"),
    ],
)
def test_no_number_changes(body, markdown, text):
    page = read(f"<p>{body}</p>")
    assert between(page.markdown) == markdown
    assert between(page.text) == text


@pytest.mark.parametrize(
    ("body", "markdown"),
    [
        (
            "<math><mfrac><msup><mi>a</mi><mn>2</mn></msup><msqrt><mi>b</mi></msqrt></mfrac></math>",
            r"$\frac{a^{2}}{\sqrt{b}}$",
        ),
        ('<math display="block" alttext="x_1"><mi>x</mi></math>', "$$x_1$$"),
        (
            '<span class="katex"><span><math><semantics><mi>x</mi><annotation encoding="application/x-tex">x^2'
            '</annotation></semantics></math></span><span aria-hidden="true">x2</span></span>',
            "$x^2$",
        ),
        ('<span class="MathJax">x2</span><script type="math/tex">x^2</script>', "$x^2$"),
        (MATHJAX + r"\(a_1 * b_{2}\) and \[x &lt;y\]", "$a_1 * b_{2}$ and $$x < y$$"),
        (MATHJAX + "$5 *or* $6", r"$5 \*or\* $6"),
        (r"\(a_\)", r"\\(a\_\\)"),
    ],
)
def test_maths_is_tex(body, markdown):
    assert markdown_of(f"<p>{body}</p>") == markdown


def test_a_link_stays_relative_if_the_page_has_no_url():
    assert "[this](../b.html#c)" in topicrawl.extract(f'<p>{prose(1)} <a href="../b.html#c">this</a>').markdown


@given(st.lists(st.sampled_from(SYNTAX), min_size=1).map("".join))
def test_text_stays_text(text):
    shown = rendered(topicrawl.extract(f"<p>{escape(text)} {prose(1)}</p>").markdown)
    assert [node.tag for node in shown.traverse()] == ["body", "p"]
    assert shown.text().split() == f"{text} {prose(1)}".split()


INLINE = ["<code>", "</code>", "<b>", "</b>", "<i>", "</i>", '<a href="b">', "</a>", "<sup>", "</sup>", "<br>"]
BOXES = [
    "<li>",
    "<dl><dt>",
    "<dd>",
    "<h2>",
    "</h2>",
    "<blockquote>",
    "<pre>",
    "</pre>",
    "<table><tr><th>a<th>b<tr><td>",
]


@given(st.lists(st.sampled_from([*map(escape, SYNTAX), *INLINE, *BOXES, "<math><mi>", MATHJAX])).map("".join))
def test_no_markup_lets_a_pages_text_out_as_html(body):
    assert rendered(read(body).markdown).css("img, b") == []
