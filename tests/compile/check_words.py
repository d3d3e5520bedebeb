"""Checks that what only some compilers have stays in one place, and that clients use public parts only."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LIBRARY = "include/pagewalk/**/*.[hi]pp"

# The files to search, what they must not hold, why, and the paths that may.
RULES: list[tuple[str, str, str, list[str]]] = [
    ("include/pagewalk/apis/*.hpp", r"\bdetail\b", "a preset uses public parts only", []),
    ("examples/recipes/*.hpp", r"\bdetail\b", "a recipe uses public parts only", []),
    ("tools/**/*.[ch]pp", r"\bdetail\b", "a tool uses public parts only", []),
    ("tools/**/*.[ch]pp", r"\bCLI\b", "CLI11 is slow to compile", ["mirror/arguments.cpp"]),
    (LIBRARY, r"gnu::|__attribute__|__builtin_|#pragma GCC", "use macros.hpp", ["detail/macros.hpp"]),
    (LIBRARY, r"\b(near|far|small|interface)\b", "<windows.h> makes a macro of it", []),
    (LIBRARY, r"__u?int128", "MSVC has no such type", ["detail/hash.hpp"]),
    (LIBRARY, r"\btypeid\b|\bdynamic_(pointer_)?cast\b", "users may build without RTTI", []),
    (LIBRARY, r"#include <(sys/|unistd|fcntl|poll|pthread|windows)", "not every system has it",
     ["detail/files_", "detail/entropy", "postgres"]),
]


def main() -> int:
    faults = []
    for pattern, words, why, exempt in RULES:
        names = [path.relative_to(ROOT).as_posix() for path in sorted(ROOT.glob(pattern))]
        if not names:
            faults.append(f"no file matches {pattern}")
        for name in (name for name in names if not any(part in name for part in exempt)):
            for number, line in enumerate((ROOT / name).read_text(encoding="utf-8").splitlines(), 1):
                code = line if line.startswith('#include "') else re.sub(r'"(\\.|[^"\\])*"|//.*', "", line)
                if found := re.search(words, code):
                    faults.append(f"{name}:{number}: `{found[0]}`: {why}")
    print("\n".join(faults) or "every word is in its place")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
