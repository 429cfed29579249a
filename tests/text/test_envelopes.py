"""Pasted e-mails, wire copy, transcripts, markup and headlines."""

import pytest

from app.text.segmentation.pipeline import split_article

STORY = [
    "The dam at Orrin burst on Monday night and flooded two villages.",
    "Rescuers moved forty families to the school in Tessel.",
]
BODY = "\n\n".join(STORY)
HEADER = "From: Ida Renn <ida@example.invalid>\nSent: 5 January 2027 09:30\nTo: Desk\nSubject: {}\n\n"
OLD_MESSAGE = "Is it true that the mayor has resigned?\nWe heard that twelve people died."


def split_story(text):
    return [s for s in split_article(text).sentences if not (s.is_boilerplate or s.is_heading)]


@pytest.mark.parametrize("line_ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "text",
    [
        HEADER.format("Dam") + f"{BODY}\n\nKind regards,\nIda Renn\nPress officer, Orrin Water Ltd.",
        HEADER.format("Re: Dam")
        + f"{BODY}\n\n-----Original Message-----\n{HEADER.format('Dam')}{OLD_MESSAGE}",
        f"{BODY}\n\n{HEADER.format('Dam')}{OLD_MESSAGE}",
        f"{BODY}\n\nOn 4 Jan at 18:02, Desk <desk@example.invalid>\nwrote:\n> Did twelve people die?",
        f"{BODY}\n\nDne 4. 1. 2027 v 18:02 Redakce napsal(a):\n> Zemřelo dvanáct lidí?\n> Odstoupí starosta?",
        f"On 4 Jan 2027 at 18:02, Desk wrote:\n> What happened?\n> Tell us.\n\n{BODY}",
        f"See below.\n\n---------- Forwarded message ---------\n{HEADER.format('Dam')}{BODY}",
        f"Od: Ida Renn\nKomu: Redakce\nPředmět: Hráz\n\n{BODY}\n\n-- \nIda Renn speaks for Orrin Water.",
        f"BC-EU--Dam, 1st Ld,0412\nEds: UPDATES with the toll.\n{BODY}\nAP-WF-01-05-27 1412GMT",
        f"BRITAIN-DAM/ (UPDATE 2)\n(Adds quotes, changes dateline.)\n{BODY}\nENDS",
        f"EMBARGOED UNTIL 00:01 GMT.\nPozn. pro editory: Zprávu rozšíříme. Foto je v bance.\n{BODY}",
        "<p>" + "</p><p class='a'>".join(STORY).replace("Orrin", "<b>O</b>rrin") + "</p><script>a()</script>",
        f"1\n00:00:01,000 --> 00:00:03,000\n{STORY[0][:25]}\n\n2\n00:00:04,000 --> 00:00:09,000\n"
        f"{STORY[0][26:]} {STORY[1]}\n",
    ],
)
def test_only_the_story_is_unmarked(text, line_ending):
    assert [sentence.clean for sentence in split_story(text.replace("\n", line_ending))] == STORY


@pytest.mark.parametrize(
    "text",
    [
        "The embargo on 12 ports was lifted. Embargo rules took effect in 2020.\nEditors met on Monday.",
        "From: London\nTo: Paris\nThe train leaves at noon.",
        "On Monday the minister wrote:\nThe dam is safe.",
        "Tags such as <b> make text bold, and 3 < 4 > 2.",
        "Venue: The town hall.\nTime: At noon.\nEntry: It is free.",
        "Police said: Stay away.\nThe mayor said: No.\nThe mayor said: Go home.",
    ],
)
def test_similar_prose_is_unchanged(text):
    sentences = split_article(text).sentences
    assert " ".join(s.clean for s in sentences if not s.is_boilerplate) == " ".join(text.split())


def test_repeated_menu_labels_are_no_speakers():
    menu = "App: Phone\nApp: Tablet\nGuide: Hotels\nGuide: Trains\n" + "Sport\nWeather\n" * 5
    assert {sentence.speaker for sentence in split_article(menu + BODY).sentences} == {None}


def test_markup_keeps_offsets_and_numbers():
    text = "<p>It hurt <s>12</s>14 people &amp; cost 10<sup>6</sup>. &quot;Go home.&quot;</p>"
    first, second = split_article(text).sentences
    assert (first.clean, second.clean) == ("It hurt 14 people & cost 10⁶.", '"Go home."')
    assert text[second.start : second.end] == "&quot;Go home.&quot;"


@pytest.mark.parametrize(
    ("template", "has_time"),
    [
        ("[{time}] {speaker}: {text}", True),
        ("{time} {speaker}: {text}\n", True),
        ("{speaker} ({time}): {text}", True),
        ("{speaker}  {time}\n{text}\n", True),
        ("{speaker}: {text}", False),
    ],
)
def test_transcript_sentences_have_speaker_and_time(template, has_time):
    turns = [
        ("IDA RENN", "00:03:17", ["Is the dam safe?"]),
        ("Čeněk Malý", "00:03:20", ["It is not.", "Please subscribe to our newsletter."]),
        ("IDA RENN", "00:03:31", ["so who pays"]),
    ]
    text = "\n".join(
        template.format(speaker=name, time=time, text=" ".join(said)) for name, time, said in turns
    )
    assert [(s.speaker, s.time, s.clean) for s in split_story(text)] == [
        (name, time if has_time else None, sentence) for name, time, said in turns for sentence in said
    ]


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("Dam bursts above Orrin\n", "Dam bursts above Orrin"),
        ("The Orrin Post\nLocal news\nDam bursts above Orrin\nBy Ida Renn\n", "Dam bursts above Orrin"),
        (HEADER.format("Fwd: Dam bursts"), "Dam bursts"),
        ("Local news\n", None),
        ("Dear Ms Renn,\n", None),
        ("", None),
    ],
)
def test_pasted_headline_is_the_title(header, expected):
    assert split_article(header + BODY).title == expected
