#!/usr/bin/env python3
"""Writes the signatures in docs/reference.md from the public headers, or with --check fails if they differ.

It reads code as clang-format leaves it: a space stands before the brace of a body, and none before that of
an initialiser.
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HEADERS = ROOT / "include/pagewalk"
PAGE = ROOT / "docs/reference.md"
START = "<!-- scripts/doc_reference.py writes the rest -->\n"
FOLDERS = {
    "views": "Ranges", "source": "Sources", "cursor": "Cursors", "watermark": "Watermarks",
    "json": "Rows and JSON", "sync": "Mirroring", "store": "Stores", "http": "HTTP",
    "formats": "Body formats", "describe": "Descriptions", "core": "Values", "proof": "Steps",
    "send": "Sending", "apis": "Presets", "testing": "Testing",
}
TOKEN = re.compile(r"""//.* | /\*.*?\*/ | ^\#(?:.*\\\n)*.* | R"\((?s:.*?)\)" | "(?:\\.|[^"\\])*"
    | (?<!\w)'(?:\\.|[^'\\])' | \w+ | \s | .""", re.MULTILINE | re.VERBOSE)
TYPE = re.compile(r"(?:template <.*?> )*(?:requires .*? )?(class|struct|enum class) ([\w:]+)")
# What a signature is shown without.
NOISE = re.compile(r"""\[\[.*?\]\]\ | \b(?:PAGEWALK_[A-Z]+|inline|friend|explicit)\ (?=.)
    | \ (?:noexcept|override)\b | (?<=\w)\{\}$ | (?<=[&\w])\ (?=[,)])
    | \ :\ (?:public\ )?(?:detail::|std::ranges::view_interface).*""", re.VERBOSE)
# Not for users: checks, special members, deduction guides, specialisations, overloads that only explain a
# mistake, and what the library's parts ask of each other.
HIDDEN = re.compile(r"""static_assert | friend\ (?!.*operator) | extern\ | ~ | using\ namespace
    | .*=\ (?:delete|default)$ | .*operator=\( | .*\)\ ->\ \w+<.*>$ | template\ <>\ (?!class)
    | .*(?:struct|bool)\ (?:std|fmt):: | .*requires\(!\w*store< | .*>::\w+\(
    | (?:explicit\ )?\w+\([^)]*(?:detail::|&&\w*\)) | class\ iterator
    | .*\ (?:notes|evidence|increments_lazily|note_early_stop|admit)\b""", re.VERBOSE)
# The members that the concepts ask for.
OF_CONCEPT = re.compile(r"""static\ constexpr\ \S+\ (name|needs|rereads|saves_midway|misses_no_change)\b
    | .*\ ( start\(.*position | advance\(.*page_info | (write|read|recover)\((const\ )?(position|reply)
          | (save|load)\(.*(position_type|string_view) | (link|unlink|links_to|links_under|note_run)\( )""",
                        re.VERBOSE)


@dataclass
class Declaration:
    comment: str
    head: str
    body: list[str] | None  # The tokens between its braces.


def declarations(tokens: list[str]) -> Iterator[Declaration]:
    comment: list[str] = []
    head: list[str] = []
    body: list[str] | None = None
    depth = 0
    for token in tokens:
        text = re.sub(r"\s+", " ", "".join(head)).strip() if depth == 0 else ""
        opens_body = (token == "{" and depth == 0 and head[-1].isspace()
                      and not re.search(r"\bconcept |\w =$|(requires|&&) requires( ?\([^()]*\))?$", text))
        depth += (token in "({") - (token in ")}")
        if opens_body:
            body = []
        elif body is not None and depth > 0:
            body.append(token)
        elif token.startswith(("/*", "//", "#")):
            if token.startswith("/// ") and not text:
                comment.append(token[4:])
        elif depth == 0 and (token in ";}" and (body is not None or token == ";")
                             or token == ":" and text in ("public", "protected", "private")):
            if text := text or re.sub(r"\s+", " ", "".join(head)).strip():
                yield Declaration(" ".join(comment), text.replace("( ", "("), body)
            comment, head, body = [], [], None
        else:
            head.append(token)


