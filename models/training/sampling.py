"""Draws the examples of an epoch from several training files."""

from collections.abc import Sequence

import numpy as np

from models.common.errors import InputError


def draw_epoch[Example](
    files: Sequence[Sequence[Example]], shares: Sequence[float], rng: np.random.Generator
) -> list[Example]:
    """Return about as many examples as `files` hold, shuffled, with each file in proportion to `shares`.

    A file is repeated or subsampled to fill its share. With empty `shares`, every example is drawn once.
    """
    sizes = np.array([len(file) for file in files])
    counts = np.ceil(np.array(shares) / sum(shares) * sizes.sum()) if shares else sizes
    drawn = [
        file[index]
        for file, count in zip(files, counts, strict=True)
        for index in np.resize(rng.permutation(len(file)), int(count)).tolist()
    ]
    return [drawn[index] for index in rng.permutation(len(drawn))]


def check_shares(shares: Sequence[float], data: Sequence[str]) -> None:
    """Raise InputError unless `shares` is empty or has one number for each file of `data`."""
    if shares and len(shares) != len(data):
        raise InputError(
            "invalid_training_shares",
            f"training.shares has {len(shares)} numbers for {len(data)} files of data. "
            "Specify one for each file, or none.",
            shares=len(shares),
            files=len(data),
        )
