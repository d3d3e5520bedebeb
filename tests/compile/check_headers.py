"""Compiles each of the library's headers alone, and twice over, which tests its guard.

Usage: check_headers.py CLANG [FLAG...]

A header is precompiled on top of the largest one that it includes anyway. That hides no missing include, and
leaves little to parse. Only clang can chain precompiled headers.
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


@functools.cache
def included_by(header: Path) -> frozenset[Path]:
    names = re.findall(r"^#include <(pagewalk/.+)>", header.read_text(encoding="utf-8"), re.MULTILINE)
    return frozenset(INCLUDE / name for name in names).union(*(included_by(INCLUDE / name) for name in names))


def weight(header: Path) -> int:
    return sum(each.stat().st_size for each in {header, *included_by(header)})


def main() -> int:
    headers = sorted(INCLUDE.rglob("*.hpp"), key=weight)  # So each comes after those that it includes.
    precompiled: dict[Path, str] = {}
    with tempfile.TemporaryDirectory() as folder:
        for number, header in enumerate(headers):
            unit = Path(folder, f"{number}.hpp")
            unit.write_text(f"#include <{header.relative_to(INCLUDE)}>\n" * 2, encoding="utf-8")
            base = max(included_by(header) & precompiled.keys(), key=weight, default=None)
            start = ["-include-pch", precompiled[base]] if base else []
            if header.name == "src.hpp":  # It must come first.
                start = ["-DPAGEWALK_SEPARATE_COMPILATION"]
            command = [*sys.argv[1:], *FLAGS, *start, "-x", "c++-header", str(unit), "-o", f"{unit}.pch"]
            if subprocess.run(command).returncode == 0:
                precompiled[header] = f"{unit}.pch"
            else:
                print(f"{header.relative_to(INCLUDE)} does not compile alone")
    print(f"{len(precompiled)} of {len(headers)} headers compile alone")
    return 0 if headers and len(precompiled) == len(headers) else 1


if __name__ == "__main__":
    sys.exit(main())
