"""Makes figures readable that are no <img>: pictures in an <object>, and the words in a drawing."""

from selectolax.lexbor import LexborHTMLParser

from topicrawl.pages.markup.editing import element, replace

_MIN_LABELS = 2  # A logo or an icon may have one.


def expose_figures(tree: LexborHTMLParser) -> None:
    for node in tree.css('object[type^="image/"][data], object[data$=".svg"]'):
        replace(node, element(node, "img", src=node.attrs["data"] or "", alt=node.text().strip()))
    for drawing in tree.css("svg:not(svg svg)"):
        labels = [label.text() for label in drawing.css("text")]
        if len(labels) >= _MIN_LABELS:
            replace(drawing, element(drawing, "figcaption", " ".join(labels)))
