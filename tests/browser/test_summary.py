"""Getting a summary: its length, its focus and its language."""

import pytest
from playwright.sync_api import expect

from tests.browser.samples import CZECH, FERRY, FERRY_TEXT, HERALD
from tests.browser.summary_page import SummaryPage


def test_summary_follows_length_and_model(summary_page, page, server):
    summary_page.paste_text(FERRY_TEXT)
    expect(summary_page.summary.first).to_have_text(FERRY[0])

    page.get_by_label("Length slider").fill("2")
    summary_page.expect_summary(FERRY[:2])
    expect(summary_page.selected_spans).to_have_text(FERRY[:2])
    expect(page.get_by_label("Unit of length")).to_have_value("sentences")
    expect(page.get_by_role("radio", name="Auto")).not_to_be_checked()

    page.locator("#model").select_option("random")
    request = {"articles": [{"text": FERRY_TEXT}], "sentences": 2, "model": "random"}
    expected = server.post("/api/summarize", request).json["summary"]
    assert expected != "\n".join(FERRY[:2])
    summary_page.expect_summary(expected.split("\n"))
    expect(page.locator("#model-state")).to_contain_text("Ready")
    expect(page.locator("#model-state")).to_contain_text(server.get("/api/status").json["device"].upper())
    assert summary_page.copy_summary() == expected


def test_example_is_summarized_by_the_default_model(page, server):
    page.goto(server.url)
    summary_page = SummaryPage(page)
    summary_page.get_button("Try a Czech example").click()
    # The first use may have to download the model.
    expect(summary_page.summary.first).to_be_visible(timeout=600_000)
    articles = server.get("/static/examples/cs.json").json["articles"]
    response = server.post("/api/summarize", {"articles": articles}).json
    summary_page.expect_summary(response["summary"].split("\n"))
    expect(page.locator("#model")).to_have_value(response["model"])


def test_each_length_unit_matches_the_api(summary_page, server):
    summary_page.paste_text(FERRY_TEXT)
    for unit, amount in {
        "words": 25,
        "percent": 80,
        "threshold": 0.9,
        "sentences": 99,
        "characters": 130,
    }.items():
        summary_page.set_length(unit, amount)
        request = {"articles": [{"text": FERRY_TEXT}], "model": "lead", unit: amount}
        response = server.post("/api/summarize", request).json
        summary_page.expect_summary(response["summary"].split("\n"))
    expect(summary_page.size_label).to_contain_text(f"{response['characters']} of 130 characters")


def test_invalid_length_is_clamped_or_reported(summary_page, page):
    summary_page.paste_text(FERRY_TEXT)
    summary_page.set_length("percent", 400)
    expect(page.get_by_label("Exact length")).to_have_value("100")
    summary_page.expect_summary(FERRY)

    summary_page.set_length("characters", 5)
    expect(page.get_by_text("Over length: no whole sentence fits")).to_be_visible()
    expect(summary_page.summary).to_have_count(1)


def test_stale_response_is_discarded(summary_page, page):
    summary_page.paste_text(FERRY_TEXT)
    expect(summary_page.summary.first).to_be_visible()
    blocked_routes = []
    page.route("**/api/summarize", lambda route: blocked_routes.append(route), times=1)
    with page.expect_request("**/api/summarize"):
        page.get_by_label("Length slider").fill("5")
    summary_page.edit_article(0, text=" ".join(HERALD))
    page.get_by_label("Length slider").fill("1")

    blocked_routes[0].continue_()
    summary_page.expect_summary(HERALD[:1])
    expect(summary_page.selected_spans).to_have_text(HERALD[:1])


def test_length_change_reuses_elements(summary_page, page):
    summary_page.paste_text(FERRY_TEXT)
    summary_page.set_length("sentences", 1)
    summary_page.expect_summary(FERRY[:1])
    retained = [summary_page.lines.first.element_handle(), page.locator(".s").last.element_handle()]

    summary_page.set_length("sentences", 6)
    summary_page.expect_summary(FERRY)
    assert all(element.evaluate("element => element.isConnected") for element in retained)


def test_focus_matches_inflected_forms(summary_page, page):
    summary_page.paste_text(" ".join(CZECH))
    summary_page.set_length("sentences", 1)
    page.get_by_label("Focus").fill("starostce")
    summary_page.expect_summary([CZECH[2]])
    page.get_by_label("Focus").fill("ministr")
    expect(page.get_by_text("The text says nothing about “ministr”.")).to_be_visible()


def test_detected_language_can_be_overridden(summary_page, page):
    summary_page.paste_text(" ".join(CZECH))
    language_select = page.get_by_label("Language of the text")
    expect(language_select.locator(":checked")).to_have_text("Czech (detected)")
    language_select.select_option("sk")
    expect(summary_page.summary.first).to_have_attribute("lang", "sk")


def test_second_model_is_compared_without_extra_swaps(summary_page, page, server):
    summary_page.paste_text(FERRY_TEXT)
    summary_page.set_length("sentences", 2)
    summary_page.get_button("Two models").click()
    page.get_by_label("Second model").select_option("random")
    second = page.locator("#second-column .lines:not(.stale) .line > .sentence")
    expect(second).to_have_count(2)
    runner = server.get("/api/status").json["runner_pid"]

    summary_page.set_length("sentences", 4)
    summary_page.expect_summary(FERRY[:4])
    expect(second).to_have_count(4)
    assert server.get("/api/status").json["runner_pid"] == runner, "a new length must not swap models"
    selected = second.all_inner_texts()
    expect(page.locator(".s.second-choice")).to_have_text(selected)
    expect(summary_page.lines.get_by_text("Both models")).to_have_count(len(set(selected) & set(FERRY[:4])))

    summary_page.get_button("Use this one").click()
    summary_page.expect_summary(selected)
    expect(page.locator("#second-column")).to_be_hidden()


