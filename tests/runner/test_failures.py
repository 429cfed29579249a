import os
import signal

import psutil
import pytest

from app import limits
from models.common.errors import InputError, ModelError
from runner.messages import Task
from runner.worker import run_task
from tests.support.server import wait_until

LARGE_TEXT = "x" * 2_000_000


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP])
def test_a_task_is_retried_when_its_runner_is_killed_or_stopped(harness, number):
    future = harness.block_runner()
    old_pid = harness.engine.status.runner_pid
    os.kill(old_pid, number)
    harness.unblock_runner()
    assert future.result()[0].pid != old_pid
    assert not psutil.pid_exists(old_pid)


@pytest.mark.parametrize("command", ["SIGKILL", "SIGSTOP"])
def test_a_partially_written_result_does_not_block(harness, command):
    harness.engine.run(harness.model_a, ["hello"])
    old_pid = harness.engine.status.runner_pid
    [echo] = harness.engine.run(harness.model_a, [f"{command} {LARGE_TEXT}"])
    assert echo.input == f"{command} {LARGE_TEXT}"
    assert echo.pid != old_pid


def test_a_large_task_for_a_stopped_runner_does_not_block(harness):
    [first] = harness.engine.run(harness.model_a, ["hello"])
    os.kill(first.pid, signal.SIGSTOP)
    assert harness.engine.run(harness.model_a, [f"hello {LARGE_TEXT}"])[0].pid != first.pid


def test_an_idle_runner_that_dies_is_replaced(harness):
    [first] = harness.engine.run(harness.model_a, ["hello"])
    os.kill(first.pid, signal.SIGKILL)
    wait_until(lambda: (status := harness.engine.status).state == "ready" and status.runner_pid != first.pid)
    assert harness.engine.status.model == "a"


@pytest.mark.parametrize(("command", "code"), [("crash", "model_crashed"), ("hang", "model_timeout")])
def test_a_crash_or_timeout_fails_only_the_causing_request(harness, command, code):
    harness.block_runner()
    failing, unaffected = (harness.submit_request(harness.model_a, text) for text in (command, "hello"))
    harness.unblock_runner()
    if command == "hang":
        for _ in ("in a batch", "alone"):
            wait_until((harness.model_a.directory / "hang").exists)
            (harness.model_a.directory / "hang").unlink()
            harness.advance_clock(2 * limits.TASK_SECONDS)
    assert failing.exception().code == code
    assert unaffected.result()[0].input == "hello"


def test_a_batch_that_does_not_fit_is_halved(harness):
    inputs = [f"greedy {number}" for number in range(7)]
    echoes = harness.engine.run(harness.model_a, inputs)
    assert [echo.input for echo in echoes] == inputs
    assert max(echo.batch_size for echo in echoes) == 2

    assert harness.submit_request(harness.model_a, "enormous").exception().code == "model_out_of_memory"
    assert harness.engine.run(harness.model_a, ["hello"])[0].pid != echoes[0].pid


def test_errors_are_isolated_and_omit_article_text(harness, capfd):
    harness.block_runner()
    refused, accepted, failed = (
        harness.submit_request(harness.model_a, command) for command in ("refuse", "hello", "bug")
    )
    harness.unblock_runner()
    assert isinstance(refused.exception(), InputError)
    assert accepted.result()[0].input == "hello"
    assert failed.exception().params["cause"] == "KeyError"
    assert "unpublished secret" not in str(failed.exception()) + capfd.readouterr().err


def test_a_missing_output_is_an_error():
    [outcome] = run_task(lambda inputs: inputs[1:], "sloppy", Task(0, [["one", "two"]])).groups
    assert isinstance(outcome, ModelError)


@pytest.mark.parametrize(
    ("marker_file", "code"),
    [("broken", "model_load_failed"), ("crash-on-load", "model_crashed"), ("download", "model_load_timeout")],
)
def test_a_failed_load_is_reported_and_can_be_retried(harness, marker_file, code):
    (harness.model_a.directory / marker_file).touch()
    future = harness.submit_request(harness.model_a, "hello")
    if marker_file == "download":
        wait_until(lambda: harness.engine.status.state == "downloading")
        harness.advance_clock(limits.LOAD_SECONDS + 1)
    error = future.exception()
    assert error.code == code
    assert (harness.engine.status.state, harness.engine.status.model) == ("failed", "a")
    assert harness.engine.status.code == code

    (harness.model_a.directory / marker_file).unlink()
    assert harness.engine.run(harness.model_a, ["hello"])[0].model == "a"
    assert harness.engine.status.error is None


def test_shutdown_fails_every_pending_request(harness):
    running, waiting = harness.block_runner(), harness.submit_request(harness.model_b, "hello")
    runner = harness.engine.status.runner_pid
    harness.engine.close()
    for future in (running, waiting):
        assert future.exception().code == "shutting_down"
    with pytest.raises(ModelError):
        harness.submit_request(harness.model_a, "hello")
    assert not psutil.pid_exists(runner)
