import gzip
import json
import subprocess
from functools import partial

import numpy as np
import pytest
from click.testing import CliRunner

from app.cli import main
from app.evaluation.dataset import parse_dataset_record
from app.evaluation.labelling import label_record
from app.evaluation.protocols import run_model
from app.evaluation.sample import EvaluationSample
from app.records.jsonl import RecordLine
from models.core.catalog import find_config
from models.core.datatypes import Clustering, Scores
from models.datasets.labelled import read_labelled_incidents
from runner.inline_engine import InlineEngine
from tests.batch.records import write_records
from tests.support.server import PEREX
from tests.support.tiny_encoder import create_tiny_encoder
from tests.support.trec_dataset import START, get_document_id, write_trec_directory

SENTENCES = [
    "The morning was quiet in the city.",
    "A fire destroyed the old mill on Sunday.",
    "Neighbours drank tea in the garden.",
    "Police said two people were injured.",
]
TEXT = " ".join(SENTENCES)
SUMMARY = "Fire destroyed the old mill on Sunday. Two people were injured."
LABELLED_RECORD = {
    "text": [SENTENCES[:2], SENTENCES[2:]],
    "label": [[0, 1], [0, 1]],
    "perm": [[0, 2], [0, 1]],
}


def parse_record(record):
    return parse_dataset_record(RecordLine(1, json.dumps(record)))


