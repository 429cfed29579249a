from collections.abc import Sequence

import numpy as np

from models.architectures.selector.config import Config
from models.architectures.selector.network import FEATURE_GROUPS, compute_scores, standardize_inputs
from models.core.bundle import ModelBundle, Runtime
from models.core.selector import SelectorInputs, SelectorScores
from models.core.weights import build_weights_error, read_weights


def load(config: Config, runtime: Runtime) -> ModelBundle[SelectorInputs, SelectorScores]:
    weights = {name: tensor.astype(np.float32) for name, tensor in read_weights(config).items()}

    def score_request(inputs: SelectorInputs) -> SelectorScores:
        if any(getattr(inputs, name).shape[-1] != len(weights[f"{name}_mean"]) for name in FEATURE_GROUPS):
            raise build_weights_error(config, "they were trained on other features")
        return compute_scores(weights, standardize_inputs(weights, inputs))

    def score_requests(requests: Sequence[SelectorInputs]) -> list[SelectorScores]:
        return [score_request(inputs) for inputs in requests]

    return score_requests
