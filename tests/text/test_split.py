import textwrap
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.limits import MAX_SENTENCES
from app.text.segmentation.pipeline import split_article
from models.common.errors import TooLargeError

# A bar marks each offset where a sentence must end.
PUNCTUATION = [
    ("en", "Gov. Ana P. Reyle met Sen. Holt in St. Aldric. | They spoke for an hour."),
    ("en", "He flew to the U.S. | The trip took nine hours. | U.S. Customs held him."),
    ("en", "It was sold to Brill & Co. Holdings on Jan. 5 for $3.2 million. | Nobody objected."),
    ("en", "She lives at No. 12 Quay Road. | He said no. | Officers left at 5 p.m. | They came back."),
    ("en", "The vote is at 9 a.m. Monday. | Polls close at 8. | Counting starts then."),
    ("en", "“Who signed it?” Morrow asked. | “Not me!” | The room fell silent."),
    ("en", 'She said: "We will appeal. | We will win." | Her lawyer nodded.'),
    ("en", "Sales fell (by a lot...) in May. | iPhone sales rose.[3] | Costs did too."),
    ("en", "Yahoo! Finance reported it. | Why? | Nobody knows… | The firm is silent."),
    ("en", "1. Close the valve. | 2. Call the office."),
    ("en", "We won! 🎉 | The parade is on Sunday."),
    ("en", "the dam held. | nobody was hurt. | dr. amsel was relieved."),
    ("en", "U.S. SHIPS LEFT AT DAWN. | THE U.S. WAS NOT TOLD. | MR. ORR RESIGNED."),
    ("cs", "Škola se otevře 1. 9. 2028 v 7.45 hod. | Žáků bude 320. | Ředitelka je spokojená."),
    ("cs", "Přijel doc. MUDr. Jan Vrba, Ph.D., z Brna. | Mluvil o tzv. Velké reformě."),
    ("cs", "Hrad založil Karel IV. | Jeho syn Václav IV. Lucemburský ho prodal."),
    ("cs", "Hosté z 1. FC Lhota vyhráli 2:1. | Trenér mluvil na 25. Mezinárodním sněmu."),
    ("cs", "Stavba stojí 3 mld. Kč. | Koupí cihly, písek atd. | Dělníci čekají."),
    ("cs", "Platí § 5 odst. 2 zákona č. 89/2012 Sb. | Soud sídlí v Praze 6. | Mluvčí mlčí."),
    ("cs", "Věž měří 40 m. | Stojí na nám. Míru v hl. m. Praze."),
    ("cs", "„Přijdete?“ ptal se. | „Ano. | Určitě,“ řekla. | Pak odešla."),
    ("cs", "MOST SE ZAVŘE 17. BŘEZNA. | OPRAVA POTRVÁ ROK."),
    ("de", "Am 3. Oktober kam Dr. Weber z.B. Freunde besuchen. | Er blieb lange."),
    ("fr", "M. Durand a dit : « Nous partons. » | Le train attend ! | Pourquoi ?"),
    ("es", "Llegó el Sr. Ruiz. | ¿Quién lo vio? | ¡Nadie!"),
    ("el", "Ποιος ήρθε; | Ήρθε ο κ. Νίκου. | Έφυγε νωρίς."),
    ("he", "הגשר נסגר היום. | מתי ייפתח? | איש אינו יודע."),
    ("ar", "أغلق الجسر اليوم. | متى سيفتح؟ | لا أحد يعلم."),
    ("hi", "पुल आज बंद है। | डॉ. शर्मा वहाँ गए। | काम कल होगा।"),
]
UNSPACED = [
    ("en", "Gates open at noon.|Seats cost 4.50 each.|A map is at fair.example.com/Map.Html today."),
    ("en", "He asked why.|“Ask them,” she said.|Did it help?|It runs on ASP.NET and Node.js now."),
    ("cs", "Psal o tom Deník.cz v pondělí.|V úterý přišel Ing.Novák.|Řekl: „Ne.“|Odešel."),
    ("zh", "他说：“桥已关闭。”|何时开放？|票价3.5元！|没人知道。"),
    ("ja", "「橋は閉鎖です。」と市長は言った。|工事は来週です。"),
]
PROSE = [
    "The harbour board said on Monday that its new crane, built by Halden Marine in Norway, will arrive in "
    "March. Dr. Ilse Varn, who chairs the board, told the Northern Courier that it had cost 12 million "
    "euros and would last for forty years.",
    "Dockers have asked for training before the first ship is unloaded. Their union wants a written "
    "promise from Mayor Peter Alden by Friday.",
]


