import pytest

from app.text.segmentation.pipeline import split_article

STORY = {
    "en": [
        "A landslide closed the coast road near Port Ellery on Sunday and cut off three villages. "
        "Engineers expect to need two weeks to clear it.",
        "Supplies will go by boat until then, the county said. Schools have moved their lessons online.",
        "The slope was last inspected four years ago, when surveyors found no sign of movement.",
    ],
    "cs": [
        "Sesuv půdy v neděli uzavřel silnici u Horní Lipky a odřízl tři obce. Odklízení potrvá dva týdny.",
        "Zásoby zatím povezou hasiči po lesní cestě. Školy přešly na výuku na dálku.",
    ],
}
BOILERPLATE = {
    "en": [
        "This site uses cookies to measure traffic. You can change your settings at any time.",
        "We and our partners use cookies and similar tools. Accept all",
        "Photograph: Ida Renn/Ellery Post",
        "Rocks cover the coast road on Sunday. (AP Photo/Ida Renn)",
        "A digger at work near the cliff. Photo by Ida Renn",
        "Image caption: The road before the slide.",
        "(Photo: Ida Renn)",
        "By Ida Renn and Tom de Vries, transport correspondent",
        "Published 5 January 2027, 09:30 GMT",
        "Updated: Jan. 5, 2027 at 9:30 a.m.",
        "3 hours ago",
        "Page last updated at 23:19 GMT, Wednesday, 13 January 2010",
        "Share on Facebook",
        "Facebook Twitter Email",
        "READ MORE: Ferry fares will rise again in May.",
        "Read also: Why the cliffs keep falling",
        "Related stories\nFerry fares to rise\nIs the pier safe?",
        "Sign up for our morning briefing. It's free.",
        "Already a subscriber? Log in to keep reading.",
        "Get the day's top stories delivered to your inbox.",
        "Support our journalism from just £1 a month.",
        "Subscribe today and get a month free.",
        "ADVERTISEMENT",
        "Story continues below advertisement",
        "© 2027 Ellery Post. All rights reserved.",
        "Ida Renn contributed to this report.",
        "Follow us on Instagram.",
        "Rocks cover the coast road. Ida Renn/Ellery Post",
        "Rocks cover the coast road. (Ida Renn for The Ellery Post)",
        "Rocks cover the coast road. [Ida Renn/Ellery Post via AP]",
        "Rocks cover the coast road. © Ida Renn, AFP",
        "Tom Vries, left, inspects the road in Ellery, Maine, Sunday, Jan. 3, 2027.",
        "From left: Tom Vries and Ann Lee at the site.",
        "Tom Vries (left) inspects the road with Ann Lee.",
        "Ann Lee (second from right) meets the rescuers.",
        "Image 2 of 9",
        "Our site needs your consent to store cookies.",
        "Log in or subscribe to read the rest.",
        "Independent journalism needs your support. Donate now.",
        "For more news, follow the Post on Facebook.",
        "Figure 2: Rainfall on the coast rose each year.",
        "Table 3. Slides by year, since records began.",
        "Editor's note: This story is part of a series on the coast.",
        "Our road is gone. Stay away! pic.twitter.com/aB3dE9\n\n— Ellery Roads (@roads) January 3, 2027",
        "Our road is gone. Stay away! — Ellery Roads (@roads) January 3, 2027",
        "View this post on Instagram\n\nA post shared by Ellery Roads (@roads)",
        "Ida Renn covers transport for the Post. Email her at ida@example.org.",
        "Ida Renn, Transport Correspondent",
        "Get unlimited access for $1 a week. Cancel anytime.",
        "Create a free account to go on.",
        "Join our WhatsApp channel for the latest news.",
        "To view this video please enable JavaScript.",
        "We and our 842 partners store and access data on your device.",
    ],
    "cs": [
        "Tento web používá soubory cookies. Dalším procházením s tím souhlasíte.",
        "Starosta Jan Vrba (vlevo) si prohlíží sesuv.",
        "Hejtmanka (druhá zprava) děkuje hasičům.",
        "K měření návštěvnosti využíváme cookies.",
        "Foto: Ida Rennová, Lipský deník",
        "Zavalená silnice u Horní Lipky. | foto: Ida Rennová",
        "Ilustrační foto.",
        "Autor: Ida Rennová",
        "Zdroj: ČTK",
        "5. ledna 2027 9:30, aktualizováno 11:05",
        "Sdílet na Facebooku",
        "Čtěte také: Svahy se hýbou. Geologové varují",
        "Přečtěte si také\nJízdné znovu podraží",
        "MOHLO BY VÁS ZAJÍMAT: Jízdné znovu podraží.",
        "Předplaťte si Lipský deník a čtěte bez omezení.",
        "Přihlaste se k odběru našeho newsletteru.",
        "Tento článek je pouze pro předplatitele.",
        "Reklama",
        "Všechna práva vyhrazena.",
        "Zavalená silnice u Horní Lipky. (3. ledna 2027)",
        "Zavalená silnice u Horní Lipky. Zdroj: Profimedia",
        "Ida Rennová, ČTK",
        "Tato stránka ukládá cookies. Více informací najdete zde.",
        "Pro pokračování se přihlaste nebo si kupte předplatné.",
        "Zbývá vám ještě 80 % článku. Získejte přístup už za 49 Kč.",
        "Odemkněte si článek a čtěte bez reklam.",
    ],
}
NEWS = {
    "en": [
        "The regulator fined the site because it uses cookies without consent.",
        "“We use cookies in every recipe,” the baker said.",
        "“It is simple. We use cookies as a base. Then comes cream,” she said.",
        "Cookies will be blocked by default from March.",
        "Photos by the rover show a dry lake bed.",
        "Photographs of the slide spread quickly online.",
        "Subscriptions to the paper rose by a fifth.",
        "Subscribers will pay two euros more for the newsletter.",
        "By Monday, the road was still closed.",
        "Advertising revenue fell sharply.",
        "Copyright lawyers called the ruling a surprise.",
        "Published in 1998, the study had warned of such a slide.",
        "Share prices fell on the news.",
        "Related charges were dropped in May.",
        "Sign up rates have doubled.",
        "Reporting by the Ellery Post first revealed the risk.",
        "Written by Ann Lee, the plan dates from May.",
        "Published in 1998, the book sold out.",
        "The message told victims to click here, police said.",
        "Follow-up checks on Facebook found nothing.",
        "Figure 2 shows the rainfall.",
        "The Harbour Party (centre right) voted against the plan.",
        "Get to higher ground and keep your phone charged.",
        "“Download our app,” the county told drivers.",
        "Ida Renn is a reporter who saw the slide. She was not hurt.",
        "The mayor (@ellery) wrote on January 3, 2027 that help was coming.",
    ],
    "cs": [
        "Úřad pokutoval web, který používá cookies bez souhlasu.",
        "„Cookies používáme jen k měření,“ uvedl mluvčí.",
        "Fotografie sesuvu obletěla svět.",
        "Předplatné deníku od ledna zdraží.",
        "Reklama na alkohol má z televize zmizet.",
        "Autor knihy zemřel v úterý.",
        "Zdroj nákazy hygienici neznají.",
        "Související náklady zaplatí kraj.",
        "Diskuse trvala pět hodin.",
    ],
}
MENU = [
    "Skip to content",
    "Home",
    "News",
    "Sport",
    "Culture",
    "Weather",
    "Opinion",
    "Search",
    "Sign in",
    "Jobs",
]


