"""Checks that the JSON Schema takes every shipped description, and knows the same names as the loader.

Usage: check_schema.py PROGRAM. jsonschema has no type stubs in Debian, so it is imported as `Any`.
"""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
SCHEMA = json.loads((ROOT / "tools/mirror/description.schema.json").read_text(encoding="utf-8"))
REQUIRED = {"api_key": {"where": "key"}, "oauth2": {"token_url": "t", "client_id": "c"},
            "login": {"path": "p"}}


def objects(schema: Any, place: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], set[str]]]:
    """Each place that takes an object of fixed names, with those names."""
    if "$ref" in schema:
        schema = SCHEMA["$defs"][schema["$ref"].rpartition("/")[2]]
    for choice in schema.get("anyOf", []):
        yield from objects(choice, place)
    if "properties" in schema:
        yield place, set(schema["properties"])
    for name, inner in schema.get("properties", {}).items():
        yield from objects(inner, (*place, name))
    if isinstance(schema.get("additionalProperties"), dict):
        yield from objects(schema["additionalProperties"], (*place, "x"))


def with_unknown_name(place: tuple[str, ...]) -> Any:
    part: Any = {"endpoint": {}, "cursor": {"single_page": {}}}
    lists = json.loads(json.dumps({"x": part | {"listing": part}}))
    document: Any = {"api": {"base_url": "http://127.0.0.1"}, "lists": lists}
    inner = document
    for name in place:
        if name in ("cursor", "base_url", "where", "token_url", "client_id", "path"):
            inner[name] = {}
        inner = inner.setdefault(name, dict(REQUIRED.get(name, {})))
    inner["unheard"] = 1
    return document


def faults(program: str) -> Iterator[str]:
    validator = import_module("jsonschema").Draft202012Validator
    validator.check_schema(SCHEMA)
    files = ROOT.glob("examples/descriptions/*.json")
    shipped = {path.name: path.read_text(encoding="utf-8") for path in files}
    for page in ROOT.glob("docs/*.md"):
        blocks = re.findall(r'```json\n(\{\n  "api".*?)```', page.read_text(encoding="utf-8"), re.DOTALL)
        shipped |= {f"{page.name}, block {number}": block for number, block in enumerate(blocks)}
    for name, text in shipped.items():
        for problem in validator(SCHEMA).iter_errors(json.loads(text)):
            yield f"{name}: {problem.message}"

    places = list(objects(SCHEMA, ()))
    if len(shipped) < 10 or len(places) < 50:
        yield "the descriptions or the schema were misread"
    for place, names in places:
        document = with_unknown_name(place)
        if validator(SCHEMA).is_valid(document):
            yield f"the schema takes an unknown name at {place}"
        command = [program, "check", "--description", "/dev/stdin", "--resource", "none"]
        text = json.dumps(document)
        said = subprocess.run(command, input=text, capture_output=True, text=True, timeout=60).stderr
        known = re.search(r"\(known: (.*)\) at .*/unheard$|takes no settings", said)
        if not known or set(re.findall(r"[$\w]+", known[1] or "")) != names:
            yield f"at {place} the schema has {sorted(names)}, but the loader says: {said}"


if __name__ == "__main__":
    found = list(faults(sys.argv[1]))
    print("\n".join(found) or "the schema agrees with the loader")
    sys.exit(1 if found else 0)
