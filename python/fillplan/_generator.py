"""Pydantic's JSON Schema, mended where the engine would read it otherwise than Pydantic means it."""

import math
import re
from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from . import _aliases

# The engine knows a decimal by the start of this pattern, which not every version of Pydantic writes.
DECIMAL_PATTERN = r"^(?!^[-+.]*$)[+-]?0*\d*\.?\d*(?:[eE][+-]?\d+)?$"
# In a JSON Schema these classes are ASCII, and to Pydantic they are Unicode.
WORD_CLASS = re.compile(r"\\[wWbB]")
# The format `date-time` has a zone, which a `NaiveDatetime` refuses.
NAIVE_PATTERN = r"^\d{4}-\d{2}-\d{2}[T ]\d{2}:\d{2}(:\d{2}(\.\d+)?)?$"
STARTS_WITH_DATE = r"^\d{4}-\d{2}-\d{2}"
STARTS_WITH_TIME = r"^\d{2}:\d{2}"
BOOLEANS = (True, False, "true", "false", "True", "False")
INTEGER_PATTERN = r"^-?\d+$"
READS_RAW_INPUT = {"function-before", "function-wrap", "function-plain"}
# The member of a generated schema that carries `Schema.quoted`.
QUOTED = "x-quoted"


class PlanGenerator(GenerateJsonSchema):
    has_decimals = False
    # Whether a validator or a union could tell a number in quotes from a bare one.
    sees_quotes = False

    def generate(self, schema: Any, mode: Any = "validation") -> dict[str, Any]:
        written = super().generate(schema, mode)
        return written | {QUOTED: "long" if self.sees_quotes else "all"} if self.has_decimals else written

    def generate_inner(self, schema: Any) -> dict[str, Any]:
        self.sees_quotes |= schema.get("type") in READS_RAW_INPUT
        return super().generate_inner(schema)

    def union_schema(self, schema: Any) -> dict[str, Any]:
        kinds = {(choice[0] if isinstance(choice, tuple) else choice)["type"] for choice in schema["choices"]}
        self.sees_quotes |= "decimal" in kinds
        return super().union_schema(schema)

    def decimal_schema(self, schema: Any) -> dict[str, Any]:
        self.has_decimals = True
        written = super().decimal_schema(schema)
        for variant in written.get("anyOf", []):
            if variant.get("type") == "string":
                variant.setdefault("pattern", DECIMAL_PATTERN)
        return written

    def str_schema(self, schema: Any) -> dict[str, Any]:
        """A pattern that means something else in a JSON Schema is left to Pydantic."""
        written = super().str_schema(schema)
        has_flags = getattr(schema.get("pattern"), "flags", 0) & ~re.UNICODE
        if has_flags or WORD_CLASS.search(written.get("pattern", "")):
            del written["pattern"]
        return written

    def default_schema(self, schema: Any) -> dict[str, Any]:
        """JSON has no infinity."""
        default = schema.get("default")
        if isinstance(default, float) and not math.isfinite(default):
            return self.generate_inner(schema["schema"])
        return super().default_schema(schema)

    def datetime_schema(self, schema: Any) -> dict[str, Any]:
        if schema.get("tz_constraint") == "naive":
            return {"type": "string", "pattern": NAIVE_PATTERN}
        return super().datetime_schema(schema)

    def dict_schema(self, schema: Any) -> dict[str, Any]:
        """A name is always a string, even that of an `int` or an `IntEnum`."""
        written = super().dict_schema(schema)
        keys = schema.get("keys_schema")
        names = self.resolve_ref_schema(self.generate_inner(keys)) if keys else {}
        if names.get("type") in ("integer", "number"):
            written.pop("propertyNames", None)
            if "enum" in names:
                written["propertyNames"] = {"enum": [str(name) for name in names["enum"]]}
            elif names["type"] == "integer":
                written["propertyNames"] = {"pattern": INTEGER_PATTERN}
        return written

    def model_fields_schema(self, schema: Any) -> dict[str, Any]:
        return self.with_aliases(super().model_fields_schema(schema), schema["fields"])

    def typed_dict_schema(self, schema: Any) -> dict[str, Any]:
        return self.with_aliases(super().typed_dict_schema(schema), schema["fields"])

    def dataclass_args_schema(self, schema: Any) -> dict[str, Any]:
        fields = {field["name"]: field for field in schema["fields"]}
        return self.with_aliases(super().dataclass_args_schema(schema), fields)

    def with_aliases(self, written: dict[str, Any], fields: dict[str, Any]) -> dict[str, Any]:
        return _aliases.with_paths(written, fields)


