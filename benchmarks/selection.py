"""Agreement with an editor's extracts, and the selector's examples. docs/summaries.md has the label format.

python -m benchmarks.selection DATA_DIRECTORY
python -m benchmarks.selection DATA_DIRECTORY --examples EXAMPLES
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, islice, product
from pathlib import Path
from typing import Any

import click
import numpy as np
from pydantic import BaseModel

from app.summary.request import SummaryRequest
from app.summary.scored_incident import ScoredIncident
from app.summary.selection.composition import Composer
from app.summary.selection.requirements import HARD_PENALTY
from app.summary.selection.selector import plan_composition
from app.summary.summarizer import Summarizer
from app.text.article import Article
from models.common.io import read_records
from models.core.catalog import SHIPPED_DIRECTORY
from models.core.extract_search import Extracts, SearchProblem
from models.core.selector import SELECTOR_MODEL
from models.datasets.selector_examples import SelectorExample, write_examples
from runner.inline_engine import InlineEngine

type Choice = list[tuple[int, int]]
"""Each sentence's article and start offset."""

_SETTINGS = (
    [("perex", True), ("fast", False)],
    [("perex", False)],
    [("perex", True)],
    [("perex", False), ("fast", True)],
)
_MAX_VARIANT_COMBINATIONS = 2000
_LOSS_TOLERANCE = 0.05


class ArticleReference(BaseModel):
    """Either `text`, or an article of a record in the data set `source`."""

    text: str = ""
    published: str | None = None
    source: str = ""
    id: str = ""
    article: int = 0
    standfirst: bool = False


class Choices(BaseModel):
    best: list[Choice]
    unrevised: list[Choice] = []
    """The best that need no shortening, where all of `best` do."""


class LabelRecord(BaseModel):
    articles: list[ArticleReference]
    choices: dict[str, Choices]
    """By length: `automatic`, or a number and a unit."""


class SourceRecord(BaseModel):
    id: str
    articles: list[Article]
    summaries: list[str] = []


@click.command()
@click.argument("data_directory", type=Path)
@click.option("--examples", "examples_directory", type=Path, help="Write the examples here instead.")
def main(data_directory: Path, examples_directory: Path | None) -> None:
    summarizer, directory = Summarizer(InlineEngine()), SHIPPED_DIRECTORY / SELECTOR_MODEL / "labels"
    if examples_directory is None:
        _print_agreement(summarizer, read_labels(data_directory, sorted(directory.glob("*.val.jsonl"))))
        return
    examples_directory.mkdir(parents=True, exist_ok=True)
    for path in sorted(directory.glob("*.jsonl")):
        examples = list(build_examples(summarizer, read_labels(data_directory, [path])))
        write_examples(examples_directory / f"{path.stem}.safetensors", examples)
        click.echo(f"{path.stem}: {len(examples)} examples")


def read_labels(data_directory: Path, paths: Sequence[Path]) -> list[tuple[tuple[Article, ...], LabelRecord]]:
    records = [record for path in paths for record in read_records(path, LabelRecord)]
    keys = {(reference.source, reference.id) for record in records for reference in record.articles}
    sources = {
        (name, source.id): source
        for name in {name for name, _ in keys if name}
        for source in read_records(data_directory / f"{name}.jsonl.xz", SourceRecord)
        if (name, source.id) in keys
    }

    def resolve_article(reference: ArticleReference) -> Article:
        if not reference.source:
            return Article(text=reference.text, published=reference.published)
        source = sources[reference.source, reference.id]
        article = source.articles[reference.article]
        prefix = f"{source.summaries[0]}\n" if reference.standfirst else ""
        return article.model_copy(update={"text": prefix + article.text})

    return [(tuple(map(resolve_article, record.articles)), record) for record in records]


