"""Finds the kinds of disaster that a text names, in Czech and English."""

import re

from models.nlp.quantities.lexicon import fold_case_and_accents

_EVENT_TYPE = re.compile(
    r"""\b(?:(?P<fire_or_explosion>(?:wild)?fires?\b|blaze|pozar|explo[sdz]|blast|bomb|vybuch)
    |(?P<crash>crash|colli[sd]|derail|nehod|havar|sraz[kc]|vykolej)|(?P<earthquake>(?:earth)?quake|zemetres)
    |(?P<weather>flood|povod(?:en|n[ei])|zaplav|storm|hurricane|typhoon|tornad|bour[ek]|hurikan|tajfun|vichri)
    |(?P<shooting>shooting|gunm[ae]n|strel[bc]|strelec)|(?P<slide>avalanche|landslide|lavin|sesuv))""",
    re.VERBOSE,
)


def find_event_types(text: str) -> frozenset[str]:
    return frozenset(str(match.lastgroup) for match in _EVENT_TYPE.finditer(fold_case_and_accents(text)))