class RequestGenerator(PlanGenerator):
    """The formats `date-time` and `time` demand a zone. A model would have to invent one that the source lacks."""

    def datetime_schema(self, schema: Any) -> dict[str, Any]:
        written = super().datetime_schema(schema)
        return written if schema.get("tz_constraint") else written | {"format": "iso-date-time"}

    def time_schema(self, schema: Any) -> dict[str, Any]:
        written = super().time_schema(schema)
        return written if schema.get("tz_constraint") == "aware" else written | {"format": "iso-time"}


class AnyAliasGenerator(RequestGenerator):
    def with_aliases(self, written: dict[str, Any], fields: dict[str, Any]) -> dict[str, Any]:
        takes_names = self._config.populate_by_name or getattr(self._config, "validate_by_name", False)
        return _aliases.with_other_names(super().with_aliases(written, fields), fields, takes_names)


class TolerantGenerator(AnyAliasGenerator):
    """All that the type may take beyond its schema: through the caller's own validators and aliases, or with no loss.

    Pydantic takes still more, as 0.0 for `false` or 1970 for "2031". That stays out, and so is refused.
    """

    def function_before_schema(self, schema: Any) -> dict[str, Any]:
        return {} if _is_callers(schema) else super().function_before_schema(schema)

    def function_wrap_schema(self, schema: Any) -> dict[str, Any]:
        return {} if _is_callers(schema) else super().function_wrap_schema(schema)

    def function_plain_schema(self, schema: Any) -> dict[str, Any]:
        return {}

    def enum_schema(self, schema: Any) -> dict[str, Any]:
        return {} if schema.get("missing") else super().enum_schema(schema)

    def model_schema(self, schema: Any) -> dict[str, Any]:
        """Behind a model's own validator, `extra="forbid"` says nothing of the input."""
        written = super().model_schema(schema)
        if "properties" not in written and written.get("additionalProperties") is False:
            del written["additionalProperties"]
        return written

    def tagged_union_schema(self, schema: Any) -> dict[str, Any]:
        """Widened, several variants may take one value."""
        return {"anyOf": super().tagged_union_schema(schema)["oneOf"]}

    def with_aliases(self, written: dict[str, Any], fields: dict[str, Any]) -> dict[str, Any]:
        """Pydantic itself refuses a field that is there under none of its names."""
        written = super().with_aliases(written, fields)
        written.pop("required", None)
        return written

    def str_schema(self, schema: Any) -> dict[str, Any]:
        """Its length and pattern count after any stripping."""
        return {"type": "string"}

    def bool_schema(self, schema: Any) -> dict[str, Any]:
        return {"enum": list(BOOLEANS)}

    def set_schema(self, schema: Any) -> dict[str, Any]:
        return _without("uniqueItems", super().set_schema(schema))

    def frozenset_schema(self, schema: Any) -> dict[str, Any]:
        return _without("uniqueItems", super().frozenset_schema(schema))

    def datetime_schema(self, schema: Any) -> dict[str, Any]:
        return {"type": "string", "pattern": STARTS_WITH_DATE}

    date_schema = datetime_schema

    def time_schema(self, schema: Any) -> dict[str, Any]:
        return {"type": "string", "pattern": STARTS_WITH_TIME}

    # Pydantic reads these from more spellings than their formats have.
    timedelta_schema = uuid_schema = url_schema = multi_host_url_schema = str_schema


def _is_callers(schema: Any) -> bool:
    """Pydantic builds some of its own types, such as a URL, from validators too."""
    module = getattr(schema["function"]["function"], "__module__", None) or ""
    return module.partition(".")[0] != "pydantic"


def _without(keyword: str, written: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in written.items() if name != keyword}