def build_examples(
    summarizer: Summarizer, labels: Sequence[tuple[tuple[Article, ...], LabelRecord]]
) -> Iterator[SelectorExample]:
    """Yield examples for each length, with the settings in turn. A setting is a model and `revise`."""
    for index, (articles, record) in enumerate(labels):
        lengths = dict(record.choices)
        if "100 words" in lengths:
            lengths["automatic"] = lengths["100 words"]
        for offset, (length, choices) in enumerate(lengths.items()):
            for model, revise in _SETTINGS[(index + offset) % len(_SETTINGS)]:
                request = SummaryRequest(
                    articles=articles, model=model, revise=revise, **_parse_length(length)
                )
                scored = summarizer.score(request)
                if not (plan := plan_composition(scored.build_task(request))):
                    continue
                if not (composer := Composer(*plan)).items:
                    continue
                problem, inputs = composer.build_problem()
                for group in (choices.best, choices.unrevised):
                    extracts = [
                        e for choice in group for e in _find_extracts(scored, composer, problem, choice)
                    ]
                    if extracts:
                        yield SelectorExample(problem, inputs, np.unique(extracts, axis=0))
                        break


def _parse_length(length: str) -> dict[str, Any]:
    count, _, unit = length.partition(" ")
    return {unit: int(count)} if unit else {}


def _find_extracts(
    scored: ScoredIncident, composer: Composer, problem: SearchProblem, choice: Choice
) -> list[Extracts]:
    """Return the least shortened forms of `choice` that fit. There are none if a hard rule forbids it."""
    preprocessed = scored.preprocessed
    indices_by_start = defaultdict[tuple[int, int], list[int]](list)
    for position, indexed_items in groupby(enumerate(composer.items), lambda pair: pair[1].position):
        article, sentence = preprocessed.sentences[preprocessed.rows[composer.assessment.row_list[position]]]
        indices_by_start[article, sentence.start] = [index for index, _ in indexed_items]
    losses = np.array(
        [i.variant.loss - i.variant.is_clarified / 4 if i.variant else 0 for i in composer.items]
    )
    combinations = list(
        islice(product(*(indices_by_start[key] for key in choice)), _MAX_VARIANT_COMBINATIONS)
    )
    extracts = np.zeros((len(combinations), len(losses)), bool)
    for extract, indices in zip(extracts, combinations, strict=True):
        extract[list(indices)] = True
    is_unmet = extracts[:, problem.requirement_owners] & (extracts @ problem.requirement_satisfiers.T == 0)
    penalties = is_unmet @ problem.requirement_penalties - extracts @ problem.item_scores
    penalties -= ((extracts @ np.triu(problem.pair_scores, 1)) * extracts).sum(1)
    is_allowed = (extracts @ problem.costs <= problem.limit) & (penalties < 2 * HARD_PENALTY)
    if len(choice) > len(problem.count_scores) or not is_allowed.any():
        return []
    total_losses = extracts[is_allowed] @ losses
    return list(extracts[is_allowed][total_losses <= total_losses.min() + _LOSS_TOLERANCE])


def _print_agreement(
    summarizer: Summarizer, labels: Sequence[tuple[tuple[Article, ...], LabelRecord]]
) -> None:
    models = ("perex", "fast", "lead")
    totals, matches = Counter[str](), Counter[tuple[str, str]]()
    for articles, record in labels:
        for length, choices in record.choices.items():
            totals[length] += 1
            for model in models:
                options = _parse_length(length)
                if model == "lead" and not options:
                    options = {"sentences": 3}
                request = SummaryRequest(articles=articles, model=model, revise=True, **options)
                sentences = summarizer.summarize(request)["sentences"]
                selected = [(s["article"], s["start"]) for s in sentences if s["selected"]]
                matches[length, model] += selected in choices.best + choices.unrevised
    click.echo(f"| Length | Texts | {' | '.join(f'`{model}`' for model in models)} |\n|---|--:|--:|--:|--:|")
    for length, total in totals.items():
        click.echo(
            f"| {length} | {total} | {' | '.join(f'{matches[length, m] / total:.0%}' for m in models)} |"
        )


if __name__ == "__main__":
    main()
