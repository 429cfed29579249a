"""Many clients send mixed requests to a real server, while its Runner is killed or stopped at random.

python -m benchmarks.soak [--requests 10000 --clients 16 --faults 100]
"""

import os
import random
import signal
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import batched
from pathlib import Path

import click
import psutil
from tqdm import tqdm

from app.limits import CACHED_SCORES_BYTES, MAX_CACHED_ANALYSES, MEGABYTE
from tests.support.server import HttpResponse, Server, wait_until

_ROUNDS = 5
_PROGRESS_SECONDS = 10
# Each fault starts a Runner, which costs as much as dozens of requests.
_REQUESTS_PER_FAULT = 100
_KINDS = {
    "summary": 54,
    "new length": 12,
    "focus": 4,
    "compare": 4,
    "digest": 4,
    "export": 5,
    "status": 8,
    "bad input": 5,
    "cancel": 3,
    "swap": 1,
}
_PATHS = {"export": "/api/export", "digest": "/api/digest"}
_OPTIONS: dict[str, dict[str, object]] = {"focus": {"focus": "the storm"}, "compare": {"compare": True}}
_LOCATIONS = ("harbour", "bridge", "school", "station", "market", "hospital", "museum", "airport")
_EVENTS = ("closed after the storm", "lost its power", "was searched by police", "opened again at noon")
# gunicorn's master and worker, the resource tracker, the Runner and the standby.
_PROCESSES = 5
# A Runner that has just been replaced is smaller than one that has worked.
_RUNNER_GROWTH = 1.5
# The score cache, and the analysis cache when full.
_INTERFACE_GROWTH_MEGABYTES = CACHED_SCORES_BYTES // MEGABYTE + MAX_CACHED_ANALYSES * 5 // 1000
_FAILED = "lost, hung or given another request's response"


@dataclass(frozen=True, slots=True)
class ResourceUsage:
    interface_megabytes: int
    runner_megabytes: int
    descriptors: int
    processes: int


@dataclass(slots=True)
class SoakReport:
    outcomes: Counter[str] = field(default_factory=lambda: Counter({_FAILED: 0}))
    problems: list[str] = field(default_factory=list)
    resource_usages: list[ResourceUsage] = field(default_factory=list)
    runners: set[int] = field(default_factory=set)
    faults: int = 0
    slowest_seconds: float = 0


