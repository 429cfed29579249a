"""Boilerplate patterns, matched against lower-cased sentences.

A topic alone never matches, since news can be about cookies or subscriptions: each pattern
is a label, an imperative addressed to the reader, or the site's reference to itself.
"""

from enum import Enum, auto


class Kind(Enum):
    NOTICE = auto()
    """Cookies, subscriptions, copyright and other words from the site to its reader."""
    CAPTION = auto()
    TEASER = auto()
    """A pointer to another story."""
    BYLINE = auto()
    """Who wrote it, or when."""
    CONTROL = auto()
    """A button or a menu item."""
    ADVERT = auto()
    POST = auto()
    """The signature of an embedded tweet or the like."""
    COMMENTS = auto()
    REPLY = auto()
    OUTSIDE_BODY = auto()
    """Marked only by its position in a full page."""
    OTHER = auto()


_NETWORK = (
    r"(?:facebooku?|twitteru?|x|linkedinu?|whatsappu?|instagramu?|youtube|pinterest|reddit|messenger"
    r"|telegram|threads|bluesky|tiktoku?|flipboard|e-?mail(?:em)?|rss)"
)
_RELATED = (
    r"read (?:also|more|next|on)|also (?:read|see)|see (?:also|more)|related(?: \w+)?|more(?: on this)?|watch"
    r"|don['’]t miss|recommended(?: \w+){0,2}|you (?:may|might) (?:also )?(?:like|be interested in)|up next"
    r"|most (?:read|popular|viewed)|trending(?: now)?|further reading|more (?:stories|news|coverage)"
    r"|(?:pře)?čtěte (?:si )?(?:také|též|i|více|dále?)|(?:psali jsme|více)(?: (?:zde|k tématu|o tématu))?"
    r"|(?:více|dále) čtěte(?: zde)?|k tématu"
    r"|související(?: \w+)?|mohlo by vás (?:také )?zajímat|doporučujeme|nepřehlédněte|nejčtenější(?: \w+)?"
    r"|další (?:články|zprávy)|podívejte se(?: také)?|poslechněte si|čítajte (?:tiež|viac)"
    r"|(?:à |a )?lire aussi|lesen sie auch|mehr zum thema|lea también|leia também|czytaj (?:też|także)"
)
_PICTURE = (
    r"(?:(?:file |main |cover )?(?:photo(?:graph)?|image|pic(?:ture)?|illustration|video|graphic)s?"
    r"(?: (?:credit|source|caption|copyright|illustration)s?)?|credits?|caption|pictured"
    r"|(?:ilustrační |archivní |úvodní )?(?:foto(?:grafie|galerie)?|snímek|ilustrace|grafika)|repro(?:foto)?"
    r"|(?:autor|zdroj) (?:fotografie|fota|snímku|obrázku)|bild|crédit photo)"
)
_PICTURE_AGENCY = (
    r"(?:getty(?: images)?|ap photo|epa(?:-efe)?|shutterstock|alamy|istock|unsplash|pixabay|pexels|flickr"
    r"|wikimedia(?: commons)?|profimedia(?:\.cz)?|depositphotos)"
)
_AGENCY = rf"(?:{_PICTURE_AGENCY}|ap|afp|reuters|pa(?: wire| media)?|čtk|mafra)"
_JOURNALIST = (
    r"(?:correspondent|reporter|editor|writer|columnist|redaktor(?:ka)?|reportér(?:ka)?|zpravodaj\w*)"
)
# An order to the reader is a notice when it is about the site, and advice when it is about anything else.
_ORDER = (
    r"(?:please )?(?:get|join|create|download|try|start|unlock|become|add|consider|donate|register|make|stay"
    r"|keep|listen to|upgrade|tell us|send us|help us|support us|never miss|don['’]t miss|want|enjoy(?:ing)?"
    r"|\w{2,}(?:ěte|[^aeiouyáéíýů]te)|chcete|zbývá vám)\b"
)
_THE_SITE = (
    r"\b(?:(?:free|our|an?) (?:\w+ )?(?:newsletter|briefing)|free (?:account|trial)"
    r"|(?:unlimited|full|digital) access|(?:this|the full) (?:article|story)|(?:stories|articles) like this"
    r"|our (?:\w+ ){0,2}(?:app|channel|journalism|newsroom|podcast|coverage|reporting|stories)"
    r"|(?:latest|breaking|top) (?:news|stories)|a (?:\w+ )?donation (?:today|now)|google (?:news|zpráv)"
    r"|člán(?:ek|k[uůy])\b|předplatn|bez reklam|přístup (?:už|již|ke? (?:vš|cel))"
    r"|n[aá]š\w* (?:\w+ )?(?:aplikac|kanál|podcast|redakc|web))"
)

