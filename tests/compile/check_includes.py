"""Checks that includes point one way, and that each library comes in only where a user asks for it."""

import graphlib
import re
import sys
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path

LIBRARY = Path(__file__).resolve().parents[2] / "include" / "pagewalk"

# A header may include those of its own module and of earlier ones, so no two modules include each other.
MODULES = ["core", "proof", "json", "http", "formats", "cursor", "watermark", "source", "views", "store",
           "sync", "send", "describe", "apis", "testing", "core.hpp", "detail", "pagewalk.hpp", "src.hpp"]

# The only headers that may pull in each library, directly or not.
USERS = {
    "simdjson": ["json/*", "http/*", "formats/*", "cursor/*", "watermark/*", "source/*", "views/*", "sync/*",
                 "send/*", "describe/*", "apis/*", "testing/*", "detail/*", "pagewalk.hpp", "src.hpp",
                 "store/*postgres*"],
    "pugixml": ["formats/*xml*"],
    "archive": ["formats/unpack.hpp"],
    "curl": ["http/curl*", "http/detail/curl*"],
    "asio": ["sync/asio.hpp", "sync/detail/asio*"],
    "sqlite3": ["store/*sqlite*"],
    "boost": ["json/pfr.hpp"],
    "fmt": ["core/fmt.hpp"],
    "libpq": ["store/*postgres*"],
}


def module_of(header: str) -> str:
    return header.partition("/")[0]


def reached(start: str, own: dict[str, list[str]]) -> set[str]:
    found = {start}
    while more := {other for header in found for other in own[header]} - found:
        found |= more
    return found


def faults(includes: dict[str, list[str]]) -> Iterator[str]:
    own = {header: [name.removeprefix("pagewalk/") for name in names if name.startswith("pagewalk/")]
           for header, names in includes.items()}
    libraries: dict[str, set[str]] = {}
    for header in graphlib.TopologicalSorter(own).static_order():  # Raises on a cycle.
        libraries[header] = {each for each in USERS for name in includes[header] if each in module_of(name)}
        for other in own[header]:
            libraries[header] |= libraries[other]
            if MODULES.index(module_of(other)) > MODULES.index(module_of(header)):
                yield f"{header} includes {other}, which is in a later module"
        for library in sorted(libraries[header]):
            if not any(fnmatch(header, pattern) for pattern in USERS[library]):
                yield f"{header} pulls in {library}"
    # In the compiled mode a user's file sees no `.ipp`, so src.hpp must reach them all.
    for header in sorted(own.keys() - reached("src.hpp", own)):
        if header.endswith(".ipp"):
            yield f"src.hpp does not reach {header}"
    for header in own:
        if header.endswith(".hpp") and "simdjson.h" in includes[header]:
            yield f"{header} shows simdjson to users of the compiled mode"
    for header in sorted(reached("core.hpp", own)):
        if module_of(header) in ("json", "http", "formats") or libraries[header]:
            yield f"core.hpp reaches {header}"
    if "simdjson" not in libraries.get("pagewalk.hpp", set()):
        yield "pagewalk.hpp does not seem to pull in simdjson, so this check misreads the headers"


def main() -> int:
    include = re.compile(r'^\s*#\s*include\s*[<"](.+?)[>"]', re.MULTILINE)
    found = list(faults({str(path.relative_to(LIBRARY)): include.findall(path.read_text(encoding="utf-8"))
                         for path in LIBRARY.rglob("*.[hi]pp")}))
    print("\n".join(found) or "includes point one way")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
