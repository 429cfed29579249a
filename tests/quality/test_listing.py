import shutil

from app.model_listing import list_models
from models.core.catalog import SHIPPED_DIRECTORY, get_user_models_directory


def test_only_shipped_models_are_listed_with_measurements():
    shutil.copytree(SHIPPED_DIRECTORY / "random", get_user_models_directory() / "random")
    models = {model["name"]: model for model in list_models()["models"]}
    custom = models.pop("random")
    assert (custom["group"], custom["title"], custom["quality"]) == ("custom", "random", None)
    assert {model["group"] for model in models.values()} == {"recommended", "thesis", "baseline"}
    assert all(model["quality"] and model["title_cs"] != model["title"] for model in models.values())
