"""JSON schemas in words, for the API's reference page."""

from markupsafe import Markup, escape

from webui.api.openapi import Json

_BOUNDS = {
    "minimum": "≥",
    "exclusiveMinimum": ">",
    "maximum": "≤",
    "exclusiveMaximum": "<",
    "maxItems": "at most",
    "maxLength": "length ≤",
}


def type_of(schema: Json) -> Markup:
    """A short phrase, with a link for each named schema."""
    if "$ref" in schema:
        return Markup('<a href="#{0}">{0}</a>').format(schema["$ref"].rpartition("/")[2])
    if "anyOf" in schema:
        return Markup(" or ").join(type_of(choice) for choice in schema["anyOf"])
    if "enum" in schema:
        return Markup(" | ").join(f'"{value}"' for value in schema["enum"])
    if "minItems" in schema and schema["minItems"] == schema.get("maxItems"):
        return Markup("[{}]").format(
            Markup(", ").join([type_of(schema["items"])] * schema["minItems"])
        )
    if "items" in schema:
        return Markup("list of {}{}").format(type_of(schema["items"]), _bounds(schema))
    return escape(str(schema.get("format", schema.get("type", "any"))) + _bounds(schema))


def _bounds(schema: Json) -> str:
    bounds = [f"{word} {schema[key]:g}" for key, word in _BOUNDS.items() if key in schema]
    return f" ({', '.join(bounds)})" if bounds else ""