class Soak:
    def __init__(self, server: Server, models: tuple[str, ...], seed: int) -> None:
        self._server, self._models, self._seed = server, models, seed
        self._lock = threading.Lock()
        self._report = SoakReport()

    def run(self, requests: int, clients: int, faults: int) -> SoakReport:
        rng = random.Random(self._seed)
        # One fault in each segment of requests, at a random index.
        segment_size = requests // max(faults, 1)
        signals = {
            n * segment_size + rng.randrange(segment_size): rng.choice([signal.SIGKILL, signal.SIGSTOP])
            for n in range(faults)
        }
        with (
            ThreadPoolExecutor(clients) as pool,
            tqdm(total=requests, unit=" requests", mininterval=_PROGRESS_SECONDS) as progress_bar,
        ):
            for numbers in batched(range(requests), -(-requests // _ROUNDS), strict=False):
                for _ in pool.map(lambda number: self._run_request(number, signals.get(number)), numbers):
                    progress_bar.update()
                self._report.resource_usages.append(self._measure_idle_usage())
        first, last = self._report.resource_usages[0], self._report.resource_usages[-1]
        if (
            last.descriptors > first.descriptors
            or last.processes > first.processes
            or last.interface_megabytes > first.interface_megabytes + _INTERFACE_GROWTH_MEGABYTES
            or last.runner_megabytes > first.runner_megabytes * _RUNNER_GROWTH
        ):
            self._report.problems.append(f"It grew from {first} to {last}.")
        return self._report

    def _run_request(self, number: int, signal_number: signal.Signals | None) -> None:
        if signal_number:
            wait_until(lambda: self._signal_runner(signal_number))
        started = time.monotonic()
        try:
            outcome = self._send_request(number)
        except (AssertionError, OSError) as error:
            outcome = _FAILED
            self._report.problems.append(f"Request {number}: {error!r}")
        with self._lock:
            self._report.outcomes[outcome] += 1
            self._report.faults += bool(signal_number)
            self._report.slowest_seconds = max(self._report.slowest_seconds, time.monotonic() - started)

    def _signal_runner(self, signal_number: signal.Signals) -> bool:
        with suppress(ProcessLookupError):
            if pid := self._server.get("/api/status").json["runner_pid"]:
                os.kill(pid, signal_number)
                return True
        self._server.post("/api/load", {"model": self._models[0]})
        return False

    def _send_request(self, number: int) -> str:
        rng = random.Random(f"{self._seed} {number}")
        [kind] = rng.choices(list(_KINDS), list(_KINDS.values()))
        if kind == "status":
            if pid := self._server.get("/api/status").json["runner_pid"]:
                self._report.runners.add(pid)
            return "succeeded"
        if kind == "bad input":
            assert self._server.post("/api/summarize", {"articles": [{"text": ""}]}).status == 400
            return "rejected as invalid"

        # Each sentence names its text, and texts differ in length, so that a mix-up can't pass.
        name = rng.randrange(8) if kind == "new length" else number
        sentences = _generate_article(name)
        model = rng.choice(self._models[1:]) if kind == "swap" else self._models[0]
        count = rng.randint(1, 3)
        texts = [sentences, sentences[1::2]] if kind in {"compare", "digest"} else [sentences]
        articles = [{"text": " ".join(text)} for text in texts]
        payload = {"articles": articles, "model": model, "sentences": count, **_OPTIONS.get(kind, {})}
        headers = {"X-Client-Id": threading.current_thread().name, "X-Request-Id": str(number)}
        if kind == "cancel":
            cancel = ("/api/cancel", {"request_id": str(number)})
            threading.Timer(rng.random() / 50, self._server.post, cancel).start()
        response = self._server.post(_PATHS.get(kind, "/api/summarize"), payload, headers)
        if response.status != 200:
            return _classify_error(response, cancelled=kind == "cancel")
        for summary in _list_summaries(kind, response):
            lines = summary["summary"].splitlines()
            assert 1 <= len(lines) <= count and set(lines) <= set(sentences), "another request's summary"
            assert summary.get("model", model) == model, "another model's summary"
            is_single_article_lead = model == "lead" and len(texts) == 1 and kind != "focus"
            assert not is_single_article_lead or lines[0] == sentences[0], "another request's scores"
        return "succeeded"

    def _measure_idle_usage(self) -> ResourceUsage:
        """Measure after a request that loads every part of the model, so that Runners are comparable."""
        articles = [{"text": f"Pause number {time.time_ns()} {verb}."} for verb in ("begins", "ends")]
        payload = {"articles": articles, "model": self._models[0], "focus": "pause", "compare": True}
        wait_until(lambda: self._server.post("/api/summarize", payload).status == 200)
        wait_until(lambda: len(self._server.list_processes()) >= _PROCESSES)
        processes = self._server.list_processes()
        runner = psutil.Process(self._server.get("/api/status").json["runner_pid"])
        wait_until(lambda: len(processes[1].net_connections()) == 1)  # Only the listening socket is left.
        megabytes = [process.memory_info().rss // MEGABYTE for process in (processes[1], runner)]
        return ResourceUsage(megabytes[0], megabytes[1], processes[1].num_fds(), len(processes))


def _generate_article(name: int) -> list[str]:
    rng = random.Random(name)
    pairs = rng.sample(
        [(location, event) for location in _LOCATIONS for event in _EVENTS], rng.randint(4, 24)
    )
    return [f"The {location} in district {name} {event}." for location, event in pairs]


def _list_summaries(kind: str, response: HttpResponse) -> list[dict[str, str]]:
    if kind == "export":
        return [{"summary": response.body.decode()}]
    if kind != "digest":
        return [response.json]
    events = response.json["events"]
    assert sorted(index for event in events for index in event["articles"]) == [0, 1], "an article is lost"
    return [event["summary"] for event in events]


def _classify_error(response: HttpResponse, *, cancelled: bool) -> str:
    if cancelled and response.status == 409:
        return "cancelled"
    assert response.json["code"] == "model_crashed", response.json["error"]
    return "failed after two Runner crashes"


@click.command()
@click.option("--requests", default=10_000, show_default=True)
@click.option("--clients", default=16, show_default=True)
@click.option(
    "--faults", type=int, help="How often to kill or freeze the Runner. Default: 1 in 100 requests."
)
@click.option("--models", default="perex,fast,lead", show_default=True, help="Most requests ask the first.")
@click.option("--seed", default=0, show_default=True)
def main(requests: int, clients: int, faults: int | None, models: str, seed: int) -> None:
    """Check that no request is lost, hangs or gets the wrong response, and that nothing leaks."""
    started = time.monotonic()
    faults = requests // _REQUESTS_PER_FAULT if faults is None else faults
    with tempfile.TemporaryDirectory() as directory:
        server = Server(Path(directory), env={"PEREX_HOME": directory})
        try:
            report = Soak(server, tuple(models.split(",")), seed).run(requests, clients, faults)
        finally:
            server.stop()
    click.echo(f"{requests} requests, {report.faults} kills and freezes, {time.monotonic() - started:.0f} s")
    click.echo(
        f"At least {len(report.runners)} Runners; the slowest request took {report.slowest_seconds:.1f} s"
    )
    for outcome, count in report.outcomes.most_common():
        click.echo(f"{count:8} {outcome}")
    for number, usage in enumerate(report.resource_usages, 1):
        click.echo(f"After {number}/{_ROUNDS}: {usage}")
    if report.problems:
        raise click.ClickException("\n".join(report.problems))


if __name__ == "__main__":
    main()
