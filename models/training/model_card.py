"""Formats the card that records a trained model's data, command and validation metrics."""

from typing import TYPE_CHECKING

from models.training.config import TrainableConfig

if TYPE_CHECKING:
    from models.training.trainer import TrainingResult


def format_model_card(name: str, config: TrainableConfig, result: TrainingResult, command: str) -> str:
    training, state = config.training, result.state
    columns = list(state.best)
    rows = [
        columns,
        ["--:"] * len(columns),
        *([f"{row['step']}", *(f"{row[column]:.4f}" for column in columns[1:])] for row in state.history),
    ]
    paragraphs = [
        f"# {name}",
        config.description,
        "## Data",
        f"- Training: {_format_urls(training.data)}\n- Validation: {_format_urls(training.validation)}",
        f"It began with the weights of `{initial_model}`."
        if (initial_model := getattr(training, "start_from", ""))
        else "",
        training.data_terms or "The terms of this data were not recorded.",
        "## Training",
        f"```sh\n{command}\n```",
        f"{state.step} steps with seed {training.seed} on `{result.device}`, "
        f"in {state.seconds / 60:.1f} minutes "
        f"({state.processor_seconds / 60:.1f} minutes of processor time).",
        "## Validation",
        f"The weights are those of step {state.best['step']}, which had the best {result.metric_name}. "
        "The loss is the mean on the training data since the row before.",
        "\n".join(f"| {' | '.join(row)} |" for row in rows),
    ]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _format_urls(urls: tuple[str, ...]) -> str:
    return ", ".join(f"`{url}`" for url in urls) or "none"
