"""Source highlighting, corroboration and disagreements."""

import re

from playwright.sync_api import expect

from tests.browser.samples import COVERAGE, FERRY, FERRY_TEXT, HERALD


def test_click_reveals_the_sentence_in_its_article(summary_page, page):
    filler = "\n".join(f"Pier {number} stayed open for {number + 3} hours that day." for number in range(400))
    summary_page.paste_text(f"{filler}\n{FERRY[4]}\n{filler.replace('Pier', 'Gate')}")
    summary_page.edit_article(0, source="Coast Wire", date="2027-01-04", time="09:30")
    summary_page.set_length("sentences", 1)
    page.get_by_label("Focus").fill("divers")
    summary_page.expect_summary([FERRY[4]])
    expect(summary_page.selected_spans).not_to_be_in_viewport()

    summary_page.summary.click()
    expect(summary_page.selected_spans).to_be_in_viewport(ratio=1)
    expect(summary_page.bar).to_contain_text("Coast Wire")
    expect(summary_page.bar).to_contain_text("4 Jan 2027, 09:30")


def test_heat_view_shows_every_score(summary_page, page, server):
    summary_page.paste_text(FERRY_TEXT)
    summary_page.get_button("Heat").click()
    spans = page.locator(".s[data-score]")
    expect(spans).to_have_count(len(FERRY))
    response = server.post("/api/summarize", {"articles": [{"text": FERRY_TEXT}], "model": "lead"}).json
    shown = spans.evaluate_all("spans => spans.map(span => getComputedStyle(span, '::after').content)")
    assert shown == [f'"{sentence["score"]:.2f}"' for sentence in response["sentences"]]
    colours = spans.evaluate_all("spans => spans.map(span => getComputedStyle(span).backgroundColor)")
    assert len(set(colours)) == len(FERRY)


def test_corroboration_and_disagreements_are_shown(summary_page, page):
    summary_page.add_event(COVERAGE)
    summary_page.set_length("sentences", 2)
    expect(summary_page.articles.first).to_contain_text("Same wire story as 3")

    summary_page.get_button("3 articles, 2 sources", summary_page.lines.first).click()
    matches = summary_page.lines.first.get_by_role("listitem")
    expect(matches).to_contain_text(["Ellis Herald", "Marrow Post"])
    summary_page.get_button(HERALD[0], matches.first).click()
    expect(page.locator(".s.current")).to_have_text(HERALD[0])

    expect(summary_page.lines.last).to_contain_text("Figures differ")
    summary_page.get_button("The articles disagree on a figure").click()
    sides = page.get_by_role("region", name="Where they disagree").get_by_role("listitem")
    expect(sides).to_have_text(
        [re.compile(r"^12.*Coast Wire.*09:30"), re.compile(r"^15.*Ellis Herald.*09:50")]
    )
    left, right = (side.bounding_box() for side in sides.all())
    assert left["y"] == right["y"]

    summary_page.get_button("Remove the article", summary_page.articles.nth(1)).click()
    expect(sides).to_have_count(0)
    expect(summary_page.lines.first).to_contain_text("2 articles, 1 source")


def test_collapsed_articles_expand_on_reveal(summary_page, page):
    summary_page.get_button("Try an English example").click()
    summary_page.set_length("sentences", 2)
    summary_page.get_button("Headlines only").click()
    expect(page.locator(".s:visible")).to_have_count(0)
    expect(summary_page.articles.first.get_by_text("2 in the summary")).to_be_visible()

    summary_page.summary.last.click()
    expect(page.locator(".s.current")).to_be_in_viewport()
    expect(summary_page.get_button("Headlines only")).to_have_attribute("aria-pressed", "false")
    summary_page.articles.last.get_by_role("heading").click()
    expect(summary_page.articles.last.locator(".marked")).to_be_visible()


def test_offsets_count_code_points(summary_page, page):
    sentences = [
        "The family 👨‍👩‍👧‍👦 reached the 🏔️ summit at dawn.",
        "They raised the 🇨🇿 flag and 𝕤𝕒𝕟𝕘 together.",
        "Snow 🌨 closed the pass behind them.",
    ]
    text = " ".join(sentences)
    summary_page.paste_text(text)
    summary_page.set_length("sentences", 1)
    expect(page.locator(".s")).to_have_text(sentences)
    assert page.locator(".marked").text_content() == text

    summary_page.edit_sentence("Snow", "Pin")
    summary_page.expect_summary(sentences[2:])
    summary_page.edit_article(0, text=f"Crowds {'🎉' * 60} cheered in the valley. {text}")
    expect(page.locator(".s")).to_have_count(4)
    summary_page.expect_summary(sentences[2:])
    expect(summary_page.selected_spans).to_have_text(sentences[2:])
