from models.architectures.coverage.config import Config
from models.architectures.coverage.scorer import Scorer
from models.core.bundle import ModelBundle, Runtime
from models.core.datatypes import Incident, Scores
from models.core.weights import read_weights


def load(config: Config, runtime: Runtime) -> ModelBundle[Incident, Scores]:
    scorer = Scorer(read_weights(config))
    return lambda incidents: [scorer.score_incident(incident) for incident in incidents]
