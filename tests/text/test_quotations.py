import pytest

from app.text.name_mentions import find_name_mentions
from app.text.quotations import find_quotation_states, is_only_quotation


def format_states(*sentences):
    """Return `(` for a sentence that leaves a quotation open, `)` for one that closes it, `-` between."""
    symbols = {(False, False): ".", (False, True): "(", (True, True): "-", (True, False): ")"}
    return "".join(
        "!" if state.is_unbalanced else symbols[state[:2]] for state in find_quotation_states(sentences)
    )


@pytest.mark.parametrize(
    ("sentences", "expected"),
    [
        (["„Je to rána.", "Nevíme proč.", "Odvoláme se,“ řekl.", "Soud skončil."], "(-)."),
        (['"It is over.', 'We lost," she said.', '"Next year."'], "()."),
        (['"It is over," she said, "and we lost.', 'Ridiculous."'], "()"),
        (["He said: 'It is the players' fault.", "I don't blame the fans.'"], "()"),
        (['"We tried everything.', '"Nothing worked," he said.'], "()"),
        (["The 'lucky' miners' families waited.", "It was the '90s."], ".."),
        (["»Das ist falsch.", "Wir klagen«, sagte er."], "()"),
        (['She called it "a disgrace.', "The vote is on Friday."], "!."),
        (['It is a disgrace," she said.'], "!"),
    ],
)
def test_quotation_states(sentences, expected):
    assert format_states(*sentences) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [("„Odvoláme se.“", True), ("'I don't know.'", True), ('"No," he said, "never."', False), ("No.", False)],
)
def test_a_quotation_without_a_speaker(text, expected):
    assert is_only_quotation(text) == expected


@pytest.mark.parametrize(
    ("lang", "sentences", "expected"),
    [
        (
            "en",
            ["The chair is Helen Garside.", "Mrs Garside agreed."],
            [[("Helen Garside", True)], [("Garside", False)]],
        ),
        (
            "cs",
            ["Vede ji Petr Novák.", "Podle Nováka je pozdě."],
            [[("Petr Novák", True)], [("Nováka", False)]],
        ),
        ("en", ["Critics blame Obama.", "They quote Barack Obama."], [[], []]),
    ],
)
def test_name_mentions(lang, sentences, expected):
    mentions = zip(sentences, find_name_mentions(sentences, lang), strict=True)
    assert [[(text[m.start : m.end], m.is_full) for m in row] for text, row in mentions] == expected
