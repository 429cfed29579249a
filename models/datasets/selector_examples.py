"""The selector's training examples, and their file format: safetensors, with one name prefix for each."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from safetensors.numpy import load_file, save_file

from models.core.extract_search import Extracts, SearchProblem
from models.core.selector import SelectorInputs


class SelectorExample(NamedTuple):
    problem: SearchProblem
    """With the scores of the rules alone."""
    inputs: SelectorInputs
    choices: Extracts
    """The extracts that an editor accepts."""


def write_examples(path: Path, examples: Sequence[SelectorExample]) -> None:
    arrays = {
        f"{index} {name}": np.array(value, order="C")
        for index, (problem, inputs, choices) in enumerate(examples)
        for name, value in (asdict(problem) | inputs._asdict() | {"choices": choices}).items()
    }
    save_file(arrays, path)


def read_examples(path: str) -> list[SelectorExample]:
    records: defaultdict[int, dict[str, Any]] = defaultdict(dict)
    for key, array in load_file(path).items():
        index, name = key.split()
        records[int(index)][name] = array if array.ndim else array.item()
    return [
        SelectorExample(
            SearchProblem(**{field.name: record[field.name] for field in fields(SearchProblem)}),
            SelectorInputs._make(record[name] for name in SelectorInputs._fields),
            record["choices"],
        )
        for _, record in sorted(records.items())
    ]
