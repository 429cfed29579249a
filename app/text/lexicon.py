"""Per-language word lists for the sentence splitter. Entries are lower case, without the final period."""

from dataclasses import dataclass
from functools import lru_cache

from models.nlp.tokenization import get_stop_words


def build_word_set(*word_lists: str) -> frozenset[str]:
    return frozenset(" ".join(word_lists).split())


@dataclass(frozen=True, slots=True)
class Lexicon:
    leading: frozenset[str]
    """Abbreviations that stand before a name or a term, and so never end a sentence."""
    trailing: frozenset[str]
    """Abbreviations that end a sentence only when a typical first word follows."""
    numbering: frozenset[str]
    """Abbreviations that a number follows. Elsewhere they are ordinary words: "No. 10", "He said no."."""
    starters: frozenset[str]
    """Words that have a capital only because a sentence starts with them."""
    has_ordinal_period: bool
    """Whether "3." means "third"."""


_LEADING = "mr mrs ms dr prof mgr mme mlle vs cf e.g i.e"
_TRAILING = "inc ltd co corp bros jr sr st mt ft ph.d al v"
_NUMBERING = "no nos nr vol p pp fig art tel ca max min"

_LEADING_BY_LANGUAGE = {
    "en": """messrs drs mx rev revd fr msgr hon rt sen sens rep reps gov govs pres amb atty supt insp det
        gen lt lieut col maj capt cpt sgt cpl pvt pfc spc adm cmdr cdr brig asst assoc viz approx""",
    "cs": """tzv např tj tzn resp popř příp mj vč zejm cca př srov viz ing bc bca mga mudr mvdr mddr judr
        phdr rndr paeddr pharmdr thdr rsdr doc arch akad gen genmjr genpor brig plk pplk mjr kpt npor
        por ppor nprap pprap npráp nstržm stržm rtm sv ul nám nábř tř okr pí mons čs fr angl lat něm býv zvl
        napr popr vc nam""",
    "sk": "tzv napr tj resp príp ing bc mudr judr phdr rndr doc gen plk mjr kpt sv ul nám",
    "pl": "tzw np m.in tj ul im św ks gen płk inż hab doc woj ok pt ds",
    "de": "bzw z.b d.h u.a sog ggf evtl inkl vgl hr fr hl bspw dipl ing mio mrd",
    "fr": "mm me pr ste av bd env",
    "es": "sr sra srta dra ud uds lic ing avda gral ee",
    "pt": "sr sra dra eng av exmo",
    "it": "sig dott avv ing on sen",
    "nl": "dhr mevr drs ir ing bijv o.a",
    "ru": "ул им проф акад тов св т.е т.к т.н напр",
    "uk": "вул ім проф акад св напр",
    "el": "κ κα δρ π.χ καθ αγ",
    "hi": "डॉ डा प्रो श्री",
    "ar": "د أ",
}
_TRAILING_BY_LANGUAGE = {
    "en": """ave blvd rd hwy dept univ assn plc llc esq etc govt jan feb apr aug sep sept oct nov dec
        ala ariz calif colo conn fla ga kan ky md mich minn mont neb nev okla tenn va vt wis wyo""",
    "cs": "mil mld tis spol csc drsc dis ml stol hl kr p r s č m n",
    "sk": "mil mld tis spol p r s č",
    "pl": "tys mln mld godz proc",
    "de": "str jh usw",
    "ru": "тыс млн млрд руб г гг",
    "el": "εκατ δισ",
}
_NUMBERING_BY_LANGUAGE = {
    "en": "mar jun jul est ch sec op pt ext",
    "cs": "čl odst písm str čp čj zn sb obr tab kap roč nar zák hod lit pol",
    "sk": "čl ods písm str",
    "de": "abs bd",
}
_STARTERS = {
    "en": """a about according after again all also although among an and another any anyone are as asked
        at based because before both but by can despite did do does during each earlier even every
        everyone few finally following for from further given had has have he her here his how however i
        if in instead is it its just last later let like many maybe meanwhile more moreover most much my
        nearly neither never nevertheless next no nobody none nor not nothing now of officials on once one
        only or other others our over people perhaps police several she since so some someone still such
        that the their then there therefore these they this those though three through thus to today two
        under unlike until was we were what when where whether which while who why with within without yes
        yesterday yet you your mr mrs ms dr""",
    "cs": """a aby ale ani ano asi až bez bude budou byl byla byli bylo byly celkem co což další dnes do
        dodal dodala dokonce dosud i já jak jako jde je jeho jejich její jen jenže ještě již jsou k kde kdo
        kdy když ke kromě kvůli letos loni má mají mezi mimo my na nad nakonec naopak například navíc ne
        nejen není než nicméně nyní o od on ona oni ovšem pak po pod podle pokud policie poté později pro
        proč proti proto protože právě před přes přesto při přitom s se stejně ta tak také takže tam tato
        te tehdy ten tento teď ti tím to toho tomu toto tu ty tyto u uvedl uvedla už v včera ve vedle více
        vše všechny všichni z za zatím zatímco ze zároveň během díky""",
}
_ORDINAL_STOP = build_word_set("cs sk pl de da no nn fi et lv hu sl hr bs sr tr is")


@lru_cache(maxsize=64)
def get_lexicon(lang: str) -> Lexicon:
    return Lexicon(
        leading=build_word_set(_LEADING, _LEADING_BY_LANGUAGE.get(lang, "")),
        trailing=build_word_set(_TRAILING, _TRAILING_BY_LANGUAGE.get(lang, "")),
        numbering=build_word_set(_NUMBERING, _NUMBERING_BY_LANGUAGE.get(lang, "")),
        starters=build_word_set(_STARTERS[lang]) if lang in _STARTERS else get_stop_words(lang),
        has_ordinal_period=lang in _ORDINAL_STOP,
    )
