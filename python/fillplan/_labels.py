"""An instance of the caller's type, as a model should have written it. That is what a run is compared with."""

import dataclasses
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any

ABSENT: Any = object()


def as_written(label: Any, instance: Any = ABSENT, written: Any = ABSENT) -> Any:
    """`instance` is what the type made of `written`, the run's value at the same place."""
    if written is not ABSENT and type(label) is type(instance) and label == instance:
        # A validator may have changed it, as from euros to cents.
        return written
    if isinstance(label, Decimal) and label.is_finite():
        return int(label) if label == label.to_integral_value() else float(label)
    if getattr(type(label), "__pydantic_root_model__", False):
        return as_written(label.root, getattr(instance, "root", ABSENT), written)
    if isinstance(label, Mapping):
        return {key: as_written(item, _at(instance, key), _at(written, key)) for key, item in label.items()}
    if isinstance(label, list | tuple | set | frozenset):
        return [as_written(item, _at(instance, index), _at(written, index)) for index, item in enumerate(label)]
    if hasattr(type(label), "model_fields") or (dataclasses.is_dataclass(label) and not isinstance(label, type)):
        return _fields_as_written(label, instance, written)
    return label


def _fields_as_written(label: Any, instance: Any, written: Any) -> dict[Any, Any]:
    members = dict(getattr(label, "model_extra", None) or {})
    for name, path, default in _fields(label):
        own = written
        for step in path:
            own = _at(own, step)
        value = getattr(label, name)
        # To leave a default out is as right as to write it.
        is_left_out = own is ABSENT and default is not ABSENT and value == default
        value = ABSENT if is_left_out else as_written(value, getattr(instance, name, ABSENT), own)
        if value is not ABSENT:
            _put(members, path, value)
    return members


def _fields(label: Any) -> Iterator[tuple[str, list[Any], Any]]:
    """The name of each, where a model is asked to write it, and its default."""
    if (fields := getattr(type(label), "__pydantic_fields__", None)) is None:
        for plain in dataclasses.fields(label):
            yield plain.name, [plain.name], ABSENT if plain.default is dataclasses.MISSING else plain.default
        return
    for name, field in fields.items():
        alias = field.validation_alias or name
        paths = [getattr(choice, "path", [choice]) for choice in getattr(alias, "choices", [alias])]
        is_unset = name not in getattr(label, "model_fields_set", [name])
        yield name, min(paths, key=lambda path: len(path) > 1), getattr(label, name) if is_unset else field.default


def _at(holder: Any, step: Any) -> Any:
    if isinstance(holder, Mapping):
        return holder.get(step, ABSENT)
    if isinstance(holder, list | tuple) and isinstance(step, int) and -len(holder) <= step < len(holder):
        return holder[step]
    return ABSENT


def _put(holder: Any, path: list[Any], value: Any) -> None:
    step, *rest = path
    if isinstance(step, int):
        holder.extend([None] * ((step + 1 if step >= 0 else -step) - len(holder)))
    if not rest:
        holder[step] = value
        return
    if _at(holder, step) in (ABSENT, None):
        holder[step] = [] if isinstance(rest[0], int) else {}
    _put(holder[step], rest, value)
