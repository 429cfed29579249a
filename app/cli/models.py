"""`perex models`."""

import json

import click


@click.command()
@click.option("--format", type=click.Choice(["text", "json"]), default="text", show_default=True)
def models(format: str) -> None:
    """List the models that summarise, best first."""
    from app.model_listing import list_models

    listing = list_models()
    if format == "json":
        click.echo(json.dumps(listing, ensure_ascii=False))
        return
    width = max(len(model["name"]) for model in listing["models"])
    for model in listing["models"]:
        default = " (default)" if model["name"] == listing["default"] else ""
        untrained = "" if model["ready"] else " (needs training)"
        click.echo(f"{model['name']:{width}}  {model['description']}{default}{untrained}")