# The whole of a short sentence, less the punctuation around it.
LABELS = {
    Kind.ADVERT: r"""advert(?:isement|ising)?s?|ads?|sponsored(?: \w+){0,3}|paid content|promoted(?: \w+)?
        |(?:advertisement\W+)?(?:(?:story|article|content) continues?d?|scroll (?:down )?(?:to|for)|continue
        reading)(?: [\w ]{1,40})?|skip ad(?:vertisement)?|reklama|inzerce|komerční sdělení|placený obsah
        |(?:článek|text) pokračuje(?: \w+){0,3}|pokračování (?:článku|pod reklamou)|anzeige|werbung
        |publicité|publicidade?""",
    Kind.COMMENTS: r"""(?:(?:view|show|all|reader|\d+) ){0,2}(?:comments?|responses)(?: \(?\d+)?
        |(?:leave|add|post|write) a (?:comment|reply)|join the (?:conversation|discussion)
        |(?:vstoupit do )?disku[sz]e(?: (?:k|pod) článk\w+)?(?: \(?\d+(?: \w+)?)?|komentáře(?: \(?\d+)?
        |\d+ (?:komentář|příspěv)\w+|přidat komentář""",
    Kind.REPLY: r"(?:like\W+)?(?:reply|odpovědět|reagovat)(?:\W+(?:\d+|like|share|report|nahlásit|sdílet))*",
    Kind.TEASER: rf"{_RELATED}|more (?:from|on|in|about)(?: \w+){{0,3}}",
    Kind.CAPTION: rf"""{_PICTURE}(?: \d+ ?(?:of|ze?|/) ?\d+)?|{_AGENCY}
        |(?:enlarge|hide|toggle|view) (?:image|photo|caption|gallery)""",
    Kind.CONTROL: rf"""(?:(?:{_NETWORK}|share|tweet|print|save|copy link|home|menu|search|subscribe(?: now)?
        |(?:sign|log) ?(?:in|up|out)|register|newsletters?|(?:contact|about)(?: us)?|privacy(?: policy)?|close
        |terms(?: of (?:use|service)| (?:and|&) conditions)?|(?:cookie|privacy) (?:policy|settings|notice)
        |(?:accept|reject|allow|manage)(?: all)?(?: cookies| preferences)?|sitemap|careers|advertise
        |back to top
        |skip to(?: main)? \w+|loading|learn more|show more|sdílet|sdílejte|tweetnout|(?:vy)?tisk(?:nout)?
        |uložit|domů|(?:vy)?hledat|hledání|(?:přihlásit|odhlásit)(?: se)?|přihlášení|registrace|předplatné
        |předplatit|kontakty?|o nás|zavřít|(?:hlavní|úvodní) str[aá]nk?a|nastavení(?: cookies| soukromí)?
        |(?:ne)?souhlasím|rozumím|(?:přijmout|odmítnout|povolit) vše|ochrana (?:osobních údajů|soukromí)
        |(?:přejít|přeskočit) na \w+(?: \w+)?|z?kopírovat (?:odkaz|url)|zobrazit více)\b\W*+)++
        |(?:share|print|e-?mail|save|follow|tweet)(?: (?:this|us|it))?(?: (?:article|story|page|post))?
        (?: (?:on|via|with|to|by) (?:{_NETWORK}|a friend))?
        |(?:sdílet|sdílejte|poslat|vytisknout|uložit)(?: článek)?(?: (?:na |přes )?{_NETWORK})?""",
    Kind.BYLINE: rf"""by|\d+[- ]min(?:ute)?s? read|\d+ minut\w* čtení|(?:doba|délka) čtení\W+\d+ \w+
        |\w+ (?:\w\.? )?[\w'’-]+(?:,| \|) (?:{_AGENCY}|(?:(?!an? |the )\w+ ){{0,3}}{_JOURNALIST})""",
    Kind.OTHER: r"""this page (?:is |has been )?intentionally left blank|view this post on \w+
        |(?:https?://|www\.)\S+|\S+@\S+|[@#]\w+(?: [@#]\w+)*""",
}

