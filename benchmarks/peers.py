"""Two open-source summarisers. Each runs in its own process and exchanges JSON lines."""

import json
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache, lru_cache
from time import perf_counter
from typing import Any, NamedTuple

LEXRANK = "sumy-lexrank"
BERT = "bert-extractive-summarizer"
PEERS = (LEXRANK, BERT)

type Length = Mapping[str, int]
"""`sentences` or `words`."""
type Summarize = Callable[[str, str, Length], Sequence[str]]


class PeerResult(NamedTuple):
    summaries: list[str]
    seconds: float
    """Measured inside the peer's process."""


def get_encoder_directory() -> str:
    from models.encoder.download import download_model
    from models.encoder.model_source import DEFAULT_ENCODER

    return str(download_model(DEFAULT_ENCODER, lambda progress: None))


@contextmanager
def start_peer(name: str) -> Iterator[Callable[[Sequence[str], str, Sequence[Length]], PeerResult]]:
    """Yield a function of an incident's texts, their language and the requested lengths."""
    command = [sys.executable, "-P", __file__, name, get_encoder_directory() if name == BERT else ""]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def request_summaries(texts: Sequence[str], lang: str, lengths: Sequence[Length]) -> PeerResult:
            assert process.stdin and process.stdout
            process.stdin.write(json.dumps(["\n\n".join(texts), lang, lengths]) + "\n")
            process.stdin.flush()
            if not (line := process.stdout.readline()):
                sys.exit(f"{name} failed. Is the dependency group `bench` installed?")
            return PeerResult(*json.loads(line))

        yield request_summaries


def _count_words(sentences: Sequence[object]) -> int:
    return sum(len(str(sentence).split()) for sentence in sentences)


class _Tokenizer:
    """sumy's own needs a download from NLTK. This one has perex's sentence boundaries and NLTK's words."""

    def __init__(self, lang: str) -> None:
        from nltk.tokenize import NLTKWordTokenizer

        self.language = lang
        self._words = NLTKWordTokenizer()

    def to_words(self, sentence: str) -> list[str]:
        return [word for word in self._words.tokenize(sentence) if word[0].isalpha()]


def _load_lexrank() -> Summarize:
    from sumy.models.dom import ObjectDocumentModel, Paragraph, Sentence
    from sumy.nlp.stemmers import Stemmer
    from sumy.summarizers.lex_rank import LexRankSummarizer
    from sumy.utils import get_stop_words

    from app.text.segmentation.pipeline import split_article

    @cache
    def get_summarizer(lang: str) -> Any:
        """Return a summariser with sumy's stemmer and stop words for `lang`, where sumy includes them."""
        summarizer = LexRankSummarizer()
        with suppress(LookupError, ValueError):
            Stemmer(lang)("test")
            summarizer = LexRankSummarizer(Stemmer(lang))
        with suppress(LookupError):
            summarizer.stop_words = get_stop_words(lang)
        return summarizer

    def summarize(text: str, lang: str, length: Length) -> list[str]:
        def select_within_budget(best_first: Sequence[Any]) -> list[Any]:
            selected, remaining_words = [], length["words"]
            for rated in best_first:
                if (cost := _count_words([rated.sentence])) <= remaining_words:
                    selected.append(rated)
                    remaining_words -= cost
            return selected

        tokenizer = _Tokenizer(lang)
        sentences = [Sentence(sentence.clean, tokenizer) for sentence in split_article(text, lang).sentences]
        document = ObjectDocumentModel([Paragraph(sentences)])
        return list(map(str, get_summarizer(lang)(document, length.get("sentences") or select_within_budget)))

    return summarize


def _load_bert(directory: str) -> Summarize:
    import torch
    import transformers

    transformers.logging.disable_progress_bar()
    model = transformers.AutoModel.from_pretrained(directory, output_hidden_states=True, dtype=torch.float32)
    tokenizer = transformers.AutoTokenizer.from_pretrained(directory)
    # It imports two classes that transformers 5 no longer has, and never uses them with a custom model.
    vars(sys.modules["transformers"]).update(TransfoXLModel=None, TransfoXLTokenizer=None)
    from spacy.util import get_lang_class
    from summarizer import Summarizer
    from summarizer.text_processors.sentence_handler import SentenceHandler

    summarizer = Summarizer(custom_model=model.requires_grad_(False), custom_tokenizer=tokenizer)
    # It has no budget of words, so several counts of sentences are tried on the same vectors.
    vectors = lru_cache(maxsize=1)(summarizer.model)
    summarizer.model = lambda sentences: vectors(tuple(sentences))
    splitter = cache(lambda lang: SentenceHandler(get_lang_class(lang)))

    def summarize(text: str, lang: str, length: Length) -> list[str]:
        if not (sentences := splitter(lang)(text)):
            return []
        count = length.get("sentences") or length["words"] * len(sentences) // _count_words(sentences) + 2
        while True:
            selected: list[str] = summarizer.cluster_runner(sentences, num_sentences=count)[0]
            if count == 1 or _count_words(selected) <= length.get("words", sys.maxsize):
                return selected
            count -= 1

    return summarize


def _serve_requests(name: str, directory: str) -> None:
    summarize = _load_bert(directory) if name == BERT else _load_lexrank()
    for line in sys.stdin:
        text, lang, lengths = json.loads(line)
        started = perf_counter()
        summaries = ["\n".join(summarize(text, lang, length)) for length in lengths]
        sys.stdout.write(json.dumps([summaries, perf_counter() - started]) + "\n")
        sys.stdout.flush()


if __name__ == "__main__":
    _serve_requests(*sys.argv[1:])
