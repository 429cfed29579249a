import zlib

import numpy as np

from models.architectures.baselines.config import Config
from models.core.bundle import ModelBundle, Runtime
from models.core.datatypes import Incident, Scores, list_sentences


def load(config: Config, runtime: Runtime) -> ModelBundle[Incident, Scores]:
    def score_incident(incident: Incident) -> Scores:
        sentences = list_sentences(incident)
        ranks = np.arange(len(sentences))
        if config.architecture == "random":
            # Seeded by the text, so that the same input always gets the same summary.
            text_seed = zlib.crc32("".join(sentences).encode())
            ranks = np.random.default_rng([config.seed, text_seed]).permutation(ranks)
        # The first three ranks reach the default threshold of 0.5.
        return Scores((2.5 / (2.5 + ranks)).astype(np.float32))

    return lambda incidents: [score_incident(incident) for incident in incidents]