# How a sentence of any length begins.
PREFIXES = {
    Kind.TEASER: rf"(?:{_RELATED}) ?(?::|\||>>|»|→)|see also [-–—]|read also |(?:pře)?čtěte (?:si )?také\b",
    Kind.CAPTION: rf"""{_PICTURE} ?[:|]|(?:image|media|photo) (?:caption|copyright|source,|credit)
        |(?:photo(?:graph)?|image|picture|illustration)s?(?: illustration)? (?:by|courtesy|via)
         (?!an? |the (?!associated))(?:\S++ ?){{1,7}}$
        |file(?: photo)? ?[-–—:] |courtesy of (?:\S++ ?){{1,5}}$
        |in this [\w .,]{{5,40}} (?:photo|image)\b|(?:ilustrační|archivní) (?:foto|snímek|fotografie)\W*$
        |(?:clockwise )?from (?:top )?left(?: to right)? ?[:,]|left to right ?[:,]|zleva ?:
        |an? (?:general|aerial) view (?:of|shows) |(?:source|zdroj) ?: ?{_PICTURE_AGENCY}\W*$
        |(?:fig(?:ure|\.)|table|chart|obr(?:ázek|\.)|graf|tab(?:ulka|\.))(?: č\.)?
         \d[\d.]{{0,4}}(?::|\.$| [–—-] )
        |credit(?:\.\.\.|…)|(?:supplied|handout)\)$""",
    Kind.BYLINE: r"""(?:authors?|writer|reporter|words|autor(?:ka|ři|ky)?(?: článku)?
        |text|napsala?|připravila?) ?:
        |additional reporting by |(?:reporting|writing|editing) by (?:.*(?:writing|editing) by |.{3,80}[^.]$)
        |(?:written|edited|posted|compiled) by (?:\S++ ?){1,9}(?<!\.)$
        |(?:page )?(?:first |last )?
        (?:published|updated|posted|modified|publikováno|aktualizováno|vydáno) ?:?
         (?:on |at )?(?:\w+\W+){0,2}\d.{0,70}[^.]$""",
    Kind.OTHER: r"""(?:sources?|zdroje?|tags|topics|filed under|štítky|témata|klíčová slova) ?:
        (?:.{0,120}[^.]|.{0,25})$
        |editor(?:['’]s|s['’]) note ?:|pozn(?:ámka|\.) redakce ?:
        |(?:home|domů|úvod|hlavní stránka) ?[>»›/] |autor(?:ka)? (?:je|působí) .{0,90}[^.]$""",
    Kind.NOTICE: r"""©|to (?:view|watch|play) this (?:video|content)|(?:sorry, )?your browser (?:does|is|can)
        |(?:donate now|comments are closed)\W*$|send (?:us )?(?:your )?tips to \S+@
        |(?:for more\b.{0,40} )?(?:follow|sledujte) (?:\S++ ){1,4}(?:(?:on|na) (?:facebook|instagram|twitter)
        |for (?:more|the latest)\b)
        |cancel any ?time\W*$
        |we and our (?:\w+ ){0,2}(?:partners|vendors)\b.{0,90}(?:data|device|information)
        |this (?:site|website) is protected by|we ask for your (?:permission|consent)
        |this (?:article|page) contains content (?:provided|from)
        |the (?:views|opinions) (?:and opinions )?expressed (?:in this|here|are)
        |our (?:\w+ )?(?:journalism|reporting|newsroom)\b.{0,60}\b(?:you|your|readers)\b
        |(?:e-?mail|contact|reach|follow) (?:him|her|them|the \w+) (?:at|on) .{0,20}@
        |(?:tento )?článek (?:je součástí (?:placen|předplat|prémiov)|si (?:také )?můžete)|přispějte nám
        |\(c\) ?\d{4}|copyright (?:©|\(c\)|\d{4})|(?:please )?(?:click|tap) (?:here|on|to|the)\b
        |(?:please )?(?:subscribe|sign up|register|log in|sign in)(?: (?:now|today|here))?(?: to| for| and
        |[.!:,])
        |follow (?:us|me|him|her|@|[\w .'’]{1,40} on (?:twitter|facebook|instagram|x\b))|like us on
        |already (?:a (?:subscriber|member)|have an account|subscribed|registered)|not (?:yet )?a subscriber
        |become a (?:subscriber|member|supporter)|(?:download|get) (?:our|the) (?:[\w.]+ ){0,3}app\b
        |support (?:our|local|independent|quality|trusted) (?:\w+ )?(?:journalism|reporting|work)
        |to (?:continue|keep) reading|(?:enjoy(?:ed|ing)?|liked?) this (?:article|story)|thanks? (?:you )?for
         (?:reading|subscribing|signing up)|(?:have|got) a (?:news )?(?:tip|story)\b|share this\b
        |this (?:article|story|content|post) (?:is (?:only |available |reserved |exclusive )+(?:for|to)
        |(?:was )?(?:originally|first) (?:appeared|published)|has been updated|is for subscribers)
        |(?:you(?: have|['’]ve)) (?:reached|read|\d+|one|two|three) .{0,30}(?:articles?|limit|stories)
        |your (?:privacy is|e-?mail address will)|we (?:value|care about
        |respect) your privacy
        |by (?:continuing|clicking|using|signing up|subscribing|submitting|browsing)\b.{0,90}\byou\b
        |(?:please )?(?:enable|disable|turn off) (?:javascript|your ad)|e-?mail to a friend
        |(?:watch|see|read|view) .{0,120}»$
        |(?:předplaťte|odebírejte|klikněte|zaregistrujte se (?:zdarma|k odběru)
        |staňte se (?:naším )?(?:předplatitel|členem klubu))
        |přihlaste se (?:k odběru|k našemu|a čtěte|zde)|(?:sledujte|podpořte) (?:nás|naši|náš|nezávisl
        |kvalitní)
        |(?:kupte|pořiďte|aktivujte|vyzkoušejte) (?:si )?(?:\w+ ){0,2}(?:předplatné|premium)|sdílejte\b
        |stáhněte si (?:naši |mobilní )+aplikaci|(?:máte|jste) (?:už |již )?(?:předplat|účet)|líbil se vám
        |(?:už|již) (?:máte|jste) (?:předplat|účet)|(?:našli|objevili|narazili) jste (?:v článku |v textu
         |na )*chybu
        |(?:tento |celý |zbytek )?člán(?:ek|ku) (?:je|si mohou)\b.{0,40}(?:předplatitel|zamčen|premium)
        |chcete (?:číst|dočíst|článek dočíst)|dočtěte|nenechte si ujít|váš prohlížeč|máte tip\b
        |(?:používáním|pokračováním|kliknutím|odesláním|přihlášením)\b.{0,90}(?:souhlasíte|vyjadřujete
        |udělujete)
        |vážíme si vašeho soukromí|(?:záleží nám na|respektujeme) vaše\w* soukromí"""
    + rf"|{_ORDER}.{{0,100}}?{_THE_SITE}",
}

