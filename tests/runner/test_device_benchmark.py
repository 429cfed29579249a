import numpy as np
import pytest
from click.testing import CliRunner

from app.cli import device_benchmark
from app.cli.doctor import doctor
from models.core.datatypes import Scores


def test_doctor_times_each_model(monkeypatch):
    monkeypatch.setenv("PEREX_DEVICE", "cpu")
    monkeypatch.setattr(device_benchmark, "list_model_directories", lambda: ["fast", "relevance"])
    result = CliRunner().invoke(doctor, ["--benchmark"])
    assert result.exit_code == 0, result.output
    section = result.output.partition("Benchmark\n")[2].splitlines()
    assert [line.split()[0] for line in section] == ["input", "fast", "No"]
    assert section[1].split()[1] == "cpu"


def test_the_difference_covers_every_float_field():
    probabilities, vectors = np.ones(4, np.float32), np.eye(4, dtype=np.float32)
    expected = [Scores(probabilities, vectors)]
    compare = device_benchmark.compute_relative_difference
    assert compare(expected, expected) == 0
    assert compare(expected, [Scores(probabilities, vectors / 2)]) == pytest.approx(0.5)
    assert np.isnan(compare(expected, [Scores(probabilities * np.nan, vectors)]))
