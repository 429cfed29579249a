"""Describes the API from the contracts that its routes declare."""

import json
import re
from importlib.metadata import version
from typing import Any

from flask import Flask
from pydantic import BaseModel, Field, RootModel
from spectree import Response, SpecTree
from spectree.model_adapter.pydantic_adapter import BaseFile

from app.web.endpoint import endpoint

# Generated clients depend on the schema names, so these classes are published under other names.
_SCHEMA_NAMES = {
    "SentenceRef": "Place",
    "SentenceRefs": "Places",
    "SummaryResponse": "Answer",
    "ResponseSentence": "AnswerSentence",
    "ResponseArticle": "AnswerArticle",
}
_SCHEMA_NAME = re.compile(rf'(?<=["/])({"|".join(_SCHEMA_NAMES)})(?=")')


class Error(BaseModel):
    error: str = Field(description="What was wrong and what to do.")
    code: str = Field(description="A stable snake_case name of the cause.")
    params: dict[str, Any] = Field(description="The values that the message mentions.")


class FileForm(BaseModel):
    file: BaseFile


def build_openapi_spec(app: Flask) -> dict[str, Any]:
    """Return the OpenAPI document of `app`. spectree decorates a stub app, so it adds no cost to requests."""
    tree = SpecTree(
        "flask",
        title="perex",
        version=version("perex"),
        annotations=False,
        validation_error_status=400,
        validation_error_model=Error,
        naming_strategy=lambda model: model.__name__,
        nested_naming_strategy=lambda parent, child: child,
        security_schemes=[{"name": "token", "data": {"type": "http", "scheme": "bearer"}}],
        security=[{}, {"token": []}],
    )
    stub_app = Flask(__name__)
    contracts: dict[str, endpoint] = {}
    for rule in app.url_map.iter_rules():
        view = app.view_functions[rule.endpoint]
        if contract := getattr(view, "contract", None):
            contracts[rule.endpoint] = contract
            decorate = tree.validate(
                json=contract.body,
                query=contract.query,
                form=FileForm if contract.file else None,
                resp=Response(**{f"HTTP_{contract.status}": _get_response_model(contract, view.__name__)}),
                operation_id=rule.endpoint,
            )
            stub_app.add_url_rule(rule.rule, rule.endpoint, decorate(view), methods=rule.methods)
    with stub_app.app_context():
        spec: dict[str, Any] = tree.spec
    for path in spec["paths"].values():
        for operation in path.values():
            responses, contract = operation["responses"], contracts[operation["operationId"]]
            responses["default"] = responses.pop("400") | {"description": "A failure"}
            for media_type in contract.media_types:
                responses[str(contract.status)].setdefault("content", {})[media_type] = {}
    published: dict[str, Any] = json.loads(
        _SCHEMA_NAME.sub(lambda match: _SCHEMA_NAMES[match[1]], json.dumps(spec))
    )
    return published


def _get_response_model(contract: endpoint, view_name: str) -> type[BaseModel] | None:
    response_type = contract.response_type
    if response_type is None or (isinstance(response_type, type) and issubclass(response_type, BaseModel)):
        return response_type
    root = RootModel[response_type]  # type: ignore[valid-type]
    return type(f"{view_name.title().replace('_', '')}Response", (root,), {})
