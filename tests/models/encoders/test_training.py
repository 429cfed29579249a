"""`perex train`: its files, its loop and what it stores."""

import gzip
import json
import lzma
import shutil

import numpy as np
import pytest
import torch
from click.testing import CliRunner

from app.cli import main
from models.architectures.similarity.dataset import DATA_PROVIDERS
from models.common.errors import InputError, ModelError
from models.core.catalog import (
    SHIPPED_DIRECTORY,
    find_config,
    get_user_models_directory,
    list_summary_configs,
    read_config,
)
from models.core.overrides import apply_overrides
from models.core.weights import read_weights
from models.datasets.labelled import LabelledIncident, read_labelled_incidents
from models.training.config import TrainingSettings
from models.training.model_files import write_files
from models.training.pipeline import train_model
from models.training.sampling import draw_epoch
from models.training.trainer import compute_learning_rate
from tests.batch.records import write_records
from tests.models.encoders.samples import generate_labelled_records
from tests.support.file_limits import limit_file_size

VALID_RECORD = {"text": [["Hoří.", "Prší."], []], "label": [[1, 0], []], "perm": [[1, 0], []]}


def invoke_train(*arguments):
    return CliRunner().invoke(main, ["train", *map(str, arguments)], env={"PEREX_DEVICE": "cpu"})


def have_same_weights(first, second):
    first, second = read_weights(first), read_weights(second)
    return first.keys() == second.keys() and all(np.array_equal(first[key], second[key]) for key in first)


def stop_at(step):
    def on_metrics(metrics):
        if metrics["step"] == step:
            raise KeyboardInterrupt

    return on_metrics


@pytest.mark.parametrize(
    ("suffix", "compress"), [("", bytes), (".gz", gzip.compress), (".xz", lzma.compress)]
)
def test_labelled_files_accept_bom_crlf_and_compression(tmp_path, suffix, compress):
    path = tmp_path / f"my [2027] data.jsonl{suffix}"
    path.write_bytes(
        compress(f"\ufeff{json.dumps(VALID_RECORD | {'id': 7})}\r\n\r\n{json.dumps(VALID_RECORD)}".encode())
    )
    first, second = read_labelled_incidents(str(path))
    assert first == second
    assert [document.sentences for document in first.incident] == [("Hoří.", "Prší.")]
    assert first.labels.tolist() == [1, 0]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{", "Invalid JSON"),
        (json.dumps(VALID_RECORD | {"label": [[1], []]}), "label must have one number for each sentence"),
        (json.dumps(VALID_RECORD | {"perm": [[0, 1], []]}), "perm must be 0 exactly where label is 0"),
        (json.dumps(VALID_RECORD | {"label": [[2, 0], []]}), r"label\[0\]\[0\]"),
        (json.dumps({"text": [], "label": [], "perm": []}), "no sentences"),
    ],
)
def test_invalid_record_reports_line_number(tmp_path, line, cause):
    (path := tmp_path / "data.jsonl").write_text(f"{json.dumps(VALID_RECORD)}\n\n{line}\n")
    with pytest.raises(InputError, match=f"line 3: .*{cause}"):
        list(read_labelled_incidents(str(path)))


def test_truncated_dataset_raises_file_damaged(tmp_path):
    (path := tmp_path / "data.jsonl.xz").write_bytes(lzma.compress(json.dumps(VALID_RECORD).encode())[:-20])
    with pytest.raises(InputError, check=lambda error: error.code == "file_damaged"):
        list(read_labelled_incidents(str(path)))


def test_pairs_are_read_from_tsv(tmp_path):
    (path := tmp_path / "pairs.tsv").write_text('Hoří "dům".\tDům hoří.\t5.5\tignored\n', encoding="utf-8")
    (pair,) = DATA_PROVIDERS["tsv"](str(path))
    assert (pair.a, pair.b, pair.score) == ('Hoří "dům".', "Dům hoří.", 5.5)


def test_the_thesis_schedule_peaks_after_its_warm_up():
    training = TrainingSettings(steps=1000, warmup_steps=500, learning_rate=1e-5)
    rates = [compute_learning_rate(training, step, step / 1000) for step in (249, 500, 750)]
    assert rates == pytest.approx([5e-6, 1e-5, 5e-6])


