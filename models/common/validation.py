"""Validates external data against pydantic models, and reports failures as InputError."""

from pydantic import BaseModel, ValidationError

from models.common.errors import InputError

_MAX_REPORTED_ERRORS = 3


def format_validation_error(error: ValidationError) -> str:
    """Name the first few invalid fields. Their values are omitted, because they may be article text."""
    return " ".join(
        f"{field}: {reason}." if field else f"{reason}." for field, reason in _list_field_errors(error)
    )


def validate_model[Model: BaseModel](model_type: type[Model], data: object) -> Model:
    """Build `model_type` from JSON bytes or from parsed `data`, or raise InputError."""
    if isinstance(data, bytes):
        return validate_json(model_type, data)
    try:
        return model_type.model_validate(data)
    except ValidationError as error:
        raise _convert_validation_error(error) from None


def validate_json[Model: BaseModel](model_type: type[Model], text: str | bytes) -> Model:
    """Build `model_type` from the JSON `text`, or raise InputError."""
    try:
        return model_type.model_validate_json(text)
    except ValidationError as error:
        raise _convert_validation_error(error) from None


def _convert_validation_error(error: ValidationError) -> InputError:
    fields = [field for field, _ in _list_field_errors(error) if field]
    return InputError("invalid_input", format_validation_error(error), fields=fields)


def _list_field_errors(error: ValidationError) -> list[tuple[str, str]]:
    field_errors = []
    for details in error.errors(include_url=False, include_input=False)[:_MAX_REPORTED_ERRORS]:
        field = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in details["loc"])
        reason = details["msg"].removeprefix("Value error, ").rstrip(".")
        if details["type"] == "extra_forbidden":
            reason = "perex has no such option; check its spelling"
        field_errors.append((field.lstrip("."), reason))
    return field_errors
