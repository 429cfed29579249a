import numpy as np

from models.architectures.bertscore.config import BertScore, BertScoreInput, Config
from models.core.bundle import ModelBundle, Runtime
from models.core.datatypes import Floats
from models.encoder.frozen import FrozenEncoder


def load(config: Config, runtime: Runtime) -> ModelBundle[BertScoreInput, list[BertScore]]:
    encoder = FrozenEncoder(runtime, config.encoder, max_tokens=config.max_tokens, int8=config.int8)

    def score_summaries(summaries: tuple[str, ...], references: tuple[str, ...]) -> list[BertScore]:
        distinct = list(dict.fromkeys(summaries + references))
        single_line_texts = [" ".join(text.split()) for text in distinct]
        vectors = dict(zip(distinct, encoder.embed_tokens(single_line_texts), strict=True))
        return [
            _average_scores(
                [_compute_bertscore(vectors[summary], vectors[reference]) for reference in references]
            )
            for summary in summaries
        ]

    return lambda inputs: [score_summaries(*texts) for texts in inputs]


def _average_scores(scores: list[BertScore]) -> BertScore:
    precision, recall, f1 = np.mean(scores, axis=0).tolist()
    return precision, recall, f1


def _compute_bertscore(summary: Floats, reference: Floats) -> BertScore:
    """Match each token greedily to the most similar token of the other text."""
    if not len(summary) or not len(reference):
        return 0.0, 0.0, 0.0
    cosines = summary @ reference.T
    precision, recall = float(cosines.max(axis=1).mean()), float(cosines.max(axis=0).mean())
    return precision, recall, 2 * precision * recall / (precision + recall)
