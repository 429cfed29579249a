"""Made-up articles for the tests of the summary page."""

FERRY = [
    "A ferry struck the harbour wall at Port Ellis on Monday morning, the coast guard said.",
    "The crash injured 12 people, police said.",
    "The vessel was carrying commuters from the island of Marrow.",
    "Captain Ida Renn told investigators that the steering had failed.",
    "Divers will inspect the hull on Wednesday.",
    "The operator promised refunds to every passenger.",
]
FERRY_TEXT = " ".join(FERRY[:3]) + "\n\n" + " ".join(FERRY[3:])

HERALD = [
    "The coast guard said that a ferry struck the Port Ellis harbour wall on Monday morning.",
    "The crash left 15 people injured, according to the hospital.",
    "Traffic on the quay was diverted until noon.",
    "The mayor has called for an independent inquiry.",
]

COVERAGE = [
    {
        "text": FERRY_TEXT,
        "title": "Ferry hits harbour wall",
        "source": "Coast Wire",
        "published": "2027-01-04T09:30:00+01:00",
    },
    {
        "text": " ".join(HERALD),
        "title": "Commuters hurt on the quay",
        "source": "Ellis Herald",
        "published": "2027-01-04T09:50:00+01:00",
    },
    {
        "text": FERRY_TEXT + " More soon.",
        "title": "Ferry crash",
        "source": "Marrow Post",
        "published": "2027-01-04T10:05:00+01:00",
    },
]

CZECH = [
    "Řeka Úslava se v pondělí vylila z břehů a zaplavila čtyři obce.",
    "Hasiči od rána čerpají vodu ze sklepů.",
    "Starostka Věra Šťastná požádala kraj o pomoc.",
    "Hladina by měla klesat od středy.",
    "Škody zatím nikdo nevyčíslil.",
]

HEBREW = [
    "BBC דיווחה כי מעבורת פגעה בקיר הנמל ביום שני בבוקר.",
    "שנים עשר בני אדם נפצעו בתאונה.",
    "החברה הבטיחה להחזיר כסף לכל הנוסעים.",
]

FERRY_IN_CZECH = [
    "Trajekt v pondělí ráno narazil do přístavní zdi v Port Ellis, uvedla pobřežní stráž.",
    "Při nehodě se zranilo 12 lidí.",
    "Kapitánka Ida Rennová vyšetřovatelům řekla, že selhalo kormidlo.",
]

CHESS = [
    "Tilda Voss won the national chess championship in Brackley on Sunday at the age of sixteen.",
    "She beat the defending champion in a rook ending that lasted five hours.",
    "The prize money will pay for a coach, her school said.",
]

FLOOD_ARTICLE = {
    "text": " ".join(CZECH),
    "title": "Úslava zaplavila čtyři obce",
    "source": "Plzeňský zpravodaj",
}
CHESS_ARTICLE = {"text": " ".join(CHESS), "title": "Schoolgirl wins chess title", "source": "Brackley Echo"}

COOKIES = "We use cookies to improve your experience on our site."
