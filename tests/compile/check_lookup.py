"""Checks that no template of the library calls a function by a name that a user could also supply.

Usage: check_lookup.py CLANG [FLAG...]

An unqualified call with an argument of a template's type is also looked up in that type's namespaces, where a
user's own `key_of` or `open` would win. This reads clang's syntax tree of every header, and names each
such call.
"""

import re
import subprocess
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[2] / "include"

# The dump leaves out a file or a line that is the same as the last one it gave.
PLACE = re.compile(r"(/[^\s<>,:]+):(\d+):(\d+)|line:(\d+):(\d+)|col:(\d+)")
LOOKUP = re.compile(r"UnresolvedLookupExpr .* \(ADL\) = '(?!operator)(\w+)'")
QUOTED = re.compile(r"'[^']*'")
FIXED = re.compile(r"'(const )?(char\[\d+\]|char \*|bool|int|pagewalk::error_kind"
                   r"|(std::)?(size_t|u?int64_t|string|string_view))'")

# The check must find this one.
CONTROL = "namespace pagewalk { int control(int); template <class T> int calls(T x) { return control(x); } }"


def calls(dump: Iterable[str]) -> Iterator[tuple[str, int, int, str]]:
    """The place and name of each unqualified call that has an argument whose type is not known yet."""
    file, line = "", 0
    waiting: list[tuple[int, tuple[str, int, int, str]]] = []
    for text in dump:
        depth = len(text) - len(text.lstrip("|`- "))
        places = []
        for found in PLACE.finditer(QUOTED.sub("", text)):
            file, line = found[1] or file, int(found[2] or found[4] or line)
            places.append((file, line, int(found[3] or found[5] or found[6])))
        waiting = [each for each in waiting if each[0] <= depth]
        # The arguments follow the name, at its depth. A braced list belongs to no namespace.
        if waiting and waiting[-1][0] == depth and "InitListExpr" not in text and not is_fixed(text):
            yield waiting.pop()[1]
        if name := LOOKUP.search(text):
            waiting.append((depth, (*places[0], name[1])))


def is_fixed(argument: str) -> bool:
    """Whether an argument's type is plainly none of a user's."""
    spelled = QUOTED.search(argument)
    return bool(spelled and FIXED.fullmatch(spelled[0]))


def main() -> int:
    public = [path for path in sorted(INCLUDE.rglob("*.hpp"))
              if path.name != "src.hpp" and "detail" not in path.relative_to(INCLUDE).parts]
    source = "".join(f'#include "{path}"\n' for path in public) + CONTROL
    command = [*sys.argv[1:], "-std=c++20", f"-I{INCLUDE}", "-fsyntax-only", "-fno-color-diagnostics",
               "-Xclang", "-ast-dump", "-Xclang", "-ast-dump-filter=pagewalk", "-xc++", "-"]
    dump = subprocess.run(command, input=source, stdout=subprocess.PIPE, text=True, errors="replace",
                          check=True)
    found = sorted(set(calls(dump.stdout.splitlines())))
    ours = [each for each in found if each[3] != "control" and each[0].startswith(str(INCLUDE))]
    for file, line, column, name in ours:
        print(f"{file}:{line}:{column}: qualify the call of {name}")
    if not any(name == "control" for *_, name in found):
        print("the control was not found, so this check misreads the syntax tree")
        return 1
    return 1 if ours else 0


if __name__ == "__main__":
    sys.exit(main())
