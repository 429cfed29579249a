import psutil

from app import limits
from runner.engine import RequestContext
from runner.errors import BusyError, CancelledError
from tests.support.server import wait_until


def record_completion_order(futures):
    order = []
    for name, future in futures.items():
        future.add_done_callback(lambda _, name=name: order.append(name))
    return order


def test_a_swap_kills_the_runner_and_each_request_runs_on_the_requested_model(harness):
    first, other, last = (
        harness.block_runner(),
        harness.submit_request(harness.model_b, "hello"),
        harness.submit_request(harness.model_a, "again"),
    )
    harness.unblock_runner()
    echoes = [future.result()[0] for future in (first, other, last)]
    assert [echo.model for echo in echoes] == ["a", "b", "a"]
    assert [psutil.pid_exists(echo.pid) for echo in echoes] == [False, False, True]


def test_new_weights_get_a_new_runner(harness):
    [before] = harness.engine.run(harness.model_a, ["hello"])
    assert harness.engine.run(harness.model_a, ["hello"])[0].pid == before.pid
    harness.model_a.weights_path.touch()
    assert harness.engine.run(harness.model_a, ["hello"])[0].pid != before.pid


def test_waiting_requests_for_one_model_run_together(harness):
    harness.block_runner()
    waiting = [
        harness.submit_request(harness.model_a, f"text {n}", f"more {n}", client=str(n)) for n in range(3)
    ]
    harness.unblock_runner()
    for n, future in enumerate(waiting):
        assert [(echo.input, echo.batch_size) for echo in future.result()] == [
            (f"text {n}", 6),
            (f"more {n}", 6),
        ]


def test_clients_are_scheduled_round_robin(create_harness):
    harness = create_harness(batch_sentences=1)
    long = harness.block_runner("wait", *["more"] * 20, client="archive")
    switches = {
        n: harness.submit_request(model, "hello", client="fidget")
        for n, model in enumerate([harness.model_a, harness.model_b])
    }
    order = record_completion_order(
        {"long": long, **switches, "small": harness.submit_request(harness.model_a, "hi", client="reporter")}
    )
    harness.unblock_runner()
    assert len(long.result()) == 21
    wait_until(lambda: len(order) == 4)
    assert order.index("small") < order.index(1) < order.index("long")


def test_a_large_task_is_preempted_and_still_finishes(harness):
    large = harness.block_runner("wait " + "x" * 100_000, client="archive")
    small = harness.submit_request(harness.model_a, "hello", client="reporter")
    first_pid = harness.engine.status.runner_pid
    harness.advance_clock(limits.PREEMPTION_TIMEOUT_SECONDS - 1)
    assert harness.engine.status.runner_pid == first_pid
    harness.advance_clock(2)
    assert small.result()[0].input == "hello"
    assert not large.done()
    harness.unblock_runner()
    assert large.result()[0].input.startswith("wait")


def test_a_slow_load_reports_progress_and_yields_to_another_model(harness):
    (harness.model_a.directory / "download").touch()
    harness.engine.load(harness.model_a)
    wait_until(lambda: harness.engine.status.state == "downloading")
    assert (harness.engine.status.progress, harness.engine.status.device) == (0.25, "cpu")
    assert harness.run_request(harness.model_b, "hello")[0].model == "b"


def test_a_slow_step_within_a_task_is_reported_and_extends_the_deadline(harness):
    (harness.model_a.directory / "late-download").touch()
    future = harness.block_runner()
    wait_until(lambda: harness.engine.status.state == "downloading")
    harness.advance_clock(2 * limits.TASK_SECONDS)
    assert (harness.engine.status.state, harness.engine.status.progress) == ("downloading", 0.5)
    harness.unblock_runner()
    assert future.result()[0].input == "wait"
    assert harness.engine.status.state == "ready"


def test_a_full_backlog_is_refused_at_once(create_harness):
    harness = create_harness(max_backlog=3, max_backlog_per_client=2)
    accepted = [
        harness.block_runner(client="one"),
        harness.submit_request(harness.model_a, "hello", client="one"),
    ]
    assert isinstance(harness.submit_request(harness.model_a, "hello", client="one").exception(), BusyError)
    accepted.append(harness.submit_request(harness.model_a, "hello", client="two"))
    assert isinstance(harness.submit_request(harness.model_a, "hello", client="three").exception(), BusyError)
    harness.unblock_runner()
    assert all(future.result() for future in accepted)


def test_cancelling_frees_the_runner(harness):
    running, waiting = (
        harness.block_runner(request_id="running"),
        harness.submit_request(harness.model_a, "hang", request_id="waiting"),
    )
    other = harness.submit_request(harness.model_a, "hello")
    for request_id in ("", "waiting", "running", "early"):
        harness.engine.cancel(request_id)
    for future in (running, waiting, harness.submit_request(harness.model_a, "hang", request_id="early")):
        assert isinstance(future.exception(), CancelledError)
    harness.advance_clock(1)
    assert other.result()[0].input == "hello"


def test_a_background_job_defers_to_a_model_in_use_until_its_maximum_wait(create_harness):
    harness = create_harness(background_idle_seconds=1000, background_max_wait_seconds=100)
    [first] = harness.run_request(harness.model_a, "hello")
    assert harness.run_request(harness.model_a, "same model", background=True)[0].pid == first.pid
    future = harness.submit_request(harness.model_b, "hello", background=True)
    harness.advance_clock(99)
    assert harness.engine.status.model == "a"
    harness.advance_clock(2)
    assert future.result()[0].model == "b"


def test_a_background_job_takes_over_an_idle_runner(harness):
    harness.run_request(harness.model_a, "hello")
    future = harness.submit_request(harness.model_b, "hello", background=True)
    harness.advance_clock(limits.BACKGROUND_IDLE_SECONDS + 1)
    assert future.result()[0].model == "b"


def test_the_caller_works_while_the_runner_does(harness):
    def unblock_once_running():
        wait_until((harness.model_a.directory / "wait").exists)
        harness.unblock_runner()

    context = RequestContext(while_waiting=unblock_once_running)
    assert harness.engine.run(harness.model_a, ["wait"], context)[0].model == "a"
