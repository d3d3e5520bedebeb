#!/usr/bin/env python3
"""Prints one C++ unit of all the test files that need only simdjson and the standard library."""

import functools
import re
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FOLDERS = [ROOT / "include", ROOT / "tests", ROOT / "examples"]
# These folders make programs of their own.
APART = {"compile", "fuzz", "integration", "packaging", "postgres", "simulation", "support"}
EVERYWHERE = {"simdjson.h", "doctest/doctest.h", "emmintrin.h", "arm_neon.h", "iconv.h"}


@functools.cache
def is_portable(file: Path) -> bool:
    """Whether it includes no other library's header, and none of the system's, directly or not."""
    if file.name == "loopback.hpp":
        return False
    text = re.sub(r"#ifndef _WIN32\n.*?#endif", "", file.read_text(encoding="utf-8"), flags=re.DOTALL)
    for name in re.findall(r'^#include [<"](.+?)[>"]', text, re.MULTILINE):
        own = [folder / name for folder in (file.parent, *FOLDERS) if (folder / name).is_file()]
        if "detail/files_" in name or "detail/entropy" in name or name in EVERYWHERE:
            continue
        if not (is_portable(own[0]) if own else "." not in name):
            return False
    return True


def main() -> None:
    for file in sorted(ROOT.glob("tests/*/*.cpp")):
        if file.parent.name not in APART and is_portable(file):
            print(f"#include <{file.relative_to(ROOT / 'tests')}>")
    print("#include <compile/concepts.cpp>")


if __name__ == "__main__":
    main()
