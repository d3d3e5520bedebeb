"""Lets a check that compiles the same headers many times parse them once."""

import subprocess
from pathlib import Path


def precompile(compiler: list[str], text: str, header: Path) -> list[str]:
    """Writes `text` to `header` and precompiles it. Returns the flags that include it."""
    header.write_text(text, encoding="utf-8")
    command = [word for word in compiler if word != "-fsyntax-only"]
    subprocess.run([*command, "-x", "c++-header", str(header), "-o", f"{header}.gch"], check=True)
    return ["-include", str(header)]
