"""Checks that docs/reference.md has every public name, and that concepts.cpp tries each concept."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DETAIL = re.compile(r"^namespace ((?:\w+::)*detail(?:::\w+)*) \{.*?^\} // namespace \1$", re.M | re.S)
# Names at namespace scope start in the first column, which clang-format sees to.
TYPE = re.compile(r"^(?:enum class|class|struct|concept|using) (?:\[\[.*?\]\] )?(\w+) ", re.M)
FUNCTION = re.compile(r"^(?![\s/#}]|template|static_assert)(?:\[\[.*?\]\] )?(?:[^(=\n]* )?(\w+)(?:\(|\{\};)",
                      re.M)


def main() -> int:
    code = "".join(DETAIL.sub("", header.read_text(encoding="utf-8"))
                   for header in (ROOT / "include").rglob("*.hpp"))
    public = {*TYPE.findall(code), *FUNCTION.findall(code)}
    reference = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
    opening, _, reference = reference.partition("\n## Ranges\n")
    listed = set(re.findall(r"\w+", " ".join(re.findall(r"^(?!//|\[|#| ).*", reference, re.M))))
    tried = (ROOT / "tests/compile/concepts.cpp").read_text(encoding="utf-8")

    faults = [f"docs/reference.md lacks {name}" for name in sorted(public - listed)]
    common = set(re.findall(r"`(\w+)", " ".join(re.findall(r"^\|[^|]*\|([^|]*)\|", opening, re.M))))
    faults += [f"docs/reference.md opens with the unknown {name}" for name in sorted(common - public)]
    faults += [f"tests/compile/concepts.cpp shows no type that fails {name}"
               for name in re.findall(r"^concept (\w+)", code, re.M)
               if not re.search(rf"!(\w+::)?{name}<", tried)]
    print("\n".join(faults) or f"all {len(public)} public names are listed")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
