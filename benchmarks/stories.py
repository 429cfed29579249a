"""Times a long story in a real server and browser: `python -m benchmarks.stories STREAM.jsonl QUERY`."""

import json
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median_low
from tempfile import TemporaryDirectory
from typing import NamedTuple

import click

from benchmarks.chromium import launch_chromium
from tests.support.server import Server, wait_until

_STORY = "/api/stories/1"
_REPEATS = 5


class _Cost(NamedTuple):
    seconds: float
    server_cpu: float


def _measure_story(server: Server, articles: list[object], query: str) -> dict[str, _Cost]:
    def get_cpu_seconds() -> float:
        return float(sum(sum(process.cpu_times()[:2]) for process in server.list_processes()))

    def measure_cost(action: Callable[[], object]) -> _Cost:
        start, cpu_seconds = time.perf_counter(), get_cpu_seconds()
        action()
        return _Cost(time.perf_counter() - start, get_cpu_seconds() - cpu_seconds)

    def add_articles(batch: list[object]) -> None:
        assert server.post(f"{_STORY}/articles", {"articles": batch}).status == 202
        while (story := server.get(_STORY).json)["waiting"]:
            assert not story["error"], story["error"]
            time.sleep(0.01 + story["waiting"] / 1_000)

    def add_one_article() -> None:
        add_articles([held_back.pop(0)])

    def open_page() -> None:
        page.goto(f"{server.url}/static/stories.html#1")
        page.locator("#timeline .update").first.wait_for()

    bulk, held_back = articles[: -_REPEATS - 1], articles[-_REPEATS - 1 :]
    server.post("/api/stories", {"query": query, "detail": 5})
    times = {f"Add and read {len(bulk):,} articles": measure_cost(lambda: add_articles(bulk))}
    times["Add and read one more"] = median_low(measure_cost(add_one_article) for _ in range(_REPEATS))
    server.restart()
    with launch_chromium() as browser:
        opened = []
        for _ in range(_REPEATS):
            with browser.new_page() as page:
                opened.append(measure_cost(open_page))
    times["Open the page"] = median_low(opened)
    wait_until(lambda: server.get("/api/status").json["state"] == "ready")  # The encoder loads at the start.
    times["The first article after a restart"] = measure_cost(add_one_article)
    return times


@click.command(help=__doc__)
@click.argument("stream", type=Path)
@click.argument("query")
def main(stream: Path, query: str) -> None:
    articles = [json.loads(line) for line in stream.read_bytes().splitlines()]
    with TemporaryDirectory() as home:
        server = Server(Path(home), env={"PEREX_HOME": home})
        try:
            for name, cost in _measure_story(server, articles, query).items():
                click.echo(f"{name}: {cost.seconds:.2f} s, {cost.server_cpu:.2f} s of the server's CPU")
            story, size = server.get(_STORY).json, Path(home, "stories.sqlite").stat().st_size
            click.echo(
                f"{story['articles']:,} on the topic, {story['updates']:,} updates, {size / 1e6:.1f} MB"
            )
        finally:
            server.stop()


if __name__ == "__main__":
    main()
