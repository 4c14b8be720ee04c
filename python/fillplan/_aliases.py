"""An object's schema with each field where Pydantic looks for it. Its own schema knows one plain name a field."""

from typing import Any

Path = list[str | int]
Schema = dict[str, Any]


def with_paths(written: Schema, fields: dict[str, Any]) -> Schema:
    """Moves a field with `AliasPath("address", "city")` into an object `address`."""
    properties, moved = written.get("properties", {}), []
    for name, field in fields.items():
        paths = _paths(field)
        if paths and name in properties and all(len(path) > 1 for path in paths):
            if is_required := name in written.get("required", []):
                written["required"].remove(name)
            moved.append((paths[0], properties.pop(name), is_required))
    for path, schema, is_required in moved:
        _put(written, path, schema, is_required)
    return written


def with_other_names(written: Schema, fields: dict[str, Any], takes_names: bool) -> Schema:
    """Declares the other choices of `AliasChoices`, and a field's own name where the type takes that too."""
    properties = written.get("properties", {})
    for name, field in fields.items():
        paths = _paths(field) + ([[name]] if takes_names else [])
        known: Schema = next((properties[path[0]] for path in paths if len(path) == 1 and path[0] in properties), {})
        for path in paths:
            properties.setdefault(path[0], known if len(path) == 1 else {})
    return written


def _paths(field: Any) -> list[Path]:
    alias = field.get("validation_alias")
    if not alias or isinstance(alias, str):
        return [[alias]] if alias else []
    return list(alias) if isinstance(alias[0], list) else [alias]


def _put(holder: Schema, path: Path, schema: Schema, is_required: bool) -> None:
    step, *rest = path
    if isinstance(step, str):
        holder.setdefault("type", "object")
        inner = holder.setdefault("properties", {}).setdefault(step, {})
        if is_required and step not in holder.setdefault("required", []):
            holder["required"].append(step)
    else:
        holder.setdefault("type", "array")
        slots = holder.setdefault("prefixItems", [])
        needed = step + 1 if step >= 0 else -step
        slots.extend({} for _ in range(needed - len(slots)))
        inner = slots[step]
        if is_required:
            holder["minItems"] = max(holder.get("minItems", 0), needed)
    if rest:
        _put(inner, rest, schema, is_required)
    else:
        inner.update(schema)