def extract_body(text, lang=None):
    return " ".join(s.clean for s in split_article(text, lang).sentences if not s.is_boilerplate)


def flatten_cases(by_language):
    return [(lang, line) for lang, lines in by_language.items() for line in lines]


@pytest.mark.parametrize(("lang", "boilerplate"), flatten_cases(BOILERPLATE))
@pytest.mark.parametrize("separator", ["\n", "\n\n"])
def test_boilerplate_is_marked_and_its_neighbours_are_not(lang, boilerplate, separator):
    first, *rest = STORY[lang]
    assert extract_body(separator.join([first, boilerplate, *rest]), lang) == " ".join(STORY[lang])


@pytest.mark.parametrize(("lang", "news"), flatten_cases(NEWS))
def test_news_about_boilerplate_topics_is_not_marked(lang, news):
    paragraphs = [news, *STORY[lang]]
    assert extract_body("\n".join(paragraphs), lang) == " ".join(paragraphs)


def test_boilerplate_inside_a_paragraph_marks_only_its_sentence():
    story = " ".join(STORY["en"])
    assert extract_body(f"We use cookies on this site. {story} Subscribe to our newsletter.") == story


def test_second_person_prose_is_not_boilerplate():
    story = "Filmbox will raise its subscription price in May. If you subscribe to it, you will pay £2 more."
    assert extract_body(f"{story} The firm blames its costs.").startswith(story)


