"""Checks that mistakes do not compile, and that the first error says why.

Usage: check_mistakes.py FILE COMPILER [FLAG...]

FILE must compile as it is. Each line `#elif MISTAKE == 3 // words` in it starts a variant that must not,
and whose first error, with its notes, must hold the words.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from precompiled import precompile


def build(command: list[str]) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, env={**os.environ, "LC_ALL": "C"})


def check(source: str, compiler: list[str]) -> int:
    control = build([*compiler, source])
    if control.returncode != 0:
        print(f"the control does not compile:\n{control.stderr}")
        return 1
    mistakes = re.findall(r"^#elif MISTAKE == (\d+) +// (.+)$", Path(source).read_text("utf-8"), re.MULTILINE)
    failed = 0
    for number, words in mistakes:
        errors = build([*compiler, "-w", f"-DMISTAKE={number}", source]).stderr.split(" error: ")[1:]
        if errors and words in errors[0]:
            print(f"mistake {number}: {errors[0].splitlines()[0]}")
        else:
            failed += 1
            print(f"FAILED: mistake {number} should say {words!r}, but", errors[0] if errors else "compiles")
    return 1 if failed or not mistakes else 0


def main() -> int:
    source, *compiler = sys.argv[1:]
    includes = "".join(re.findall(r"^#include <.+>\n", Path(source).read_text("utf-8"), re.MULTILINE))
    with tempfile.TemporaryDirectory() as folder:
        return check(source, [*compiler, *precompile(compiler, includes, Path(folder, "includes.hpp"))])


if __name__ == "__main__":
    sys.exit(main())