def test_a_trained_model_joins_the_catalog_with_its_card(build_overrides, data_files, tmp_path):
    shutil.copy(data_files["labelled"], copied_data := tmp_path / "own.jsonl")
    options = [word for override in build_overrides("ssc") for word in ("--set", override)]
    result = invoke_train("ssc", *options, "--data", copied_data, "--name", "desk", "--seed", 3)
    assert result.exit_code == 0, result.output
    (config,) = (config for config in list_summary_configs() if config.name == "desk")
    assert config.ready and config.training.seed == 3 and config.training.records_per_file is None
    card = (config.directory / "card.md").read_text(encoding="utf-8")
    assert str(copied_data) in card and "best f1" in card
    assert "Daily Mail" not in card
    assert not any("frozen" in name or "embeddings" in name for name in read_weights(config))
    assert find_config("ssc").directory == SHIPPED_DIRECTORY / "ssc"


def test_config_only_model_preserves_comments(get_encoder, data_files):
    (directory := get_user_models_directory() / "mine").mkdir(parents=True)
    (directory / "config.toml").write_text(
        f"# Ours.\narchitecture = 'ssc'\nencoder = '{get_encoder()}'\n[training]\nsteps = 2"
    )
    assert not find_config("mine").ready
    assert (
        invoke_train("mine", "--data", data_files["labelled"], "--val", data_files["labelled"]).exit_code == 0
    )
    assert find_config("mine").ready
    assert (directory / "config.toml").read_text().startswith("# Ours.")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["lead"], "no trainable parameters"),
        (["nothing"], "no model called"),
        (["ssc", "--set", "training.stepz=1"], "training.stepz: perex has no such option"),
        (["ssc", "--set", "pooling"], "field=value"),
        (["ssc", "--set", "pooling.x=1"], "no fields"),
        (["ssc", "--name", "../up"], "--name"),
        (["ssc", "--data", "absent.jsonl"], "absent.jsonl: there is no such file"),
        (["ssc", "--resume"], "Leave out --resume"),
    ],
)
def test_invalid_arguments_are_reported_and_write_no_files(arguments, message):
    result = invoke_train(*arguments)
    assert result.exit_code == 1 and message in result.output
    assert not [path for path in get_user_models_directory().rglob("*") if path.is_file()]


def test_data_of_one_class_is_refused(build_tiny_config, tmp_path):
    (path := tmp_path / "data.jsonl").write_text(json.dumps({"text": [["a"]], "label": [[0]], "perm": [[0]]}))
    with pytest.raises(InputError, check=lambda error: error.code == "single_class_data"):
        train_model(build_tiny_config("ssc", f"training.data=['{path}']"))


@pytest.mark.parametrize("name", ["ssc-ctx", "rnn", "sts-cluster"])
def test_resumed_run_equals_uninterrupted_run(train_tiny_model, build_tiny_config, name):
    uninterrupted, history = train_tiny_model(name)
    with pytest.raises(KeyboardInterrupt):
        train_model(build_tiny_config(name), on_metrics=stop_at(16))
    with pytest.raises(InputError, check=lambda error: error.code == "checkpoint_mismatch"):
        train_model(build_tiny_config(name, "training.seed=9"), resume=True)
    steps = []
    assert (
        train_model(build_tiny_config(name), resume=True, on_metrics=lambda row: steps.append(row["step"]))
        == history
    )
    assert steps == [16, 24]
    assert have_same_weights(find_config(name), uninterrupted)


def test_seed_changes_weights(train_tiny_model):
    assert not have_same_weights(train_tiny_model("ssc")[0], train_tiny_model("ssc", "training.seed=1")[0])


def test_best_checkpoint_is_saved(train_tiny_model):
    options = ("training.schedule=constant", "training.learning_rate=0.03")
    config, history = train_tiny_model("ssc", *options)
    best = max(history, key=lambda row: row["f1"])["step"]
    assert best < history[-1]["step"]
    assert have_same_weights(config, train_tiny_model("ssc", *options, f"training.steps={best}")[0])


