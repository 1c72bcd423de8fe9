"""Turns a table of Python values into the source of a Java class of constants."""

import json
from collections.abc import Mapping
from typing import NamedTuple

HEADER = """\
// Generated from fedkey_android/constants. Do not edit.
package org.fedkey.engine;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import org.fedkey.engine.io.Json;
import org.fedkey.engine.io.Resources;

public final class Constants {
"""


class Double(NamedTuple):
    """A number that needs Java's `double`. A plain Python float becomes a `float`."""

    value: float


class Pattern(NamedTuple):
    """A regular expression that both java.util.regex and ICU can read."""

    source: str


def render(table: Mapping[str, Mapping[str, object]]) -> tuple[str, dict[str, str]]:
    """Return the source of Constants.java, and the JSON resources that it reads, by name.

    Each group of the table becomes a nested class, which Java loads only when it is first used.
    A dict becomes a resource, because a large one would pass Java's limit on a method's size.
    """
    lines, resources = [], {}
    for group, constants in table.items():
        lines.append(f"  public static final class {group} {{")
        for name, value in constants.items():
            if isinstance(value, dict):
                resource = f"constants/{group}.{name}.json"
                resources[resource] = json.dumps(value)
                kind, literal = "Json", f'Json.parse(Resources.read("{resource}"), "{name}")'
            else:
                kind, literal = _literal(value)
            lines.append(f"    public static final {kind} {name} = {literal};")
        lines.append("  }")
    return HEADER + "\n".join(lines) + "\n}\n", resources


def _literal(value: object) -> tuple[str, str]:
    """Return the Java type of a value, and the value as a Java expression."""
    match value:
        case Double(number):
            return "double", repr(float(number))
        case Pattern(source):
            return "Pattern", f"Pattern.compile({json.dumps(source)}, Pattern.UNICODE_CASE)"
        case bool():
            return "boolean", json.dumps(value)
        case int():
            return ("int", f"{value:d}") if abs(value) < 2**31 else ("long", f"{value:d}L")
        case float():
            return "float", f"(float) {float(value)!r}"
        case str():
            return "String", json.dumps(value)
        case [_, *_]:
            kinds, items = zip(*map(_literal, value), strict=True)
            (kind,), listed = set(kinds), ", ".join(items)
            if kind == "String":
                return "List<String>", f"Collections.unmodifiableList(Arrays.asList({listed}))"
            return f"{kind}[]", f"{{{listed}}}"
    raise TypeError(f"Java has no constant of type {type(value).__name__}.")
