"""CUDA C in a Python string gets #line directives that lead back to where it was written."""

from __future__ import annotations

import difflib
import hashlib
import json
import linecache
import os
import sys
from collections.abc import Iterator
from pathlib import Path

SHORTEST_CLUE = 8  # characters: a line such as "}" could be anywhere


def directive(line: int, path: str) -> str:
    return f"#line {line} {json.dumps(os.path.abspath(path), ensure_ascii=False)}\n"


def calling_files() -> Iterator[str]:
    """Innermost first, less these hooks."""
    frame = sys._getframe()
    while frame.f_back:
        frame = frame.f_back
        if os.path.dirname(frame.f_code.co_filename) != os.path.dirname(__file__):
            yield frame.f_code.co_filename


def candidate_files() -> list[str]:
    """The string may also come from another of the user's modules, or from an earlier cell."""
    modules = [vars(module).get("__file__") for module in list(sys.modules.values()) if module]
    cells = [path for path in reversed(list(linecache.cache)) if "ipykernel" in path]
    paths = [*calling_files(), *cells, *modules]
    own = [
        path
        for path in paths
        if isinstance(path, str)
        and path.endswith(".py")
        and not any(part in path for part in ("-packages/", "/lib/python3", "/warpschool/hooks/"))
    ]
    return list(dict.fromkeys(own))


def align(lines: list[str], path: str) -> dict[int, int]:
    """For each line that is in the file, by its index, its number there. A template's lines may
    have been filled in, or added to."""
    texts = [text.strip() for text in linecache.getlines(path)]
    wanted = [line.strip() for line in lines]
    numbers: dict[int, int] = {}
    matcher = difflib.SequenceMatcher(None, wanted, texts, autojunk=False)
    for start, there, size in matcher.get_matching_blocks():
        if sum(map(len, wanted[start : start + size])) >= SHORTEST_CLUE:
            numbers.update((start + i, there + i + 1) for i in range(size) if wanted[start + i])
    if not numbers:  # a short string shares its lines with Python
        for index, line in enumerate(wanted):
            found = [n for n, text in enumerate(texts, 1) if line in text]
            if found and len(line) >= SHORTEST_CLUE:
                numbers[index] = found[0]
    return numbers


def number_lines(lines: list[str], numbers: dict[int, int], path: str) -> str:
    first = min(numbers)
    shift = max(numbers[first] - first, 1)
    parts = [directive(shift, path)]
    for index, line in enumerate(lines):
        is_continued = index > 0 and lines[index - 1].rstrip().endswith("\\")
        if numbers.get(index, index + shift) != index + shift and not is_continued:
            shift = numbers[index] - index
            parts.append(directive(index + shift, path))
        parts.append(line)
    return "".join(parts)


def keep(source: str) -> str:
    """A file for findings to quote, for as long as exec runs."""
    digest = hashlib.sha256(source.encode()).hexdigest()[:8]
    path = Path(os.environ["WARPSCHOOL_EXEC"], f"kernel-{digest}.cu")
    path.write_text(source, encoding="utf-8")
    return str(path)


def with_lines(source: str, client_folder: str, entry_file: str = "") -> str:
    """A client's own kernels are put down to its file. Its entry_file only passes source on."""
    caller = next((path for path in calling_files() if path != entry_file), "")
    if caller.startswith(client_folder + os.sep):
        return directive(1, caller) + source
    if "#line" in source:
        return source
    lines = source.splitlines(keepends=True)
    alignments = [(align(lines, path), path) for path in candidate_files()]
    numbers, path = max(alignments, key=lambda each: len(each[0]), default=({}, ""))
    if numbers and 3 * len(numbers) >= sum(len(line.strip()) >= SHORTEST_CLUE for line in lines):
        return number_lines(lines, numbers, path)
    return directive(1, keep(source)) + source