def invoke_cli(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def run_evaluate(*arguments):
    result = invoke_cli("evaluate", *arguments, "--format", "json")
    assert result.exit_code == 0, result.output
    return {system["name"]: system for system in json.loads(result.stdout)["systems"]}


@pytest.fixture
def data(tmp_path):
    return write_records(tmp_path / "data.jsonl", [{"text": TEXT, "summary": SUMMARY}, LABELLED_RECORD])


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return create_tiny_encoder(tmp_path_factory.mktemp("encoder"))


def add_model(home, name, text):
    (home / "models" / name).mkdir(parents=True)
    (home / "models" / name / "config.toml").write_text(text)


@pytest.mark.parametrize(
    "record",
    [
        {"articles": [{"text": TEXT, "noise": False}], "summaries": [SUMMARY], "lang": "en"},
        {"articles": [TEXT], "summaries": SUMMARY},
        {"body": TEXT, "standfirst": SUMMARY, "headline": None},
        {"article": SENTENCES, "highlights": SUMMARY.split(". ")},
    ],
)
def test_each_shape_of_record_gets_the_same_labels(record):
    labelled = label_record(parse_record(record))
    assert labelled["text"] == [tuple(SENTENCES)] and labelled["lang"] == "en"
    assert (labelled["label"], labelled["perm"]) == ([[0, 1, 0, 1]], [[0, 1, 0, 2]])


def test_prepare_reports_invalid_lines_and_writes_valid_ones(tmp_path):
    valid_record = {"id": "a", "text": TEXT, "title": "Mill burns down", "perex": SUMMARY}
    input_path = write_records(
        tmp_path / "in.jsonl",
        [valid_record, {"text": TEXT}, LABELLED_RECORD, LABELLED_RECORD | {"perm": [[1]]}],
    )
    output_path = tmp_path / "out.jsonl.gz"
    process_result = subprocess.run(
        [PEREX, "prepare", input_path, output_path, "--workers=1"], capture_output=True, text=True
    )
    assert process_result.returncode == 1
    assert (
        "line 2: The record has no summary" in process_result.stderr
        and "line 4: perm must" in process_result.stderr
    )
    first, second = read_labelled_incidents(str(output_path))
    assert (first.titles, first.summaries) == (["Mill burns down"], [SUMMARY])
    assert second.model_dump(exclude_defaults=True) == LABELLED_RECORD
    assert json.loads(gzip.decompress(output_path.read_bytes()).splitlines()[0])["id"] == "a"


def test_the_reference_of_a_thesis_record_follows_perm():
    assert parse_record(LABELLED_RECORD).references == (f"{SENTENCES[3]}\n{SENTENCES[1]}",)


def test_evaluate_includes_baselines(data, perex_home, encoder):
    add_model(perex_home, "bertscore", f'architecture = "bertscore"\nencoder = "{encoder}"')
    systems = run_evaluate(data, "--model", "random", "--sweep", "seed=1,5", "--runs", "3")
    assert list(systems) == ["random seed=1", "random seed=5", "lead", "random", "oracle"]
    assert [system["runs"] for system in systems.values()] == [3, 3, 1, 3, 1]
    lead, oracle = systems["lead"]["metrics"], systems["oracle"]["metrics"]
    assert (lead["labels"]["mean"], oracle["labels"]["mean"], lead["words"]["mean"]) == (0.5, 1, 15)
    assert oracle["rouge-1"]["high"] == 1 and oracle["rouge-2-no-stop-words"]["ratio_to_lead"]["low"] > 1
    assert lead["bertscore"]["mean"] < oracle["bertscore"]["mean"] <= 1
    assert systems["random"]["metrics"]["rouge-1"]["spread"] > 0


def test_tables_and_plot(data, tmp_path):
    pytest.importorskip("matplotlib")
    flags = ["--model", "lead", "--no-bertscore", "--recall", "--words", "100", "--limit", "1"]
    result = invoke_cli("evaluate", data, *flags, "--plot", tmp_path / "plot.svg")
    assert "1 records; length: --words 100" in result.stdout
    assert "| lead   | 100.0 (100.0–100.0) |" in result.stdout
    assert "milliseconds a record" in (tmp_path / "plot.svg").read_text()


@pytest.fixture
def samples():
    """The first record has two positive labels, and the second has four."""
    all_labelled = LABELLED_RECORD | {"label": [[1, 1], [1, 1]], "perm": [[1, 2], [3, 4]]}
    return [EvaluationSample(parse_record(record), {}) for record in (LABELLED_RECORD, all_labelled)]


def get_extract_sizes(run):
    return [len(extract.starts) for extract in run.extracts]


@pytest.mark.parametrize(
    ("protocol", "expected"), [("reference", [2, 4]), ("k20", [4, 4]), ("threshold", [3, 3])]
)
def test_the_lengths_of_the_thesis(samples, protocol, expected):
    assert get_extract_sizes(run_model(InlineEngine(), find_config("lead"), samples, protocol)) == expected


class TwoPairEngine:
    """Sentences 1 and 2 are 1.2 apart, as are 3 and 4, and the pairs are 6 apart."""

    _analysis_engine = InlineEngine()

    def run(self, config, inputs, context):
        if config.is_auxiliary:
            return self._analysis_engine.run(config, inputs, context)
        vectors = np.kron(np.eye(2), [[1, 0], [0.8, 0.6]]).astype(np.float32)
        return [Scores(np.ones(4, np.float32), vectors, clustering=Clustering("agglomerative", cutoff=2.5))]


def test_the_cutoff_oracles(samples):
    first_sentences_labelled = LABELLED_RECORD | {"label": [[1, 0], [1, 0]], "perm": [[1, 0], [2, 0]]}
    samples[0] = EvaluationSample(parse_record(first_sentences_labelled), {})
    run = partial(run_model, TwoPairEngine(), find_config("kmeans"))
    assert get_extract_sizes(run(samples, "threshold")) == [2, 2]
    assert get_extract_sizes(run(samples, "local-oracle")) == [2, 4]
    overall = run([samples[0], *samples], "global-oracle")
    assert (get_extract_sizes(overall), overall.cutoff) == ([2, 2, 2], 1.25)


def test_sweep_trains_variants_without_modifying_catalog(data, perex_home, encoder):
    add_model(perex_home, "mine", f'architecture = "ssc"\nencoder = "{encoder}"')
    labelled = write_records(data.with_name("labelled.jsonl"), [LABELLED_RECORD] * 4)
    training = ["--sweep", "training.steps=2", "--train", labelled, "--val", labelled]
    systems = run_evaluate(data, "--model", "mine", "--no-bertscore", "--protocol", "k20", *training)
    assert systems["mine training.steps=2"]["metrics"]["words"]["mean"] == len(TEXT.split())
    assert not find_config("mine").ready


def test_a_trec_run(tmp_path):
    run = tmp_path / "run.ssv"
    run.write_text(f"1 team ours {get_document_id(0)} 0 {START} 1\n")
    result = invoke_cli("evaluate", run, "--trec", write_trec_directory(tmp_path / "trec"))
    assert "Combined" in result.stdout and "| ours | 1.0000 |" in result.stdout


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--protocol", "k20", "--words", "9"], "one length"),
        (["--sweep", "colour=red"], "no such option"),
        (["--sweep", "training.steps=1,2"], "--train"),
        (["--train", "a.jsonl"], "--val"),
        (["--model", "nope"], "no model called"),
    ],
)
def test_invalid_options_are_reported(data, flags, cause):
    result = invoke_cli("evaluate", data, "--model", "lead", *flags)
    assert result.exit_code == 1 and cause in result.stderr


def test_evaluate_reports_invalid_line_number(tmp_path):
    data = write_records(tmp_path / "data.jsonl", [LABELLED_RECORD, {"summary": SUMMARY}])
    assert "line 2: The record has no text" in invoke_cli("evaluate", data, "--model", "lead").stderr


def test_prepare_replaces_a_file_only_with_overwrite_and_adds_soft_labels(data, tmp_path):
    (output_path := tmp_path / "existing.jsonl").write_text("notes")
    result = invoke_cli("prepare", data, output_path)
    assert result.exit_code == 1 and output_path.read_text() == "notes"
    subprocess.run(
        [PEREX, "prepare", data, output_path, "--overwrite", "--teacher=lead", "--workers=1"], check=True
    )
    first, second = read_labelled_incidents(str(output_path))
    assert first.soft_label == [[1, 0.714, 0.556, 0.455]]
    assert second.soft_label == [[1, 0.714], [0.556, 0.455]]
