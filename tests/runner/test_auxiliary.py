"""Auxiliary models, such as the sentence analysis, run beside the loaded model."""

import pytest

from runner.inline_engine import InlineEngine
from tests.support.fake_model import add_fake_model


def test_an_auxiliary_job_runs_in_the_loaded_runner(harness):
    [main] = harness.run_request(harness.model_a, "hello")
    for background in (False, True):
        [auxiliary] = harness.run_request(harness.auxiliary_model, "hello", background=background)
        assert (auxiliary.model, auxiliary.pid) == ("auxiliary", main.pid)
    assert harness.run_request(harness.model_a, "hello") == [main]
    assert (harness.engine.status.state, harness.engine.status.model) == ("ready", "a")


def test_a_main_model_joins_the_runner_that_an_auxiliary_job_started(harness):
    [auxiliary] = harness.run_request(harness.auxiliary_model, "hello")
    assert harness.run_request(harness.model_a, "hello")[0].pid == auxiliary.pid
    [swapped] = harness.run_request(harness.model_b, "hello")
    assert harness.run_request(harness.auxiliary_model, "hello")[0].pid == swapped.pid != auxiliary.pid


def test_waiting_auxiliary_jobs_run_as_one_batch(harness):
    harness.block_runner()
    futures = [harness.submit_request(harness.auxiliary_model, "one", "two", client=str(n)) for n in range(3)]
    harness.unblock_runner()
    assert {echo.batch_size for future in futures for echo in future.result()} == {6}


@pytest.mark.parametrize(
    ("marker_file", "code"), [("broken", "model_load_failed"), ("crash-on-load", "model_crashed")]
)
def test_an_auxiliary_model_that_fails_to_load_fails_only_the_causing_job(harness, marker_file, code):
    harness.run_request(harness.model_a, "hello")
    (harness.auxiliary_model.directory / marker_file).touch()
    assert harness.submit_request(harness.auxiliary_model, "hello").exception().code == code
    assert harness.run_request(harness.model_a, "hello")[0].model == "a"


def test_the_inline_engine_keeps_both_models_loaded():
    main, auxiliary = add_fake_model("a"), add_fake_model("auxiliary", "auxiliary = true")
    engine = InlineEngine()
    for config in (main, auxiliary, main, auxiliary):
        assert engine.run(config, ["hello"])[0].model == config.name
        (config.directory / "broken").touch()  # A second load would fail.