def named_types(tokens: list[str]) -> Iterator[tuple[str, Declaration]]:
    for found in declarations(tokens):
        if found.body and found.head.startswith("namespace "):
            yield from named_types(found.body)
        elif found.body is not None and (kind := TYPE.match(found.head)):
            yield kind[2], found


@cache
def tokens_of(header: Path) -> list[str]:
    return TOKEN.findall(header.read_text(encoding="utf-8"))


@cache
def all_types() -> dict[str, Declaration]:
    return dict(each for header in sorted(HEADERS.rglob("*.hpp")) for each in named_types(tokens_of(header)))


def signature(found: Declaration) -> str:
    text = re.sub(r"(\)(?: noexcept)?) : \w+[({<].*", r"\1", found.head)
    return NOISE.sub("", re.sub(r"(concept \w+) = .*", r"\1", text))


def members_of(found: Declaration) -> Iterator[str]:
    """Its public members, and those that it has from a base in `detail`."""
    is_public = not re.search(r"\bclass \w+(<.*>)?( :|$)", found.head)
    for each in declarations(found.body or []):
        if each.head in ("public", "protected", "private"):
            is_public = each.head == "public"
        elif is_public and not OF_CONCEPT.match(signature(each)):
            yield from lines_of(each)
    if base := re.search(r" : (?:public )?detail::(\w+)", found.head):
        yield from (line for line in members_of(all_types()[base[1]]) if f"{base[1]}(" not in line)


def lines_of(found: Declaration) -> list[str]:
    kind = TYPE.match(found.head)
    head = found.head if kind else re.sub(r"\) : .*", ")", found.head)
    if HIDDEN.match(head) or kind and found.body is None:
        return []
    if kind and kind[1] == "enum class":
        names = "".join(token for token in found.body or [] if not token.startswith("//")).split()
        return [f"enum class {kind[2]} {{ {' '.join(names).rstrip(',')} }};"]
    if kind and (members := ["    " + line for line in members_of(found)]):
        return [signature(found) + " {", *members, "};"]
    return [signature(found) + ";"]


def public_lines(tokens: list[str]) -> Iterator[str]:
    for found in declarations(tokens):
        if found.head.startswith("namespace "):
            if found.body and found.head.startswith("namespace pagewalk") and "detail" not in found.head:
                yield from public_lines(found.body)
        elif lines := lines_of(found):
            if found.comment:
                yield "// " + re.split(r"(?<=\.) (?=[A-Z` -])", found.comment)[0]
            yield from lines


def reference() -> str:
    text = ""
    for folder, title in FOLDERS.items():
        text += f"\n## {title}\n"
        for header in sorted((HEADERS / folder).glob("*.hpp")):
            if lines := list(public_lines(tokens_of(header))):
                name = f"{folder}/{header.name}"
                text += f"\n[{name}](../include/pagewalk/{name})\n```c++\n" + "\n".join(lines) + "\n```\n"
    return text


def main() -> int:
    folders = {each.name for each in HEADERS.iterdir() if each.is_dir()}
    if unknown := folders - FOLDERS.keys() - {"detail"}:
        print(f"give these folders a title in {Path(__file__).name}: {', '.join(sorted(unknown))}")
        return 1
    text = PAGE.read_text(encoding="utf-8")
    fresh = text[:text.index(START)] + START + reference()
    if fresh != text and "--check" in sys.argv:
        print("docs/reference.md differs from the headers; run scripts/doc_reference.py")
        return 1
    if fresh != text:
        PAGE.write_text(fresh, encoding="utf-8")
    return 0


if __name__ == "__main__":
    sys.exit(main())
