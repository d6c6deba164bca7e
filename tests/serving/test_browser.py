"""The app from end to end, in Chromium."""

import re
import zipfile
from datetime import datetime, timedelta

import pytest
from app import chromium, serving_process
from axe_playwright_python.sync_playwright import Axe
from library import HOSTILE
from playwright.sync_api import expect
from running import kept, reason, wait_until
from web import html, prose

import topicrawl

pytestmark = pytest.mark.slow

expect.set_options(timeout=120_000)


@pytest.fixture
def browser():
    with chromium() as opened:
        yield opened


@pytest.fixture
def page(browser):
    """It must meet no dialog, no error in a script, and nothing that the content policy has to block."""
    opened, trouble = browser.new_page(), []
    opened.on("dialog", lambda dialog: dialog.accept() if dialog.type == "confirm" else trouble.append(dialog.message))
    opened.on("pageerror", trouble.append)
    opened.on("console", lambda message: "Content Security Policy" in message.text and trouble.append(message.text))
    yield opened
    assert trouble == []


def press(page, name):
    """The first such button, whose action brings a new screen."""
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).first.click()


def test_searching_by_keyboard_then_marking_and_erasing(library, out, page):
    with serving_process(out) as app:
        page.goto(app.origin)
        page.get_by_role("searchbox").press_sequentially("dengeu")
        with page.expect_navigation():
            page.keyboard.press("Enter")
        expect(page.locator(".hint")).to_contain_text("results for “dengue”")
        expect(page.locator("mark").first).to_have_text("Dengue")
        for key in "j", "ArrowDown", "Enter":
            page.keyboard.press(key)
        expect(page.locator("article h1")).to_have_text("Malaria")
        expect(page.locator("aside")).to_contain_text("Searches that led here")
        page.get_by_text("Back to the results").click()
        press(page, "Wrong")
        expect(page.locator(".hits > li").last.get_by_role("button", pressed=True)).to_be_focused()
        page.goto(f"{app.origin}/?q=fever")
        page.locator(".facets").get_by_text("Premchand").click()
        expect(page.locator("h1")).to_have_text("4 results")
        page.get_by_label("Take away author=Premchand").click()
        page.get_by_text("Next").click()
        expect(page.locator(".pager")).to_contain_text("Page 2 of 2")
        page.get_by_role("link", name="History").click()
        expect(page.locator(".session").last).to_contain_text(f"opened {library.news}/en/malaria")
        press(page, "Erase it")
        expect(page.locator("main")).to_contain_text("There are no searches yet.")


def test_a_click_that_leaves_for_the_site_is_noted_and_tells_the_site_nothing(site, crawl, out, page):
    crawl(site.star(0).url)
    with serving_process(out) as app:
        page.goto(f"{app.origin}/?q=fever")
        page.locator(".hits .source a").click()
        expect(page).to_have_url(site.url)
        wait_until(lambda: app.get("/api/history").json["sessions"][0][0]["clicks"] == [site.url])
    assert app.host not in str([hit.headers for hit in site.log])


def test_crawled_content_neither_runs_nor_loads_and_every_screen_is_accessible_and_fits_a_phone(library, out, page):
    topicrawl.rejudge(out, topic="diseases", min_relevance=0)
    hostile, asked, axe = f"{library.news}/hostile", [], Axe()
    page.on("request", lambda request: asked.append(request.url))
    page.set_viewport_size({"width": 320, "height": 740})
    with serving_process(out) as app:
        screens = ["/?q=wombat", *(f"{path}?url={hostile}" for path in ("/page", "/explain", "/teach/blocks"))]
        others = "/ /records /records/1 /crawl /teach /teach/columns /teach/blocks /history /api /none"
        others += " /settings /map /strictness /dropped /export /teach/lessons /changes?since=0 /crawls"
        for path in [*screens, f"/?q={HOSTILE[:60]}", *others.split()]:
            page.goto(app.origin + path)
            assert path not in screens or HOSTILE[:60] in page.inner_text("main"), path
            assert page.locator("main :is(script, img, iframe, a[href^='javascript'])").count() == 0, path
            assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), path
            for scheme in "light", "dark":
                page.emulate_media(color_scheme=scheme)
                found = axe.run(page).response["violations"]
                assert [(path, fault["id"], fault["nodes"][0]["html"]) for fault in found] == []
        assert [url for url in asked if not url.startswith(app.origin)] == library.trap.log == []


def test_another_site_cannot_act_through_the_browser(library, site, out, browser):
    with serving_process(out) as app:
        app.get("/", q="dengue")
        site["/"] = f'<form method="post" action="{app.origin}/history/erase"><button>Win</button></form>'
        page = browser.new_page()
        page.goto(site.url)
        press(page, "Win")
        expect(page.locator("body")).to_contain_text("other sites are refused")
        assert len(app.get("/api/history").json["sessions"]) == 1


def test_language_theme_signing_in_and_a_download_need_no_script(library, out, browser):
    def background():
        return page.locator("body").evaluate("body => getComputedStyle(body).backgroundColor")

    page = browser.new_page(java_script_enabled=False, color_scheme="dark")
    with serving_process(out, "--token", "a-token-for-the-tests") as app:
        page.goto(f"{app.origin}/teach/columns")
        dark = background()
        page.get_by_role("link", name="Light").click()
        assert background() != dark
        page.get_by_label("Token").fill("a-token-for-the-tests")
        press(page, "Sign in")
        page.get_by_label("Another name").first.fill("My name")
        press(page, "Rename")
        page.get_by_role("link", name="हिन्दी").click()
        page.get_by_role("link", name="रिकॉर्ड").click()
        page.locator(".card h2 a").first.click()
        expect(page.locator("thead")).to_contain_text("my name")
        with page.expect_download() as download:
            page.get_by_role("link", name="CSV").click()
        assert "my_name" in download.value.path().read_text(encoding="utf-8")


