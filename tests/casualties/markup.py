"""Builds casualty counts from marked-up mentions: "[12|dead] died, up from [9|dead previous]"."""

import re

from app.casualties.counts import extract_counts
from models.core.analysis import CountMention

_MENTION = re.compile(r"\[([^|\]]+)\|(\w+)(?: (\w+))?\]")


def parse_counts(markup, lang="en", probability=0.9):
    mentions = []
    for match in _MENTION.finditer(markup):
        start = len(_MENTION.sub(r"\1", markup[: match.start()]))
        mentions.append(
            CountMention(start, start + len(match[1]), match[2], match[3] or "total", probability)
        )
    return extract_counts(_MENTION.sub(r"\1", markup), lang, mentions)
