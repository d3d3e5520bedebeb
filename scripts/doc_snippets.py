#!/usr/bin/env python3
"""Copies C++ from compiled sources into the docs, or with --check fails if they differ.

In a Markdown file, the line `<!-- examples/tour.cpp#name -->` stands before each C++ block. The block is
what lies between `// [name]` and `// [/name]` in that file, or all of the file if no name is given.
"""

import re
import sys
import textwrap
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BLOCK = re.compile(r"(?:<!-- (?P<file>[^\s#]+)(?:#(?P<name>\S+))? -->\n)?```cpp\n.*?```", re.DOTALL)
MARK = re.compile(r"^ *// \[/?[\w-]+\]\n", re.MULTILINE)


def snippet(block: re.Match[str]) -> str:
    if not block["file"]:
        raise ValueError(f"a C++ block names no source: {block[0][:80]!r}")
    code = (ROOT / block["file"]).read_text(encoding="utf-8")
    if name := block["name"]:
        region = re.search(rf"// \[{name}\]\n(.*?) *// \[/{name}\]", code, re.DOTALL)
        if not region:
            raise ValueError(f"{block['file']} has no region [{name}]")
        code = region[1]
    return f"{block[0].splitlines()[0]}\n```cpp\n{textwrap.dedent(MARK.sub('', code))}```"


def main() -> int:
    stale = []
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]:
        text = page.read_text(encoding="utf-8")
        try:
            fresh = BLOCK.sub(snippet, text)
        except (ValueError, OSError) as problem:
            print(f"{page.relative_to(ROOT)}: {problem}")
            return 1
        if fresh != text and "--check" in sys.argv:
            stale.append(page)
            print(f"{page.relative_to(ROOT)} differs from its sources; run scripts/doc_snippets.py")
        elif fresh != text:
            page.write_text(fresh, encoding="utf-8")
    return 1 if stale else 0


if __name__ == "__main__":
    sys.exit(main())