def test_preset_sets_length_and_revise(summary_page, page):
    summary_page.paste_text(FERRY_TEXT)
    expect(summary_page.summary.first).to_be_visible()
    for name, unit, amount in [
        ("Standfirst", "characters", 300),
        ("Brief", "sentences", 3),
        ("Briefing", "words", 100),
    ]:
        with page.expect_request(
            lambda request, unit=unit: unit in (request.post_data or "")
        ) as request_info:
            page.get_by_role("radio", name=name, exact=True).check()
        assert request_info.value.post_data_json.items() >= {unit: amount, "revise": True}.items()
        expect(page.get_by_label("Exact length")).to_have_value(str(amount))
        expect(page.get_by_label("Unit of length")).to_have_value(unit)


@pytest.mark.parametrize("language", ["en", "cs"])
def test_length_input_parses_separators(summary_page, page, language):
    if language == "cs":
        summary_page.get_button("Česky").click()
    summary_page.paste_text(FERRY_TEXT)
    for unit, typed, expected in [
        ("threshold", "0,4", 0.4),
        ("percent", "12,5", 12.5),
        ("percent", "7.5 %", 7.5),
        ("characters", "1 200", 1200),
        ("words", "1,500", 1500),
    ]:
        with page.expect_request(
            lambda request, text=f'"{unit}":{expected}': text in (request.post_data or "")
        ):
            summary_page.set_length(unit, typed)
    summary_page.set_length("percent", "many")
    expect(page.locator("#length-amount")).to_have_value("7,5" if language == "cs" else "7.5")


def test_queued_second_model_shows_a_pending_state(summary_page, page):
    summary_page.paste_text(FERRY_TEXT)
    summary_page.get_button("Two models").click()
    page.get_by_label("Second model").select_option("random")
    column = page.locator("#second-column")
    expect(column.locator(".lines:not(.stale) .line").first).to_be_visible()

    blocked_routes = []
    page.route("**/api/summarize", lambda route: blocked_routes.append(route), times=1)
    with page.expect_request("**/api/summarize"):
        page.get_by_label("Length slider").fill("2")
    page.get_by_label("Second model").select_option("fast")
    expect(column.get_by_role("progressbar")).to_be_visible()
    expect(column.locator(".line")).to_have_count(0)
    expect(summary_page.get_button("Copy")).to_be_disabled()

    blocked_routes[0].continue_()
    expect(column.locator(".lines:not(.stale) .line")).to_have_count(2)


def test_revision_is_shown_as_a_diff_and_can_be_undone(summary_page, page, check_accessibility):
    original = f"PORT ELLIS (Coast Wire) - {FERRY[0]}"
    page.locator("#model").select_option("fast")
    summary_page.paste_text(f"\N{SHIP}\n\n{original} {' '.join(FERRY[1:])}")
    page.get_by_role("radio", name="Standfirst").check()
    summary_page.set_length("sentences", 1)
    summary_page.expect_summary([FERRY[0]])
    expect(summary_page.lines.get_by_role("deletion")).to_have_text("PORT ELLIS (Coast Wire) -")
    assert summary_page.copy_summary() == FERRY[0]
    check_accessibility(page)

    summary_page.get_button("Use the original").click()
    summary_page.expect_summary([original])
    page.reload()
    summary_page.get_button("Take this edit back").click()
    summary_page.expect_summary([FERRY[0]])


def test_omitted_denial_is_shown_and_can_be_pinned(summary_page, page):
    allegation = "Prosecutors accused mayor Alan Brook on Monday of taking bribes from a building firm."
    denial = "Brook denied any wrongdoing and said that he would fight the charges."
    page.locator("#model").select_option("perex")
    summary_page.paste_text(f"{allegation} The firm won three contracts last year. {denial}")
    summary_page.set_length("sentences", 1)
    # The first use may have to download the model.
    expect(summary_page.summary.first).to_be_visible(timeout=600_000)
    summary_page.edit_sentence(allegation, "Pin")
    expect(page.locator("#main-column .notice")).to_contain_text(denial)
    summary_page.get_button("Pin it").click()
    summary_page.expect_summary([allegation, denial])


def test_off_focus_sentences_are_marked(summary_page, page):
    page.locator("#model").select_option("fast")
    summary_page.paste_text(FERRY_TEXT)
    summary_page.set_length("sentences", 3)
    page.get_by_label("Focus").fill("refunds")
    expect(summary_page.lines.filter(has_not_text="Not about the focus")).to_have_text([FERRY[5]])


def test_model_list_is_grouped_and_shows_metrics(summary_page, page, server):
    models = server.get("/api/models").json["models"]
    options = page.locator("#model optgroup option")
    assert options.evaluate_all("options => options.map(({ value }) => value)") == [
        model["name"] for model in models
    ]
    expect(page.locator("#model optgroup").first).to_have_attribute("label", "Recommended")
    fast = next(model for model in models if model["name"] == "fast")
    expect(options.filter(has_text=fast["title"])).to_contain_text(
        f"Quality {fast['quality'] * 100:.0f} · {fast['milliseconds']:g} ms"
    )