def split_texts(text, lang=None, **options):
    return [sentence.clean for sentence in split_article(text, lang, **options).sentences]


@pytest.mark.parametrize(("lang", "marked"), PUNCTUATION)
@pytest.mark.parametrize("space", [" ", "\xa0", "  "])
def test_sentence_boundaries_match_annotation(lang, marked, space):
    assert split_texts(marked.replace(" | ", " ").replace(" ", space), lang) == marked.split(" | ")


@pytest.mark.parametrize(("lang", "marked"), UNSPACED)
def test_a_sentence_can_end_without_a_space(lang, marked):
    assert split_texts(marked.replace("|", ""), lang) == marked.split("|")


@pytest.mark.parametrize("width", [32, 45, 60, 72, 80, 110])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r", " \n"])
@pytest.mark.parametrize("case", [str, str.upper])
def test_wrapped_lines_split_like_unwrapped_ones(width, ending, case):
    paragraphs = [case(paragraph) for paragraph in ["New crane", *PROSE]]
    wrapped = "\n\n".join(textwrap.fill(paragraph, width) for paragraph in paragraphs)
    assert split_texts(wrapped.replace("\n", ending), "en") == split_texts("\n".join(paragraphs), "en")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The long investi-\ngation has ended.", "The long investigation has ended."),
        ("The long investi\xad\r\ngation has end\xaded.", "The long investigation has ended."),
        ("A well-\nknown 40-\nyear-old spoke.", "A well-known 40-year-old spoke."),
        ("Both pre-\nand post-war homes burned.", "Both pre- and post-war homes burned."),
        ("Přijde-\n-li včas, stihne to.", "Přijde-li včas, stihne to."),
        ("The e\ufb03cient \ufb01rm\u200b won.", "The efficient firm won."),
        ("\ufeffIt’s “fine” – really… isn't it?", "It’s “fine” – really… isn't it?"),
        ("Half \ud83d of a pair.", "Half \ufffd of a pair."),
        (
            "市政府今天宣布，新的跨海大桥将在明年春天正式\n开通。",
            "市政府今天宣布，新的跨海大桥将在明年春天正式开通。",
        ),
    ],
)
def test_clean_text_normalizes_only_layout(text, expected):
    assert split_texts(text) == [expected]


def test_decomposed_accents_change_nothing():
    text = "Přišel Č. Šťastný např. Řehořovi. Žádal 5 mil. Kč. Úřad mlčí."
    assert split_texts(unicodedata.normalize("NFD", text)) == split_texts(text)
    assert len(split_texts(text)) == 3


def test_headings_and_list_items_are_split_without_blank_lines():
    lines = [
        "Town plans a new school beside the old railway station",
        PROSE[1],
        "What happens next",
        "The council listed its steps:",
        "- buy the land from the railway company",
        "- hire an architect",
        "Work starts in May.",
    ]
    sentences = split_article("\n".join(lines)).sentences
    assert [s.clean for s in sentences if s.is_heading] == [lines[0], lines[2], lines[3]]
    assert [s.clean for s in sentences[-3:]] == lines[-3:]


def test_lines_without_any_full_stop_are_sentences_not_headings():
    lines = [
        "Bus fares stay frozen until next winter",
        "Two libraries close in September",
        "Parking costs more",
    ]
    assert [(s.clean, s.is_heading) for s in split_article("\n".join(lines)).sentences] == [
        (line, False) for line in lines
    ]


def test_a_first_line_that_repeats_the_title_is_a_heading():
    first, second = split_article(
        "Is the crane late?\nIt will come in March.", title="Is the crane late"
    ).sentences
    assert (first.is_heading, second.is_heading) == (True, False)


