"""The pages, in a real browser."""

import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs Debian's chromium")
MARKUP = "<img/src=x/onerror=alert(1)>"
SENTENCES = (
    ("S1", "Wy prate oer de begrutting|fy|0.4 hjoed."),
    ("S2", "Dat|nl is|nl een|nl goed|nl plaan.|nl|0.5"),
    ("S1", "Tige tank foar jo antwurd."),
)
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser(wav):
    microphone = ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"]
    with sync_playwright() as playwright:
        arguments = [*microphone, f"--use-file-for-fake-audio-capture={wav}"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=arguments)


@pytest.fixture
def visit(browser):
    """Open a page. No script may fail or be blocked, and nothing may be asked of another site."""
    context, faults = browser.new_context(), []

    def open_page(server, path):
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        page.on("request", lambda request: server.url in request.url or faults.append(request.url))
        page.goto(server.url + path)
        return page

    yield open_page
    context.close()
    assert faults == []


@pytest.fixture
def review(visit):
    def open_meeting(server, key):
        page = visit(server, f"/review?meeting={key}")
        expect(page.locator("textarea")).to_be_focused()
        return page

    return open_meeting


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def saved(server, key):
    cues = sorted((each["cue"] for each in server.cues(key)), key=lambda cue: cue["start"])
    return [" ".join(word["text"] for line in cue["lines"] for word in line) for cue in cues]


def test_from_the_token_and_an_upload_to_a_download_and_deletion(serve, visit, wav, heard):
    server = serve(token="0123456789abcdef")
    page = visit(server, "/")
    for token in "wrong", server.token:
        page.get_by_label("Token").fill(token)
        press(page, "Enter")
        expect(page.get_by_role("alert")).to_have_text(["The server did not accept that token."] * (token == "wrong"))
    expect(page.get_by_label("Subtitle profile")).to_have_value("netflix")
    page.get_by_label("Recording").set_input_files(wav)
    page.get_by_role("textbox", name="Title").fill(MARKUP)
    page.get_by_role("button", name="Upload").click()
    page.get_by_role("link", name=MARKUP).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
    page.get_by_label("Format").select_option("json")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert heard.text in download.value.path().read_text()
    press(page, "Alt+p")
    page.wait_for_function("() => document.querySelector('video').currentTime > 0.2")
    expect(page.locator("#subtitle")).to_contain_text(heard.readable().words[0].text)
    page.get_by_role("link", name="Meetings").click()
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_text("There are none yet.")).to_be_visible()


def test_correcting_from_the_keyboard(server, review, until):
    page = review(server, key := server.add(*SENTENCES))
    expect(page.locator("#cues mark")).to_have_text(["begrutting", "plaan."])
    expect(page.get_by_role("textbox", name="Cue at 0:00:01, S1")).to_have_accessible_description(
        "Unsure: begrutting. Western Frisian."
    )
    press(page, "Alt+j")
    page.keyboard.type("nije begroting")
    press(page, "Alt+l", "Alt+j")
    page.keyboard.type(MARKUP)
    expect(page.locator("[aria-current] .text")).to_have_text(f"Dat is een goed {MARKUP}.")
    expect(page.locator("[aria-current] .breaches")).to_contain_text("Line length: 45 characters; at most 42.")
    expect(page.locator("#cues mark")).to_have_count(0)
    press(page, "Control+z")
    expect(page.locator("#cues mark")).to_have_text(["plaan."])
    expect(page.locator("[aria-current] .breaches")).to_be_empty()

    press(page, "Alt+ArrowDown", "Alt+s")
    page.keyboard.type("Foarsitter")
    press(page, "Alt+w", "Shift+Tab")
    page.keyboard.type("0:14,5")
    press(page, "Enter", "ArrowUp")
    until(lambda: server.cues(key)[2]["cue"]["end"] == 14.6)
    vtt = server.download(key, "vtt").text
    assert "<v Foarsitter><lang fy>Wy prate oer de nije</lang> <lang nl>begroting</lang> <lang fy>hjoed." in vtt
    assert ("00:00:14.600\n<v Foarsitter>" in vtt, "<v S2>" in vtt) == (True, True)
    words = server.download(key, "json").json()["words"]
    assert all(word["start"] < word["end"] for word in words)

    press(page, "Shift+Tab", "Shift+Tab", "Home", *["Control+ArrowRight"] * 2, "Alt+Enter")
    until(lambda: saved(server, key)[2:] == ["Tige tank", "foar jo antwurd."])
    press(page, "Alt+ArrowUp", "Alt+m", "Alt+ArrowUp", "Alt+x")
    until(lambda: saved(server, key)[1:] == ["Tige tank foar jo antwurd."])
    press(page, "Alt+a")
    page.keyboard.type("Ek goed.")
    until(lambda: saved(server, key)[2:] == ["Ek goed."])
    press(page, *["Control+z"] * 40)
    until(lambda: saved(server, key) == [re.sub(r"\|\S+", "", text) for _, text in SENTENCES])
    expect(page.locator("#cues .text")).to_have_text(saved(server, key))
    press(page, "Control+y", "Control+Enter")
    until(lambda: "nije" in saved(server, key)[0])

    unnamed = r"^\s*- (button|textbox|combobox|link)(:|$| \[)"
    assert not re.search(unnamed, page.locator("body").aria_snapshot(), re.MULTILINE)


