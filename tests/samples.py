"""Pages of several types, written for these tests."""

import zipfile
from pathlib import Path

from web import prose

STORY = [
    "The monsoon reached the coast on Tuesday, four days later than usual, and brought the first relief from a "
    "heat wave that had lasted for most of May.",
    "Farmers in the northern districts said that they would begin to sow rice next week, provided that the rain holds. "
    "Many had waited, because last year's early seed was lost in a dry June.",
    "The weather office expects the season to be close to the average, though it warned of heavy spells in the hills, "
    "where several roads were washed away two years ago.",
]
HINDI_STORY = [
    "मानसून मंगलवार को तट पर पहुँच गया। इस बार यह सामान्य से चार दिन देर से आया और मई भर चली लू से लोगों को पहली राहत मिली।",
    "उत्तरी ज़िलों के किसानों ने कहा कि बारिश बनी रही तो वे अगले सप्ताह धान की बुआई शुरू करेंगे। पिछले साल सूखे जून में बीज खराब हो गया था।",
    "मौसम विभाग को उम्मीद है कि इस मौसम में बारिश औसत के आसपास रहेगी, हालाँकि पहाड़ों में भारी बारिश की चेतावनी दी गई है।",
]


def site_page(content, head=""):
    menu = "".join(
        f'<li><a href="/{name}">{name}</a></li>' for name in ["Home", "World", "Business", "Sport", "Contact"]
    )
    return f"""<!doctype html><html><head>{head}</head><body>
        <header><a class="logo" href="/"><img src="logo.png" alt="Sample Daily"></a><nav><ul>{menu}</ul></nav>
        <form role="search"><input type="search" name="q" placeholder="Search the site"></form></header>
        {content}
        <footer class="site-footer"><p>© 2026 Sample Daily. All rights reserved.</p></footer></body></html>"""


def article(paragraphs=STORY, headline="Monsoon arrives four days late"):
    body = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    return site_page(
        f"""<main><article><h1>{headline}</h1><p class="byline">By Staff Reporter</p><p class="date">9 June 2026</p>
        <figure><img src="rain.jpg" alt="" width="800"><figcaption>Clouds over the harbour.</figcaption></figure>
        <div class="article-body">{body}</div></article>
        <div class="ad advertisement"><a href="https://shop.example/">Sponsored: umbrellas at half price</a></div>
        <section class="related-posts"><h2>Related</h2><ul>
        <li><a href="/a">Reservoirs are at their lowest in ten years</a>
        <li><a href="/b">How the city plans to keep its drains clear</a></ul></section>
        <section id="comments"><h2>Comments</h2><div class="comment"><p>It has not rained here at all yet.</p></div>
        </section></main>""",
        f"<title>{headline} | Sample Daily</title>",
    )


def with_teaser(seed):
    """Nothing but its place and its odd class sets the last paragraph apart, and it differs from page to page."""
    body = "".join(f"<p>{prose((seed, n), length=40)}</p>" for n in range(4))
    teaser = f'<p class="qzx">{prose((seed, "teaser"), "cricket", 40)}</p>'
    return site_page(f"<main><article><h1>Report {seed}</h1>{body}{teaser}</article></main>")


def office_file(name):
    """One of those that `real_web/office/make.sh` has saved."""
    with zipfile.ZipFile(Path(__file__).parent / "real_web/office/samples.zip") as samples:
        return samples.read(name)
