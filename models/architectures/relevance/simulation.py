"""Simulates many emission policies on one topic in a vectorised pass, for training."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from models.architectures.relevance.novelty import REPEAT_OVERLAP, build_features, compute_retention
from models.architectures.relevance.stream_features import STEM_COLUMNS, FloatArray, StreamFeatures
from models.datasets.trec.corpus import PoolSentence, Topic
from models.nlp.sentence_analysis import analyze_sentence

type BoolArray = NDArray[np.bool_]
type Policies = Callable[[FloatArray], BoolArray]
"""Maps one feature row per policy to whether that policy emits the sentence."""


class SimulationStep(NamedTuple):
    candidate_index: int
    sentence: PoolSentence
    features: FloatArray
    is_repeat: BoolArray
    emitted: BoolArray


class TopicSimulation:
    """Yields for each policy the features that its own `UpdateHistory` would compute."""

    def __init__(self, topic: Topic) -> None:
        stream = StreamFeatures(topic.query)
        self._sentences, self._candidates = [], []
        for document in topic.iterate_documents():
            stream.start_article(document[0].time, "en")
            for sentence in document:
                if candidate := stream.add_sentence(
                    analyze_sentence(sentence.text, "en", sentence.time), sentence.number
                ):
                    self._sentences.append(sentence)
                    self._candidates.append(candidate)
        term_ids: dict[int, int] = {}
        self._terms = [
            np.array([term_ids.setdefault(t, len(term_ids)) for t in c.terms]) for c in self._candidates
        ]
        self._vocabulary_size = len(term_ids)
        stems = csr_array(
            (
                np.concatenate(
                    [[], *(candidate.values[:, STEM_COLUMNS.start] for candidate in self._candidates)]
                ),
                np.concatenate([np.zeros(0, int), *self._terms]),
                np.cumsum([0, *map(len, self._terms)]),
            ),
            shape=(len(self._terms), self._vocabulary_size),
        )
        shared_counts = (stems @ stems.T).toarray()
        self._overlaps = (shared_counts / shared_counts.diagonal()).astype(np.float32)

    def run_policies(
        self, policies: Policies, policy_count: int, candidate_indices: Iterable[int] | None = None
    ) -> Iterator[SimulationStep]:
        """Offer `policy_count` policies each candidate in order, or only those at `candidate_indices`."""
        emission_times = np.full((self._vocabulary_size, policy_count), -np.inf)
        overlaps = np.zeros((policy_count, len(self._candidates)), np.float32)
        update_counts, article_update_counts, last_emission_index = (
            np.zeros(policy_count),
            np.zeros(policy_count),
            np.full(policy_count, -1),
        )
        article_index, timestamp = -1, -np.inf
        for candidate_index in (
            range(len(self._candidates)) if candidate_indices is None else candidate_indices
        ):
            candidate, terms = self._candidates[candidate_index], self._terms[candidate_index]
            if candidate.article_index != article_index:
                article_update_counts[:] = 0
                update_counts *= compute_retention(candidate.timestamp - timestamp)
                article_index, timestamp = candidate.article_index, candidate.timestamp
            history_features = np.array(
                [
                    overlaps[:, candidate_index],
                    update_counts,
                    article_update_counts,
                    candidate_index - last_emission_index,
                ]
            ).T
            features = build_features(candidate, emission_times[terms].T, history_features)
            is_repeat = overlaps[:, candidate_index] >= np.float32(REPEAT_OVERLAP)
            emitted = policies(features) & ~is_repeat
            if emitted.any():
                emission_times[terms[:, None], np.flatnonzero(emitted)] = timestamp
                overlaps[emitted] = np.maximum(overlaps[emitted], self._overlaps[candidate_index])
                update_counts += emitted
                article_update_counts += emitted
                last_emission_index[emitted] = candidate_index
            yield SimulationStep(
                candidate_index, self._sentences[candidate_index], features, is_repeat, emitted
            )


@lru_cache(maxsize=64)
def get_simulation(topic: Topic) -> TopicSimulation:
    """Return the simulation of `topic`. It is cached, so that cross-validation folds share it."""
    return TopicSimulation(topic)
