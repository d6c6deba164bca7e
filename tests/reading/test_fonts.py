"""Legacy Hindi fonts."""

import pytest

import topicrawl

TYPED = "Hkkjr esa i;ZVu vkSj LokLF; dh fLFkfr ds fy, ;g dk;ZØe gSA"
MEANT = "भारत में पर्यटन और स्वास्थ्य की स्थिति के लिए यह कार्यक्रम है।"


def read(html):
    return " ".join(block.text for block in topicrawl.extract(html).blocks)


@pytest.mark.parametrize(
    "html",
    [
        '<FONT FACE="Kruti Dev 010">{}</FONT>',
        '<p style="font-family:&quot;DevLys 010&quot;, serif"><b>{}</b></p>',
        "<p style=\"font: bold 12px/2 'Kruti Dev 011'\">{}</p>",
        "<style>#a p, p::no { font-family: KrutiDev010 } p { font-family: Arial }</style><div id=a><p>{}</p></div>",
        "<style>@font-face { font-family: hin; src: url(Kruti_Dev_010.ttf) } body { font-family: hin }</style>{}",
        '<p class="krutidev">{}</p>',
    ],
)
def test_each_way_of_declaring_the_font(html):
    assert read(html.replace("{}", TYPED)) == MEANT


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("f<b>d</b><span>rkc</span>", "किताब"),
        ('dhfrZ /kkfeZd o"kks± jk"Vªh;', "कीर्ति धार्मिक वर्षों राष्ट्रीय"),
        ("isM+ i&lt;+kbZ MkWDVj ,sls vkSj", "पेड़ पढ़ाई डॉक्टर ऐसे और"),
        ("izns”k “kklu Hkk’kk", "प्रदेश शासन भाषा"),
        ("izns’k ‘kklu Hkk”kk", "प्रदेश शासन भाषा"),
        ('ds <span style="font-family: Arial">the end</span> esa', "के the end में"),
        (
            "ds COVID&amp;19 esa World Health Organization dh www.example.org",
            "के COVID&19 में World Health Organization की www.example.org",
        ),
    ],
)
def test_conversion(typed, meant):
    assert read(f'<font face="Kruti Dev 010">{typed}</font>') == meant


def test_a_page_about_the_font_is_left_alone():
    page = topicrawl.extract("<p>Kruti Dev and DevLys are fonts that many offices still use for their letters.</p>")
    assert page.text.startswith("Kruti Dev and DevLys are fonts")
    assert page.unreadable is None


@pytest.mark.parametrize(
    ("html", "cause"),
    [(f'<p><font face="Chanakya">{"ÖæÚÌ ×ð´ ÂØüÅÙ " * 20}</font></p>', "Chanakya"), (f"<p>{TYPED}</p>", "Kruti Dev")],
)
def test_what_cannot_be_converted_is_marked(html, cause):
    assert cause in topicrawl.extract(html).unreadable
