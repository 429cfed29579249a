"""The Pearson correlation of `sts-cluster`, before and after training.

python -m benchmarks.similarity DATA
"""

import sys
from pathlib import Path

import numpy as np

from models.architectures.similarity.config import Config
from models.architectures.similarity.dataset import read_pairs
from models.core.bundle import Runtime, load_bundle
from models.core.catalog import find_config
from models.core.datatypes import Document
from models.core.similarity_mapping import map_similarity
from models.encoder.frozen import FrozenEncoder

_SETS = ("cs-news-test", "en-stsb-test")


def main(data_directory: Path) -> None:
    config = find_config("sts-cluster")
    assert isinstance(config, Config)
    pretrained = FrozenEncoder(
        Runtime(), config.encoder, pooling=config.pooling, max_tokens=config.max_tokens
    )
    trained = load_bundle(config, Runtime())
    sys.stdout.write("| set | pairs | Pearson before | Pearson after |\n| --- | --: | --: | --: |\n")
    for name in _SETS:
        pairs = list(read_pairs(str(data_directory / "sts" / f"{name}.jsonl.xz")))
        sentences = tuple(sentence for pair in pairs for sentence in (pair.a, pair.b))
        cells = [name, f"{len(pairs):,}"]
        for vectors in (
            pretrained.embed_sentences(sentences),
            trained([(Document(sentences, name[:2]),)])[0].vectors,
        ):
            predicted = map_similarity((vectors[::2] * vectors[1::2]).sum(1), config.mapping)
            cells.append(f"{np.corrcoef(predicted, [pair.score for pair in pairs])[0, 1]:.3f}")
        sys.stdout.write(f"| {' | '.join(cells)} |\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
