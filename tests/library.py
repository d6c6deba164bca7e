"""A small crawl to search: articles in four languages, a bookshop, and a page that tries to run script."""

from urllib.parse import urlsplit

from shop import open_shop
from web import Site, prose

import topicrawl

HOSTILE = '"><script>alert(1)</script><img src=x onerror=alert(2)>{{7*7}}\x1b[31m'
ARTICLES = {
    "/en/dengue": ("Dengue", "en", "2024-07-01", "Dengue fever is spread by mosquitoes that bite in the day time."),
    "/en/malaria": ("Malaria", "en", "2023-02-10", "A fever with chills may be malaria, and dengue is much like it."),
    "/en/rain": ("The monsoon", "en", "2025-06-15", "Heavy rain flooded the streets, and a café was closed for days."),
    "/hi/rog": ("रोग", "hi", "2024-08-01", "बरसात में कई बीमारियों का ख़तरा बढ़ जाता है, इसलिए पानी उबालकर पीना चाहिए।"),
    "/hi/1": ("आज का हाल", "hi", "2022-01-05", "आज मौसम साफ़ रहेगा और स्कूल खुले रहेंगे, लेकिन शाम को हल्की बारिश हो सकती है।"),
    "/de/1": ("Wohnen", "de", "2021-03-03", "In den alten Häusern der Stadt wohnen heute wieder viele junge Familien."),
    "/zh/1": ("天气", "zh", "2021-04-04", "今天北京的天气非常好，很多人都去公园散步，孩子们在草地上放风筝。"),
}


def article(title, language, date, text, more=""):
    head = f'<html lang="{language}"><title>{title}</title><meta property="article:published_time" content="{date}">'
    return f"{head}<article><h1>{title}</h1><p>{text}</p>{more}</article>"


def build(out):
    """Returns the two sites' origins, and a site that no browser may ask anything of."""
    news, shop, trap = Site("127.0.0.1"), open_shop(Site("127.0.0.1")), Site("127.0.0.1")
    news.update({path: article(*own) for path, own in ARTICLES.items()})
    text = HOSTILE.replace("<", "&lt;")
    loads = f"""<p>Wombat {text} {prose(1, "travel")}
        <a href="javascript:alert(3)">a link</a> <a href="{trap.url}">another</a>
        ![x]({trap.url}md.png) [y](javascript:alert(4)) &lt;iframe src={trap.url}></p>
        <img src="{trap.url}a.png" alt="a beach"><script src="{trap.url}a.js"></script>
        <h2>{text}</h2><pre>```\n{text}</pre><table><tr><th>Maker<td>{text[:38]}<tr><th>Size<td>4</table>"""
    news["/hostile"] = article(f"Hostile {text}", "en", "2020-01-01", prose(3, "travel"), loads)
    news["/shy"] = '<meta name="robots" content="noarchive">' + article("Shy", "en", "2020-01-02", prose(2, "cricket"))
    links = [*((path, "more") for path in news if path != "/en/rain"), ("/en/rain", "Petrichor")]
    menu = "".join(f'<li><a href="{path}">{anchor}</a>' for path, anchor in links)
    news["/"] = f'<meta name="robots" content="noindex">{menu}'
    topicrawl.crawl([news.url, f"{shop.origin}/list/0"], out=out, delay=0, workers=1, exclude="/book/17")
    news.close()
    shop.close()
    return news.origin, shop.origin, trap


def paths(hits):
    return [urlsplit(hit.url).path for hit in hits]
