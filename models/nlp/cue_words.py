"""Patterns for the cue words of negation, hedging and attribution."""

import re

from models.nlp.tokenization import tokenize_words

# Each pattern is matched against one whole, lower-cased word.
_NEGATIONS = {
    "en": r"""no|not|never|none|nobody|nothing|nowhere|neither|nor|without|hardly|barely|unable|untrue
        |false(ly)?|den(y|ies|ied|ying|ials?)|refus(e|es|ed|ing)|reject(s|ed|ing)?|refut(e|es|ed)|fail(s|ed
        |ing)?|un(hurt|harmed|injured|founded|related|successful(ly)?)|acquitted|hoax""",
    "cs": r"""ne|ani|bez|nikdo|nikoho|nikomu|nic|nikdy|nikde|nikoliv?|nijak|žádn\w+|popř\w+|popír\w+|odmít\w+
        |vylouč\w+|vyvrát\w+|vyvrac\w+|dementov\w+|falešn\w+|nej(de|sou|sem|sme|ste|edná|ednal\w*|ist\w+)
        |ne(?!j|b[oe]|ž$|hod[aěuoyá]|hod$|moc|děl[eií]$|děln|rv|rost|s[eo]u?$|sl[aoiy]?$|ch[aá]|chť|uro|utr|on
        |tto|w|tan|pál|apol|závisl|ustál|dávn|dalek|celý|cel[éáo]|bezpeč|štěstí|pokoj|přátel|přítel|zvěstn
        |movit|jen|ga|ziskov|zaměstnan|zbytn|meck|kter|kolik)\w{2,}""",
}
_HEDGES = {
    "en": r"""alleg\w+|reportedly|apparent(ly)?|purported(ly)?|supposed(ly)?|presum\w+|possibl[ey]|probabl[ey]
        |potential(ly)?|perhaps|maybe|(un)?likely|may|might|could|would|should|suspect(s|ed)?|suspicion
        |accus\w+|believ\w+|thought|thinks?|fear(s|ed)?|seem\w*|appear(s|ed)?|expect\w*|rumou?r\w*|unconfirmed
        |unverified|unclear|preliminary|suggest\w*|if|unless|whether""",
    "cs": r"""údajn\w+|prý|zřejmě|patrně|pravděpodobn\w+|možn[áéýo]\w*|snad|nejspíš\w*|podezř\w+|obvin\w+
        |obviň\w+|domn[ěí]\w+|může|mohl[aoiy]?|mohou|měl[aoiy]?|by|kdyby|pokud|jestli(že)?|zda|zdá|obáv\w+
        |očekáv\w+|předběžn\w+|předpoklád\w+|spekul\w+|asi""",
}
_ATTRIBUTIONS = {
    "en": r"""said|says?|saying|told|tells?|according|claim(s|ed|ing)?|report(s|ed)?|stat(ed|ing)|announc(e|es
        |ed)|declar(es|ed)|insist(s|ed)?|argu(e|es|ed)|warn(s|ed)?|confirm(s|ed)?|admit(s|ted)?|wrote|writes
        |tweeted|cit(ed|ing)|quot(ed|ing)|testified|assert(s|ed)|estimates""",
    "cs": r"""podle|dle|uvedl\w?|uvád\w+|řekl\w?|řík\w+|sdělil\w?|tvrd[íi]l?\w?|oznámil\w?|informoval\w?
        |informuj\w|prohlásil\w?|napsal\w?|píš[eí]|dodal\w?|dodáv\w+|potvrdil\w?|potvrzuj\w|varoval\w?|varuj\w
        |přiznal\w?|upřesnil\w?|doplnil\w?|míní|hlás[íi]l?\w?|odhadl\w?|odhaduj\w""",
}
_CONTRACTED_NOT = re.compile(r"n['’]t\b|(?<=\bcan)not\b", re.IGNORECASE)


def _compile_patterns(patterns: dict[str, str]) -> dict[str, re.Pattern[str]]:
    return {lang: re.compile(pattern, re.VERBOSE) for lang, pattern in patterns.items()}


NEGATION, HEDGE, ATTRIBUTION = map(_compile_patterns, (_NEGATIONS, _HEDGES, _ATTRIBUTIONS))


def expand_contractions(text: str) -> str:
    """Return `text` with the "not" of "didn't" and "cannot" as a separate word."""
    return _CONTRACTED_NOT.sub(" not", text)


def find_negations(text: str, lang: str) -> list[str]:
    """Return the negation and denial words of `text`; none unless `lang` is Czech or English."""
    if lang not in NEGATION:
        return []
    return list(filter(NEGATION[lang].fullmatch, tokenize_words(expand_contractions(text))))
