"""Compiles each of the library's headers alone, and twice over, which tests its guard."""

import argparse
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[2] / "include"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--skip", help="leave out the headers whose name starts with this")
    parser.add_argument("compiler", nargs="+", help="the command, with its flags")
    given = parser.parse_args()

    def compiles(header: Path) -> bool:
        unit = f"#include <{header.relative_to(INCLUDE)}>\n" * 2
        return subprocess.run([*given.compiler, "-x", "c++", "-"], input=unit, text=True).returncode == 0

    headers = [each for each in sorted(INCLUDE.rglob("*.hpp"))
               if not (given.skip and each.name.startswith(given.skip))]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failed = [header for header, fine in zip(headers, pool.map(compiles, headers)) if not fine]
    for header in failed:
        print(f"{header.relative_to(INCLUDE)} does not compile alone")
    print(f"{len(headers) - len(failed)} of {len(headers)} headers compile alone")
    return 1 if failed or not headers else 0


if __name__ == "__main__":
    sys.exit(main())
