import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.limits import MAX_CLUSTERED_SENTENCES
from app.summary.request import SummaryRequest
from app.summary.summarizer import Summarizer
from models.common.errors import InputError, TooLargeError
from models.common.validation import validate_model
from runner.engine import RequestContext
from runner.errors import CancelledError
from runner.inline_engine import InlineEngine
from tests.summary.sample_articles import BRIDGE, BRIDGE_CS, get_lines, summarize_texts

MODELS = ["perex", "fast", "lead", "random"]
WORDS = [
    "river",
    "mayor",
    "he",
    "closed",
    "12",
    "Praha",
    "řekl",
    "🏆",
    "𝐇ome",
    "“we",
    "safe,”",
    "(the",
    "水",
    "—",
]
sentences = st.lists(st.sampled_from(WORDS), min_size=1, max_size=14).map(lambda w: f"The {' '.join(w)} end.")
articles = st.lists(sentences, min_size=1, max_size=30).map(" ".join)


def get_distinct_sentences(response):
    return [s for s in response["sentences"] if not s.get("furniture") and "repeats" not in s]


@pytest.mark.parametrize("model", MODELS)
@settings(max_examples=30)
@given(text=articles, count=st.integers(1, 35))
def test_a_count_is_met_exactly(model, text, count):
    response = summarize_texts(text, model=model, sentences=count)
    assert len(get_lines(response)) == min(count, len(get_distinct_sentences(response)))
    assert all(
        text[s["start"] : s["end"]] == s["text"] and 0 <= s["score"] <= 1 for s in response["sentences"]
    )
    assert get_lines(response) == [s["text"] for s in response["sentences"] if s["selected"]]


@pytest.mark.parametrize("model", ["fast", "lead"])
@pytest.mark.parametrize(("unit", "size"), [("words", lambda text: len(text.split())), ("characters", len)])
@settings(max_examples=30)
@given(texts=st.lists(articles, min_size=1, max_size=3), limit=st.integers(1, 600))
def test_a_budget_is_passed_only_when_no_sentence_fits(model, unit, size, texts, limit):
    response = summarize_texts(*texts, model=model, **{unit: limit})
    nothing_fits = all(size(s["text"]) > limit for s in get_distinct_sentences(response))
    assert response["over_length"] == nothing_fits
    assert len(get_lines(response)) == 1 if nothing_fits else 0 < size(response["summary"]) <= limit


@settings(max_examples=50)
@given(st.text(min_size=1, max_size=200))
def test_any_text_gets_a_summary_or_a_refusal(text):
    try:
        assert summarize_texts(text, lang="en")["summary"]
    except InputError as error:
        assert error.code == "no_text"


def test_percent_counts_words():
    assert (
        summarize_texts(BRIDGE, percent=40)["summary"]
        == summarize_texts(BRIDGE, words=int(len(BRIDGE.split()) * 0.4))["summary"]
    )
    assert all(s["selected"] for s in summarize_texts(BRIDGE, percent=100)["sentences"])


def test_threshold_selects_all_scores_at_or_above_it():
    scores = sorted(s["score"] for s in summarize_texts(BRIDGE)["sentences"])
    response = summarize_texts(BRIDGE, threshold=scores[-4])
    assert [s["selected"] for s in response["sentences"]] == [
        s["score"] >= scores[-4] for s in response["sentences"]
    ]
    assert response["below_threshold"] is False


def test_a_threshold_that_no_sentence_reaches_is_reported():
    response = summarize_texts(BRIDGE, threshold=1.0)
    assert (len(get_lines(response)), response["below_threshold"]) == (1, True)


def test_a_threshold_keeps_a_near_repeat_that_reaches_it():
    lead = BRIDGE.split(". ")[0] + "."
    response = summarize_texts(f"{lead.replace('on Monday', 'today')} {BRIDGE}", threshold=0.0)
    assert all(sentence["selected"] for sentence in response["sentences"])


@pytest.mark.parametrize("model", MODELS)
def test_no_length_gives_at_most_250_words(model):
    def build_long_sentence(number):
        return f"Report {number} lists {' '.join(f'w{number}x{index}' for index in range(130))}."

    assert summarize_texts(" ".join(map(build_long_sentence, range(8))), model=model)["words"] <= 250


def test_a_long_summary_is_chosen_in_full():
    text = " ".join(f"Village v{n} lost {n} roofs and barn b{n} on day d{n}." for n in range(400))
    assert len(get_lines(summarize_texts(text, sentences=150))) == 150
    assert 1980 < summarize_texts(text, words=2000)["words"] <= 2000


def test_the_last_sentence_of_a_long_article_can_be_chosen():
    filler = " ".join(f"Stall s{n} sold item i{n} there." for n in range(600))
    assert "cormorants" in summarize_texts(f"{filler} {BRIDGE}", sentences=1, focus="cormorants")["summary"]


def test_a_new_length_reuses_the_scores():
    class CountingEngine(InlineEngine):
        calls = 0

        def run(self, *arguments):
            self.calls += 1
            return super().run(*arguments)

    engine = CountingEngine()
    summarizer = Summarizer(engine)
    summarizer.summarize(SummaryRequest(articles=[{"text": BRIDGE_CS}]))
    first_request_calls = engine.calls
    for length in ({"sentences": 2}, {"words": 60}, {"characters": 160}):
        summarizer.summarize(SummaryRequest(articles=[{"text": BRIDGE_CS}], **length))
    assert engine.calls == first_request_calls


def test_a_batch_gives_the_same_responses_and_isolates_failures():
    requests = [
        SummaryRequest(articles=[{"text": text}], model=model, sentences=2)
        for text, model in [(BRIDGE, "fast"), (" ", "fast"), (BRIDGE, "nonesuch"), (BRIDGE_CS, "fast")]
    ]
    first, blank, unknown, last = Summarizer(InlineEngine()).summarize_many(requests)
    assert [first, last] == [summarize_texts(BRIDGE, sentences=2), summarize_texts(BRIDGE_CS, sentences=2)]
    assert blank.code == "no_text"
    assert "nonesuch" in str(unknown)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"sentences": 2, "words": 50}, "sentences and words"),
        ({"sentences": 0}, "sentences"),
        ({"sentence": 3}, "no such option"),
        ({"threshold": 2}, "from 0 to 1"),
    ],
)
def test_an_invalid_length_names_its_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        validate_model(SummaryRequest, {"articles": [{"text": BRIDGE}]} | options)


def test_a_clustering_model_refuses_a_long_text_before_it_runs():
    text = " ".join(f"Stall {n} is open." for n in range(MAX_CLUSTERED_SENTENCES + 1))
    with pytest.raises(TooLargeError) as raised:
        Summarizer(engine=None).summarize(SummaryRequest(articles=[{"text": text}], model="kmeans"))
    assert raised.value.code == "too_many_sentences_to_cluster"


def test_a_long_selection_can_be_cancelled():
    text = " ".join(f"Village v{n} lost {n} roofs on day d{n}." for n in range(100))
    request = SummaryRequest(articles=[{"text": text}], model="fast", percent=50)
    summarizer = Summarizer(InlineEngine())
    summarizer.cancel("first")
    with pytest.raises(CancelledError):
        summarizer.summarize(request, RequestContext(request_id="first"))
    assert summarizer.summarize(request, RequestContext(request_id="second"))["summary"]


def test_oversized_text_is_refused():
    with pytest.raises(TooLargeError) as raised:
        summarize_texts("word " * 1_100_000)
    assert raised.value.code == "too_many_characters"