# News gives no year for this week's events, but a caption does.
_WIRE_CAPTION = r"\d, (?:19|20)\d\d\b[^\"”]{0,60}$"

# Phrases anywhere in a sentence. Each is looked for only where its cue, a plain string, occurs.
CUES: dict[str, tuple[Kind, str]] = {
    "cookie": (
        Kind.NOTICE,
        r"""\b(?:we(?: and our(?: \w+)? partners)?(?: also)? (?:use|store|set|place)
        |(?:this|our) (?:web ?)?site (?:uses|stores|sets)|(?:po|vy)užíváme|ukládáme|potřebujeme
        |(?:tento|náš|tyto|naše|tato) (?:web\w*|stránk\w+|server)(?: stránk\w+)? (?:po|vy)užív\w+
        |souhlasíte|můžete|wir verwenden|nous utilisons|utilizamos|usamos|používame)\b.{0,120}cookie
        |\bour (?:use of )?cookies? (?:policy|notice|settings)|our use of cookies|your cookie (?:settings
        |pref|choice)
        |cookies?\b.{0,80}(?:\b(?:your (?:\w+ )?experience|help us|(?:po|vy)užíváme|souhlasíte|můžete
        |nám pomáh))""",
    ),
    "newsletter": (
        Kind.NOTICE,
        r"""^(?:get|join|receive|try|want|sign|subscribe|never miss|stay|přihlaste|chcete
        |dostávejte)\b.{0,90}newsletter
        |\b(?:to|for) our (?:\w+ ){0,3}newsletter|\b(?:náš|naš\w+) (?:\w+ )?newsletter""",
    ),
    "your inbox": (Kind.NOTICE, r"\b(?:to|in|into) your inbox"),
    "subscri": (
        Kind.NOTICE,
        r"you can unsubscribe|please subscribe|subscribe (?:now|today|here)\b",
    ),
    "click here": (Kind.NOTICE, r"click here"),
    "rights reserved": (Kind.NOTICE, r"all rights reserved"),
    "may not be": (
        Kind.NOTICE,
        r"this (?:material|content|article) may not be (?:published|reproduced)",
    ),
    "contributed": (Kind.OTHER, r"contributed (?:to this (?:report|story|article)|reporting)\b"),
    "affiliate": (
        Kind.NOTICE,
        r"\b(?:we|our site) may (?:earn|receive)|contains? affiliate links",
    ),
    "reached at": (Kind.OTHER, r"(?:can|may) be reached at \S+@"),
    "privacy policy": (Kind.NOTICE, r"\bour (?:\w+ ){0,4}privacy policy"),
    "vyhrazena": (Kind.NOTICE, r"práva (?:jsou )?vyhrazena"),
    "archivován": (Kind.OTHER, r"příspěvek archivován"),
    "podpor": (Kind.NOTICE, r"(?:žurnalistik|novinařin|redakc).{0,60}\bvaš\w+ podpo[rř]"),
    "(@": (
        Kind.POST,
        r"""(?:^|\s)[—–-] ?[^—–]{1,60}\(@\w+\),? (?:\w+\.? ){1,2}(?:\d+, )?\d{4}$
        |^a (?:post|photo|video) (?:shared|posted) by """,
    ),
    "pic.twitter.com/": (Kind.POST, r"pic\.twitter\.com/\w+$"),
    "©": (Kind.NOTICE, r"© ?(?:copyright|\d{4})"),
    "foto": (
        Kind.CAPTION,
        r"(?:[|(/] ?(?:repro)?foto(?:grafie)? ?:|\(ilustrační foto| foto: (?:\S++ ?){1,6}$)",
    ),
    "snímek": (Kind.CAPTION, r"\((?:ilustrační|archivní) snímek"),
    "photo": (
        Kind.CAPTION,
        r"[|(] ?(?:\w+ )?photo(?:graph)?(?: credit)?(?: ?[:/]| by| courtesy| via)[^.]{0,80}\W*$",
    ),
    "credit:": (Kind.CAPTION, r"credit: (?:\S++ ?){1,8}$"),
    "getty": (Kind.CAPTION, r"(?:[/|(]|via) ?getty images\W*(?:\w+\W*)?$"),
    "/": (
        Kind.CAPTION,
        # Agencies alone, as in "(Reuters/AP)", sign the story itself.
        rf"""^(?!\(?{_AGENCY}(?: ?/ ?{_AGENCY})+\W*$)
        (?:.*\([^()/]{{3,40}}/ ?{_AGENCY}\)\W*$|.*/ ?{_AGENCY}$|\(?{_AGENCY} ?/(?:\S++ ?){{1,4}}$)""",
    ),
    # Who stands where in a picture. "Far left" and "centre right" may be politics.
    ")": (
        Kind.CAPTION,
        r"""\w \((?:(?:pictured|second|third|top|bottom|front|back)(?: from)?,? )?
        (?:left|right|cent(?:re|er)|front|vlevo|vpravo|uprostřed|\w+ z(?:leva|prava))\)""",
    ),
    ", left,": (Kind.CAPTION, _WIRE_CAPTION),
    ", right,": (Kind.CAPTION, _WIRE_CAPTION),
    ", center,": (Kind.CAPTION, _WIRE_CAPTION),
}

