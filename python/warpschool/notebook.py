"""The magics. Each saves its cell as a file, runs the warpschool command, and shows the result."""

from __future__ import annotations

import codecs
import html
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from IPython.core.error import UsageError
from IPython.core.magic import Magics, cell_magic, line_magic, magics_class
from IPython.display import display

USAGE_ERROR = 2
REPORT_HEIGHT = 720


def find_command() -> str:
    """The one that was built beside this package, or else the one on PATH."""
    tree = Path(__file__).resolve().parents[2]
    command = shutil.which("warpschool", path=tree) or shutil.which("warpschool")
    if not command:
        raise UsageError("the warpschool command is not on PATH: run ./bootstrap in its folder")
    return command


def run(*arguments: str) -> int:
    """Output appears as it comes. Interrupting the notebook interrupts the command."""
    with subprocess.Popen(
        [find_command(), *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    ) as process:
        assert process.stdout
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        stop = signal.SIGINT
        while True:
            try:
                chunk = os.read(process.stdout.fileno(), 1 << 16)
                if not chunk:
                    return process.wait()
                print(decoder.decode(chunk), end="", flush=True)
            except KeyboardInterrupt:
                os.killpg(process.pid, stop)
                stop = signal.SIGKILL


@contextmanager
def saved(cell: str, name: str) -> Iterator[Path]:
    """A blank line stands for the magic's own, so that a finding's number is the cell's."""
    with tempfile.TemporaryDirectory(prefix="warpschool-cell-") as folder:
        path = Path(folder, name)
        path.write_text("\n" + cell, encoding="utf-8")
        yield path


def show_report(folder: Path, *arguments: str, is_open: bool) -> None:
    """Nothing is shown if there is none: the run before has said why."""
    page = folder / "report.html"
    command = [find_command(), "report", "--out", str(page), *arguments]
    subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    if not page.exists():
        return
    frame = (
        f"<details{' open' if is_open else ''}><summary>Report: memory accesses and costs</summary>"
        f'<iframe sandbox="allow-scripts" style="width: 100%; height: {REPORT_HEIGHT}px; border: 0"'
        f' srcdoc="{html.escape(page.read_text(encoding="utf-8"))}"></iframe></details>'
    )
    display({"text/html": frame, "text/plain": "[the report]"}, raw=True)


def split(line: str) -> list[str]:
    try:
        return shlex.split(line)
    except ValueError as error:
        raise UsageError(str(error)) from None


@magics_class
class CudaMagics(Magics):
    @cell_magic
    def cuda(self, line: str, cell: str) -> None:
        """%%cuda [--report] [OPTION...] [-- ARGUMENT...]

        Runs the cell as a CUDA program, with the options of `warpschool run`.
        """
        words = split(line)
        options = [word for word in words if word != "--report"]
        with saved(cell, "cell.cu") as path:
            status = run("run", str(path), "-I", os.getcwd(), *options)
            if status:
                print(f"[exit status {status}]")
            if options != words:
                options = [word for word in options if word != "--profile"]
                show_report(path.parent, str(path), "-I", os.getcwd(), *options, is_open=True)

    @cell_magic
    def cuda_python(self, line: str, cell: str) -> None:
        """%%cuda_python [OPTION...]

        Runs the cell as a Python program of its own, with the options of `warpschool exec`.
        """
        with saved(cell, "cell.py") as path:
            status = run("exec", *split(line), "--", sys.executable, str(path))
            if status:
                print(f"[exit status {status}]")

    @cell_magic
    def exercise(self, line: str, cell: str) -> None:
        """%%exercise NAME [OPTION...]

        Judges the cell as the answer to an exercise, with the options of `warpschool check`.
        """
        words = split(line)
        if not words or words[0].startswith("-"):
            raise UsageError("name the exercise, as in %%exercise vector_add")
        name, *options = words
        with saved(cell, "cell.cu") as path:
            status = run("check", name, "--file", str(path), *options)
            if status != USAGE_ERROR:
                show_report(path.parent, name, "--file", str(path), is_open=False)

    @line_magic
    def warpschool(self, line: str) -> None:
        """%warpschool COMMAND [ARGUMENT...]

        Runs any other command, such as `lesson vector_add` or `hint vector_add`.
        """
        run(*split(line))
