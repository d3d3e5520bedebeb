"""Compiles each of the library's headers alone, and twice over, which tests its guard."""

import argparse
import functools
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from precompiled import precompile

INCLUDE = Path(__file__).resolve().parents[2] / "include"

# Costliest first. A header starts from the first that it includes anyway, which so hides no missing include.
COMMON = ["source/api.hpp", "detail/json/grammar.hpp", "source/page_source.hpp", "http/reply.hpp", "core/page.hpp",
          "core/error.hpp"]


@functools.cache
def included_by(header: Path) -> frozenset[Path]:
    names = re.findall(r"^#include <(pagewalk/.+)>", header.read_text(encoding="utf-8"), re.MULTILINE)
    return frozenset(INCLUDE / name for name in names).union(*(included_by(INCLUDE / name) for name in names))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--skip", help="leave out the headers whose path holds this")
    parser.add_argument("compiler", nargs="+", help="the command, with its flags")
    given = parser.parse_args()

    def prepare(name: str) -> list[str]:
        return precompile(given.compiler, f"#include <pagewalk/{name}>\n", Path(folder, Path(name).name))

    def compiles(header: Path) -> bool:
        starts = (flags for name, flags in common if INCLUDE / "pagewalk" / name in included_by(header))
        command = [*given.compiler, *next(starts, []), "-x", "c++", "-"]
        unit = f"#include <{header.relative_to(INCLUDE)}>\n" * 2
        return subprocess.run(command, input=unit, text=True).returncode == 0

    headers = [each for each in sorted(INCLUDE.rglob("*.hpp"))
               if not (given.skip and given.skip in str(each.relative_to(INCLUDE)))]
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        common = list(zip(COMMON, pool.map(prepare, COMMON)))
        failed = [header for header, fine in zip(headers, pool.map(compiles, headers)) if not fine]
    for header in failed:
        print(f"{header.relative_to(INCLUDE)} does not compile alone")
    print(f"{len(headers) - len(failed)} of {len(headers)} headers compile alone")
    return 1 if failed or not headers else 0


if __name__ == "__main__":
    sys.exit(main())