def test_a_name_is_replaced_everywhere_as_one_step(server, review, until):
    texts = ["Ynd gier en ynd gier, sei Ynd.", "Yndie is net ynd gier?", "Tige tank."]
    page = review(server, key := server.add(*(("", text) for text in texts)))
    press(page, "Control+h")
    page.get_by_label("Replace these words").fill("ynd gier")
    page.get_by_label("With").fill("yndiener $&")
    press(page, "Enter")
    expect(page.locator("#status")).to_have_text("Replaced in 2 of the cues.")
    expected = ["Yndiener $& en yndiener $&, sei Ynd.", "Yndie is net yndiener $&?", "Tige tank."]
    until(lambda: saved(server, key) == expected)
    assert not any(each["cue"]["checked"] for each in server.cues(key))
    press(page, "Control+z")
    until(lambda: saved(server, key) == texts)


def test_on_a_laptop_a_clerk_stops_at_a_mistake_and_comes_back_to_it(server, review, wav):
    page = review(server, server.add(*SENTENCES, sound=wav))
    page.set_viewport_size({"width": 1366, "height": 500})
    page.locator("video").evaluate("video => video.currentTime = 6.5")
    press(page, "Alt+c", "Alt+Enter")
    expect(page.get_by_text("Put the caret before the word")).to_be_in_viewport()
    circumflex = {"key": "Dead", "code": "KeyI", "altKey": True, "bubbles": True, "cancelable": True}  # on a Mac
    assert page.evaluate("fields => dispatchEvent(new KeyboardEvent('keydown', fields))", circumflex)
    page.reload()
    expect(page.locator("textarea")).to_have_value("Dat is een goed plaan.")


def test_two_tabs_cannot_overwrite_each_other_unseen(server, review, until):
    key = server.add(*SENTENCES)
    first, second = review(server, key), review(server, key)
    first.keyboard.type("A")
    until(lambda: saved(server, key)[0].startswith("AWy"))
    second.keyboard.type("B")
    expect(second.get_by_role("dialog").get_by_role("cell")).to_contain_text(["AWy", "BWy"])
    assert saved(server, key)[0].startswith("AWy")
    second.get_by_role("button", name="Keep mine").click()
    until(lambda: saved(server, key)[0].startswith("BWy"))
    first.keyboard.type("C")
    first.get_by_role("button", name="Take theirs").click()
    expect(first.locator("textarea")).to_have_value(saved(server, key)[0])
    expect(first.locator("#saved")).to_have_text("All changes saved")
    assert saved(server, key)[0].startswith("BWy")


def test_an_edit_whose_answer_is_lost_is_sent_again(server, review, until):
    page = review(server, key := server.add(*SENTENCES))
    lost = [True]
    page.route("**/cues", lambda route: (route.fetch(), route.abort()) if lost else route.continue_())
    page.keyboard.type("A")
    expect(page.locator("#saved")).to_contain_text("Not saved yet")
    page.keyboard.type("B")
    lost.clear()
    expect(page.locator("#saved")).to_have_text("All changes saved")
    assert saved(server, key)[0].startswith("ABWy")


def test_the_microphone_feeds_every_caption_page(server, visit, heard):
    hall, desk = visit(server, "/captions"), visit(server, "/captions")
    desk.get_by_role("button", name="Microphone").click()
    longest = sorted(heard.text.split()[:8], key=len)[-3:]
    expect(hall.get_by_role("log")).to_contain_text(re.compile("|".join(longest), re.IGNORECASE))
    shown = hall.get_by_role("log").text_content()
    desk.get_by_role("button", name="Microphone").click()
    expect(hall.get_by_role("status")).to_have_text("Waiting for sound")
    assert hall.get_by_role("log").text_content().startswith(shown)
    assert hall.locator("main p").evaluate("node => parseFloat(getComputedStyle(node).fontSize)") > 48
    assert server.finished(server.meetings()[0]["id"])["title"].endswith("main")