def test_news_beside_a_notice_is_not_marked():
    news = "Nobody was hurt. The US scheme will pay for repairs."
    assert extract_body(f"We use cookies. {news} Subscribe to our newsletter.", "en") == news


def test_lead_after_an_inline_credit_is_not_marked():
    first, second, _ = STORY["en"]
    assert extract_body(f"(Photo: Ida Renn, AP) {first}\n{second}") == f"{first} {second}"


@pytest.mark.parametrize("signature", ["(Reuters/AP)", "(ČTK)", "Zdroj: ČTK"])
def test_an_agencys_signature_leaves_the_paragraph_that_it_ends(signature):
    assert extract_body("\n".join(STORY["en"]) + f" {signature}").startswith(" ".join(STORY["en"]))


def test_a_text_is_never_all_boilerplate():
    assert extract_body("We use cookies.\nAdvertisement") == "We use cookies. Advertisement"
    assert extract_body("The road is closed. Photo: Ida Renn") == "The road is closed."


def test_only_the_body_of_a_full_page_is_unmarked():
    page = [
        *MENU,
        "Will the pier survive another winter?",
        *MENU[2:7],
        "Landslide cuts off villages",
        "Rocks lie on the road on Sunday.",
        "By Ida Renn",
        STORY["en"][0],
        "Advertisement",
        *STORY["en"][1:],
        "Comments (2)",
        "walker77",
        "I have been telling the county about that slope for years and years, and nobody ever listened.",
        "Reply",
        *MENU,
        "The Ellery Post is a member of the press council.",
    ]
    assert extract_body("\n".join(page)) == " ".join(STORY["en"])


def test_a_report_keeps_the_prose_around_its_tables_and_its_comments_section():
    table = [f"District {number}" for number in range(40)]
    report = [*STORY["en"], *table, "Comments", "The auditor agrees."]
    assert extract_body("\n".join(report)).endswith("The auditor agrees.")


@pytest.mark.parametrize(
    "block",
    [
        "Waves break over the wall in May.\nPhotograph: Ida Renn",
        "You may also like\nA tram hit a cyclist.\nFares will rise in May.",
    ],
)
def test_terminated_lines_in_a_boilerplate_block_are_marked(block):
    first, *rest = STORY["en"]
    assert extract_body("\n\n".join([first, block, *rest])) == " ".join(STORY["en"])


def test_full_page_gives_its_headline_and_standfirst():
    headline = " ".join(STORY["en"][0].split()[:9]).rstrip(",.")
    standfirst = f"Engineers expect weeks of work, and say this: {STORY['en'][1]}"
    page = [*MENU, "Will the pier survive another winter?", *MENU, headline, standfirst, "By Ida Renn"]
    text = "\n".join([*page, *STORY["en"], *MENU])
    assert split_article(text).title == headline
    assert extract_body(text) == " ".join([standfirst, *STORY["en"]])