def test_too_many_sentences_are_refused():
    with pytest.raises(TooLargeError, check=lambda error: error.code == "too_many_sentences"):
        split_article("Go on. " * (MAX_SENTENCES + 1))


@pytest.mark.parametrize("unit", [".", ". ", '."', "…", "a-", "[1 ", "\xad ", "😀", "credit: aaaaaaaa", "A."])
def test_long_runs_that_make_patterns_backtrack_are_split(unit):
    text = "It ended." + unit * (100_000 // len(unit))
    assert split_article(text, "en").sentences[0].start == 0


def test_pysbd_keeps_symbols_and_survives_bracketed_numbers():
    numbers = " ".join(map(str, range(200, 230)))
    text = f"It is in E♭ minor. Follow the ☝ sign. It ended.[{numbers}] nobody came. We left."
    actual = split_texts(text, "en", splitter="pysbd")
    assert actual[:2] == ["It is in E♭ minor.", "Follow the ☝ sign."]
    assert actual[-1] == "We left."


def test_pysbd_splits_a_paragraph_longer_than_its_window():
    sentences = [f"Ferry number {number} left the harbour on time." for number in range(100)]
    assert split_texts(" ".join(sentences), "en", splitter="pysbd") == sentences


PIECES = [
    *".!?…\"“”„'()[]-–•,:;。।♭∯😀\xa0\u200b\ufeff\xad\u0301\ud800\t\r\x0c\x00",
    *["\n", "\n\n", " ", " ", ". ", "Dr", "the", "The", "U.S", "12", "tzv", "Žena", "Photo:", "Share", "字"],
]


@settings(max_examples=300)
@given(
    text=st.lists(st.sampled_from(PIECES), max_size=40).map("".join) | st.text(),
    lang=st.sampled_from(["cs", "en", "el", "zh"]),
    splitter=st.sampled_from(["perex", "perex", "pysbd"]),
)
def test_spans_are_ordered_and_lose_nothing(text, lang, splitter):
    def strip_invisible(part):
        return [
            char for char in part if not char.isspace() and unicodedata.category(char) not in {"Cc", "Cf"}
        ]

    split = split_article(text, lang, splitter=splitter)
    offset = 0
    for sentence in split.sentences:
        assert offset <= sentence.start < sentence.end <= len(text)
        assert not strip_invisible(text[offset : sentence.start])
        span = text[sentence.start : sentence.end]
        assert span == span.strip()
        assert sentence.clean.encode() and len(sentence.clean.splitlines()) == 1
        offset = sentence.end
    assert not strip_invisible(text[offset:])
    assert not split.sentences or not all(sentence.is_boilerplate for sentence in split.sentences)
    assert split == split_article(text, lang, splitter=splitter)


@pytest.mark.parametrize(
    "text",
    [
        "\x1b[1;31mThe dam broke on \x1b[4mMonday\x1b[24m.\x1b[0m \x1b[32mTwo villages were cleared.\x1b[m",
        "The \x1b]8;;https://example.org/\x07dam\x1b]8;;\x07 broke on Monday. Two villages were cleared.",
        "> The dam broke on Monday. Two villages\n> were cleared.\n>\n",
        ">> The dam broke on Monday. Two villages\r\n>> were cleared.",
    ],
)
def test_terminal_codes_and_quote_markers_are_removed(text):
    actual = [sentence.clean for sentence in split_article(text).sentences]
    assert actual == ["The dam broke on Monday.", "Two villages were cleared."]


def test_unhyphenated_text_keeps_hyphens():
    text = "A sea-wall and a flood-gate stand. The sea-\nwall and the flood-\ngate were computer-\ndesigned."
    assert split_article(text).sentences[1].clean.endswith("were computer-designed.")


def test_sentence_ends_after_footnote_mark():
    sentences = ["It began in May.1", "“It is legal.”23", "See Art.5 Treaty text.[4]", "It ended in June.5"]
    actual = split_article(f"{' '.join(sentences[:3])}\n{sentences[3]}\nNobody knows why.").sentences
    assert [sentence.clean for sentence in actual[:4] if not sentence.is_heading] == sentences