def test_a_time_budget_ends_the_run(train_tiny_model):
    config, history = train_tiny_model("ssc", "training.steps=1000000", "training.minutes=0.002")
    assert config.ready and history[-1]["step"] < 1000


def test_a_diverging_run_is_stopped(build_tiny_config):
    with pytest.raises(ModelError, check=lambda error: error.code == "training_diverged"):
        train_model(build_tiny_config("ssc", "training.learning_rate=1e30"))


def test_a_full_disk_loses_neither_the_old_model_nor_the_run(
    train_tiny_model, build_tiny_config, monkeypatch
):
    old, _ = train_tiny_model("ssc", "training.seed=1")
    directory = shutil.copytree(old.directory, get_user_models_directory() / "ssc")

    with limit_file_size(old.weights_path.stat().st_size - 1), pytest.raises(InputError):
        write_files(str(directory), {"card.md": b"new", "weights.safetensors": old.weights_path.read_bytes()})

    def fail_to_write(url, files):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space left"):
        patch.setattr("models.training.pipeline.write_files", fail_to_write)
        train_model(build_tiny_config("ssc"), overwrite=True)
    assert have_same_weights(read_config(directory), old) and len(list(directory.iterdir())) == 3
    train_model(build_tiny_config("ssc"), resume=True, overwrite=True)
    assert have_same_weights(read_config(directory), train_tiny_model("ssc")[0])


def test_overrides_read_toml_and_bare_words():
    config = apply_overrides(
        find_config("msc"), ["pooling = cls", "metadata=true", "training.data=['a', 'b']"]
    )
    assert (config.pooling, config.metadata, config.training.data) == ("cls", True, ("a", "b"))


def test_training_data_without_lang_has_its_language_detected():
    text = [["A crane fell.", "It was windy."], ["Jeřáb spadl.", "Podle hasičů foukal silný vítr."]]
    record = LabelledIncident(text=text, label=[[1, 0], [0, 0]], perm=[[1, 0], [0, 0]])
    assert [document.lang for document in record.incident] == ["en", "cs"]


def test_a_trained_model_is_replaced_only_with_overwrite(build_overrides, train_tiny_model):
    previous, _ = train_tiny_model("ssc", "training.seed=1")
    directory = shutil.copytree(previous.directory, get_user_models_directory() / "ssc")
    options = [word for override in build_overrides("ssc") for word in ("--set", override)]
    for arguments in (["ssc"], ["rnn", "--name", "ssc"], ["rnn", "--out", directory]):
        result = invoke_train(*arguments, *options)
        assert result.exit_code == 1 and "--overwrite" in result.output
    assert have_same_weights(read_config(directory), previous)
    assert invoke_train("ssc", *options, "--seed", 0, "--overwrite").exit_code == 0
    assert not have_same_weights(read_config(directory), previous)


@pytest.mark.parametrize("target", ["torch.Tensor.backward", "torch.optim.AdamW.step"])
def test_running_out_of_memory_is_reported(build_tiny_config, monkeypatch, target):
    monkeypatch.setattr(target, lambda *arguments, **options: torch.empty(2**60, dtype=torch.uint8))
    with pytest.raises(ModelError, check=lambda error: error.code == "training_out_of_memory"):
        train_model(build_tiny_config("ssc"))


def test_soft_labels_replace_labels_by_their_weight(build_tiny_config, tmp_path):
    records = [
        record | {"soft_label": [[1 - label for label in row] for row in record["label"]]}
        for record in generate_labelled_records()
    ]
    path = write_records(tmp_path / "inverted.jsonl", records)

    def train_with_weight(weight):
        config = build_tiny_config("rnn", f"training.data=['{path}']", f"training.soft_label_weight={weight}")
        return train_model(config, name=f"weight-{weight}")[-1]["f1"]

    assert train_with_weight(0) > 0.9 and train_with_weight(1) < 0.1


def test_shares_set_the_proportions_of_an_epoch():
    files, rng = [range(90), range(100, 110)], np.random.default_rng(0)
    assert sorted(draw_epoch(files, (), rng)) == [*range(90), *range(100, 110)]
    assert sorted(draw_epoch(files, (1, 1), rng))[50:] == sorted([*range(100, 110)] * 5)