def test_a_crawl_is_started_watched_stopped_continued_and_taught(site, out, page):
    site.star(40).update({"/3": html(3, about="cricket")})
    with serving_process(out) as app:
        page.goto(app.origin)
        page.get_by_label("Topic").first.fill("diseases")
        page.get_by_label("Pages to start from").fill("ftp://nowhere")
        page.get_by_role("button", name="Start").click()
        expect(page.get_by_role("alert")).to_contain_text("not an http or https URL")
        page.get_by_label("Pages to start from").fill(site.url)
        page.get_by_label("Pages to fetch").fill("50")
        press(page, "Start")
        expect(page.locator(".figures dd").first).to_contain_text("5 of 50", use_inner_text=True)
        expect(page.get_by_role("img", name="Harvest over time")).to_be_visible()
        press(page, "Stop")
        expect(page.locator("#live")).to_contain_text("it was interrupted")
        fetched = len(site.paths)
        page.get_by_label("Pages to fetch").fill(str(fetched + 2))
        press(page, "Continue")
        expect(page.locator("#live")).to_contain_text("it reached its budget of pages")

        page.get_by_role("link", name="Teach").click()
        url = topicrawl.open(out).least_certain()[0].url
        was_kept = reason(out, url) == "kept"
        press(page, "Off topic" if was_kept else "On topic")
        assert reason(out, url) == ("off_topic" if was_kept else "kept")
        page.goto(f"{app.origin}/page?url={url}")
        press(page, "Remove the site")
        assert kept(out) == []
        page.get_by_role("link", name="Teach").click()
        page.get_by_role("link", name="What you taught").click()
        press(page, "Bring back")
        assert reason(out, url) != "removed"

        page.get_by_role("link", name="Review").click()
        page.get_by_role("link", name="Strictness").click()
        page.get_by_role("slider").press("End")
        expect(page.locator("#preview")).to_contain_text("At 100%")
        promised = re.search(r"would have (\d+)", page.inner_text("#preview"))[1]
        press(page, "Apply")
        expect(page.locator("#live")).to_contain_text("is applied")
        assert len(kept(out)) == int(promised)

        page.get_by_role("link", name="Export").click()
        page.wait_for_load_state()  # The progress is shown by the script.
        page.get_by_label("Also those").check()
        with page.expect_download() as download:
            page.get_by_role("button", name="Download").click()
        expect(page.locator("#export")).to_contain_text("The file is complete")
        with zipfile.ZipFile(download.value.path()) as archive:
            assert len(archive.namelist()) == len(kept(out, include_off_topic=True))


def test_a_slider_that_is_moved_before_the_script_has_come_gets_its_preview(site, crawl, out, page):
    crawl(site.star(3).url, topic="diseases")
    held = []
    page.route("**/app.js", lambda route: held.append(route))
    with serving_process(out) as app:
        page.goto(f"{app.origin}/strictness", wait_until="commit")
        page.get_by_role("slider").press("End")
        expect(page.get_by_role("slider")).to_have_value("1")
        (script,) = held
        script.continue_()
        expect(page.locator("#preview")).to_contain_text("At 100%")


def test_a_lost_server_is_shown_and_times_are_the_browsers(site, out, browser):
    page = browser.new_page(timezone_id="Asia/Kolkata")
    with serving_process(out) as app:
        app.post("/api/crawl/start", urls=[site.star(60).url])
        wait_until(lambda: app.get("/api/crawl").json["status"] and kept(out))
        page.goto(f"{app.origin}/explain?url={site.url}")
        fetched = datetime.fromisoformat(page.get_attribute("time", "datetime")) + timedelta(hours=5.5)
        expect(page.locator("time")).to_contain_text(f"{fetched.hour % 12 or 12}:{fetched:%M}")
        page.goto(f"{app.origin}/crawl")
        expect(page.get_by_text("Running.")).to_be_visible()
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    expect(page.get_by_text("Running.")).to_be_hidden()


def test_clicked_labels_feed_co_training(site, crawl, out, page):
    for n in range(4):
        plug = f"<p class='plug'>From our letters: {prose(n, 'travel', 50)}</p>"
        site[f"/{n}"] = html(n).replace("</main>", f"{plug}</main>")
    crawl([f"{site.origin}/{n}" for n in range(4)])
    with serving_process(out) as app:
        assert "our letters" in app.get("/api/page", url=f"{site.origin}/3").json["text"]
        for n in range(2):
            page.goto(f"{app.origin}/teach/blocks?url={site.origin}/{n}")
            page.get_by_role("radio", name="newsletter").check()
            page.get_by_text("our letters").click()
            press(page, "Save the labels")
        assert (out / "labels.txt").read_text(encoding="utf-8").count("newsletter        From") == 2
        press(page, "Teach the model")
        expect(page.locator("#live :is(.hint, .error)")).to_be_visible()
        expect(page.locator("#live")).to_contain_text("have been read anew", timeout=1)
        assert "our letters" not in app.get("/api/page", url=f"{site.origin}/3").json["text"]