# What sites talk to their readers about, in any words. It counts only in a story about something else.
SITE_TOPICS = ("cookie", "subscri", "předplat", "newsletter", "journalism", "žurnalistik", "privacy settings")
SITE_VOICE = r"""^(?=.{0,120}$).*\b(?:you|your|our|please|log in|sign in|this (?:web ?)?site
    |(?:this|subscriber-only) (?:story|article)|vás|vám|[nv][aá]š\w*|t(?:ato|yto) stránk\w+|tento web|článek
    |\w{2,}[ěíábcdhjlmnprvzčďřšťž]te)\b"""

# Words that a line giving only a date or a time may hold.
TIME_WORDS = r"""jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?
    |oct(?:ober)?|nov(?:ember)?|dec(?:ember)?|(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?
    |[ap]\.?m|[ecmp][sd]?t|gmt|utc|[bi]st|ces?t|seč|selč|st|nd|rd|th|at|on|of|today|yesterday|ago
    |(?:second|min(?:ute)?|h(?:ou)?r|day|week)s?|h|first|last|published|updated|posted|modified
    |ledna|února|března|dubna|května|června|července|srpna|září|října|listopadu|prosince|pondělí|úterý|středa
    |čtvrtek|pátek|sobota|neděle|dnes|včera|ve?|před|minutami|hodinami|dny|hod|aktualizováno|aktualizace
    |publikováno|vydáno"""

REPORTED_SPEECH = r"""\b(?:said|says|told|wrote|according to|reads|řekla?|uvedla?|uvádí|říká|dodala?|napsala?
    |tvrdí|vyzvala?|stojí v)\b"""
ADDRESSES_READER = r"""\b(?:you|your|we|our|vás|vám|v[aá]š\w*|nás|nám|n[aá]š\w*|\w+(?:[íá]te|[djž]ete
    |[jž]eme|áme|íme)
    |cookies?)\b"""
# Boilerplate only when the author's address or the like follows.
BIOGRAPHY = rf"(?:[\w.'’-]+ ){{2,3}}(?:covers|writes|reports|(?:is|je) .{{0,60}}{_JOURNALIST})"
