"""Czech quantity words. A final * allows any ending, and _ joins the words of a phrase."""

ENDINGS = "a e i o u y em ou ech ich ach um am im ami emi mi ove ovi ych ym ymi eho emu iho imi"
PERSON_ENDINGS = "anu ane istu iste antu anti entu enti niku aku aru ari elu ele cu ci oru ori ich ych"

_SIX_TO_TWELVE = "šest sedm osm devět deset jedenáct dvanáct"
_TEENS = "třináct čtrnáct patnáct šestnáct sedmnáct osmnáct devatenáct"
_TENS = "dvacet třicet čtyřicet padesát šedesát sedmdesát osmdesát devadesát"
_REGULAR = {
    **dict(enumerate(f"pět {_SIX_TO_TWELVE} {_TEENS}".split(), start=5)),
    **dict(zip(range(20, 100, 10), _TENS.split(), strict=True)),
}
_UNITS_FIRST = "jedna dvaa třia čtyřia pěta šesta sedma osma devěta"
NUMERALS: dict[float, str] = {
    **{value: f"{word} {word}i" for value, word in _REGULAR.items()},
    **{
        tens + unit: f"{prefix}{_REGULAR[tens]} {prefix}{_REGULAR[tens]}i"
        for tens in range(20, 100, 10)
        for unit, prefix in enumerate(_UNITS_FIRST.split(), start=1)
    },
    1: "jeden jedna jedno jednoho jednomu jednom jedním jedné jednu",
    2: "dva dvě dvou dvěma",
    3: "tři třech třem třemi",
    4: "čtyři čtyř čtyřech čtyřem čtyřmi",
    9: "devět devíti",
    10: "deset deseti desíti desítk* desítek",
    12: "dvanáct dvanácti tucet",
    100: "sto sta stě set stu stech stovk* stovek",
    1e3: "tisíc* tisícovk* tis",
    1e4: "desetitisíc*",
    1e5: "statisíc*",
    1e6: "milion* mil",
    1e9: "miliard* mld",
    1e12: "bilion*",
}
FRACTIONS = {
    0.25: "čtvrt",
    0.5: "půl",
    0.75: "tři_čtvrtě třičtvrtě",
    **{
        integer + 0.5: " ".join(f"{word}_a_půl" for word in NUMERALS[integer].split())
        for integer in range(1, 13)
    },
}

WORDS = {
    # Numbers
    "multiplier": """sto sta stě set stu stech stovk* stovek desítk* desítek tisíc* tisícovk* tis milion* mil
        miliard* mld bilion*""",
    "vague": """desítky desítek desítkám desítkách desítkami stovky stovek stovkám stovkách stovkami tisíce
        tisíců tisícům tisících tisícovky desetitisíc* statisíc* miliony milionů miliardy miliard""",
    "several": "několik několika pár",
    "range": "až - –",
    "between": "mezi",
    "at_least": "nejméně alespoň aspoň minimálně přinejmenším",
    "more_than": "přes nad více_než víc_než více_jak víc_jak přesáhl* překročil* přesahuje",
    "about": "asi zhruba přibližně kolem okolo cca odhadem",
    "nearly": "blíží_k blíží_ke téměř skoro bezmála necel* takřka",
    "at_most": "až nejvýše maximálně nanejvýš méně_než",
    # Tolls. An `active` cue precedes the victims, a `passive` one is either side, a `head` is their noun.
    "dead active": "zabil* zabije usmrtil* zastřelil* zavraždil* smrt smrti",
    "dead passive": """zemřel* umřel* zahynul* nepřežil* utonul* uhořel* utopil* zabit* usmrcen* zastřelen*
        zavražděn* podlehl* padl* o_život o_životy mrtv*""",
    "dead head": "mrtv* oběť obět* úmrtí",
    "dead head partial": "těl těla",
    "lives": "životů životy život",
    "loss": "vyžádal* stál* připravil* vyhasl*",
    "injured active": "zranil* poranil*",
    "injured passive": "zraněn* raněn* poraněn* se_zranil* utrpělo_zranění utrpěli_zranění utrpěly_zranění",
    "injured head": "zraněných zranění zraněné zraněného zraněný zraněnými zraněným raněných",
    "missing passive": "pohřešuj* pohřešován* nezvěstn*",
    "missing head": "pohřešovan* nezvěstn*",
    "displaced passive": """evakuov* evakuován* evakuoval* evakuovat evakuac* vysídlen* bez_domova
        bez_přístřeší bez_střechy o_domov* o_střechu opustit_domov* své_domovy svých_domovů""",
    "displaced head": "evakuovaných vysídlených",
    "toll": "počet počtu počty bilanc*",
    "reaches": "na k ke je byl činí dosáhl* dosahuje",
    # Who or what is counted
    "people": "lidí lidé lidi lidem lidmi lidech osob* člověk*",
    "person": """dět* dítě žen* muž* dív* dívek chlap* voják* vojáci policist* hasič* civilist* cestující*
        pasažér* obyvatel* řidič* člen* horník* horníci dělník* turist* student* žák* žáci čech* češi pacient*
        cestujících rukojmí*""",
    "unit": """% procent* km kilometr* metr* m cm centimetr* mm milimetr* hektar* tun* kg kilogram* litr*
        barel* stupeň stupň* stupně korun* kč dolar* eur* liber libr* bod* sekund* minut* hodin* den dny dní
        dnů dnech týden týdn* měsíc* rok* let lety letech""",
    "thing": """vrtulník* vrtulníci vlak* tank* reaktor* požár* obcí obce ulic* nemocnic* stanic* případ*
        incident*""",
    "currency": "$ € £",
    "magnitude": "magnitud* síle sílu síly",
    # Kinds of quantity
    "subset among": """včetně z_toho z_nich z_nichž mezi_nimi mezi_nimiž mezi_oběťmi mezi_mrtvými
        mezi_zraněnými""",
    "severity": "těžce vážně lehce kriticky středně těžk* vážn* lehk* kritick* na_místě v_nemocnici",
    "more": "další*",
    "new": "nov* přibyl*",
    "by": "o",
    "from": "z ze",
    "change": "stoupl* vzrostl* zvýšil* narostl* vystoupal* klesl* snížil* vyšplhal*",
    "earlier": """loni vloni předloni loňsk* tehdy původně původní* dříve předchozí* ročně každoročně denně
        průměrně průměru dotřes* minulý_rok minulý_měsíc minulém_roce podobn* jiném jiné""",
    "ago": "před",
    "since": "od",
    "forecast": "může mohl* mohou by pokud hrozí obává* obávají",
    "denial": "popřel* popírá vyvrátil* dementoval* odmítl* není_pravda",
    "aged": "věku",
    "old": "letý letá leté letého letou letých letému letým letí",
    "month": """leden ledna lednu únor* březen března březnu duben dubna dubnu květen května květnu červen
        června červnu červenec července červenci srpen srpna srpnu září říjen října říjnu listopad* prosinec
        prosince prosinci""",
    "clock": "seč selč gmt ráno večer odpoledne dopoledne",
    "at": "v ve kolem okolo",
    "when": "roce roku rok r od do v z letech",
    "label": "číslo čísle č linky linka lince letu boeing* airbus* paragraf* článek článku",
    # Grammar
    "auxiliary": "je jsou byl* bude budou se si už již zatím stále dosud",
    "clause": 'když kter* že ale zatímco protože kde kdy poté ; : ( ) " „ “',
    "comma": ", — –",
    "and": "a i nebo či",
    "function": "v ve na z ze do od o po při pro za u k ke s před podle mezi než to jeho její jejich",
}
