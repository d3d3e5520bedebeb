"""Compiles each of the library's headers alone, and twice over, which tests its guard.

Usage: check_headers.py CLANG [FLAG...]

A few headers that many include are precompiled. Each header starts from the largest of those that it includes
anyway, which hides no missing include, and leaves little to parse.
"""

import functools
import re
import subprocess
import sys
import tempfile
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[2] / "include"
FLAGS = ["-std=c++20", f"-I{INCLUDE}", "-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion",
         "-Wsign-conversion", "-Werror", "-fpch-instantiate-templates"]
PRECOMPILED = 14
# Other headers take about as long to parse as so many bytes of ours.
COSTS = {"chrono": 60_000, "simdjson.h": 90_000, "ranges": 20_000, "string": 20_000, "memory": 15_000}


@functools.cache
def closure(name: str) -> frozenset[str]:
    """The header, and all that it includes."""
    text = (INCLUDE / name).read_text(encoding="utf-8") if name.startswith("pagewalk/") else ""
    return frozenset([name]).union(*map(closure, re.findall(r"^#include <(.+)>", text, re.MULTILINE)))


@functools.cache
def cost(name: str) -> int:
    return sum((INCLUDE / each).stat().st_size if each.startswith("pagewalk/") else COSTS.get(each, 3000)
               for each in closure(name))


def worth_precompiling(headers: list[str]) -> set[str]:
    saved = dict.fromkeys(headers, 0)

    def gain(base: str) -> int:
        return sum(max(cost(base) - saved[each], 0) for each in headers if base in closure(each)) - cost(base)

    chosen = set()
    for _ in range(PRECOMPILED):
        chosen.add(best := max(headers, key=gain))
        saved |= {each: max(saved[each], cost(best)) for each in headers if best in closure(each)}
    return chosen


def main() -> int:
    headers = sorted((path.relative_to(INCLUDE).as_posix() for path in INCLUDE.rglob("*.hpp")), key=cost)
    bases = worth_precompiling(headers)
    precompiled: dict[str, str] = {}
    failed = 0
    with tempfile.TemporaryDirectory() as folder:
        for number, header in enumerate(headers):  # Each comes after those that it includes.
            unit = Path(folder, f"{number}.hpp")
            unit.write_text(f"#include <{header}>\n" * 2, encoding="utf-8")
            base = max(closure(header) & precompiled.keys(), key=cost, default=None)
            how = ["-fsyntax-only", *(["-include-pch", precompiled[base]] if base else [])]
            if header in bases:
                how = ["-o", f"{unit}.pch"]
            elif header == "pagewalk/src.hpp":  # It must come first.
                how = ["-fsyntax-only", "-DPAGEWALK_SEPARATE_COMPILATION"]
            if subprocess.run([*sys.argv[1:], *FLAGS, *how, str(unit)]).returncode != 0:
                failed += 1
                print(f"{header} does not compile alone")
            elif header in bases:
                precompiled[header] = f"{unit}.pch"
    print(f"{len(headers) - failed} of {len(headers)} headers compile alone")
    return 1 if failed or not headers else 0


if __name__ == "__main__":
    sys.exit(main())
