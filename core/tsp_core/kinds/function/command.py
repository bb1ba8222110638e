"""Scores a point by running a program, never through a shell."""

import json
import os
import re
import shlex
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

import numpy as np

from tsp_core.engine.processes import CallFailed, Processes, ScriptError
from tsp_core.errors import InputError, quoted
from tsp_core.kinds.function.callables import Arguments
from tsp_core.kinds.function.parameters import value_text

_PLACEHOLDER = re.compile(r"(?<![{$])\{([^\W\d]\w*)\}")
_TAIL_BYTES = 1_000_000


@dataclass(frozen=True)
class Command:
    """A program as the objective, such as `Command("sim {width} {height}")`.

    Each name in braces becomes that parameter's value. With no braces, all values follow in order.
    The last line that the program prints is a number, or a JSON object of named numbers.
    """

    template: str
    folder: Path = field(default_factory=Path.cwd)

    @property
    def name(self) -> str:
        return self.template

    @property
    def placeholders(self) -> list[str]:
        return list(dict.fromkeys(_PLACEHOLDER.findall(self.template)))

    @property
    def words(self) -> list[str]:
        lexer = shlex.shlex(self.template, posix=True)
        lexer.whitespace_split, lexer.commenters = True, ""
        lexer.escape = "" if os.name == "nt" else lexer.escape  # there it separates folders
        try:
            words = list(lexer)
        except ValueError as error:
            raise InputError("A quote in the command is not closed.") from error
        if not words or "\0" in self.template or _PLACEHOLDER.search(words[0]):
            raise InputError("The command must begin with the program to run.")
        return words

    def check(self, names: list[str]) -> None:
        _ = self.words
        for name in self.placeholders:
            if name not in names:
                raise InputError(f"The command has {{{name}}}, but there is no such variable.")

    def _filled(self, params: dict[str, Any]) -> list[str]:
        words, texts = [], {name: value_text(value) for name, value in params.items()}
        for word in self.words + [f"{{{name}}}" for name in params] * (not self.placeholders):
            name = word[1:-1] if word[:1] + word[-1:] == "{}" else ""
            if isinstance(params.get(name), np.ndarray):
                words += texts[name].split()
            else:
                words.append(
                    texts.get(name) or _PLACEHOLDER.sub(lambda found: texts[found[1]], word)
                )
        return words

    def call(self, arguments: Arguments, processes: Processes, timeout: float | None) -> Any:
        words = self._filled(arguments.params)
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            try:
                streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": errors}
                process = processes.start(words, cwd=self.folder, **streams)
            except OSError as error:
                raise ScriptError(
                    f"Cannot run {quoted(words[0], 200)}: {error.strerror}."
                ) from error
            try:
                with processes.watching(process, timeout):
                    status = process.wait()
            finally:
                processes.end(process)
            line = _last_line(output)
            if status:
                how = f"with the status {status}" if status > 0 else f"by the signal {-status}"
                raise CallFailed(f"It ended {how}. {(_last_line(errors) or line)[:500]}".strip())
        try:
            return json.loads(line) if line.startswith("{") else float(line)
        except (ValueError, RecursionError):
            raise CallFailed(
                f"Its last line is no number or JSON object: {quoted(line, 200)}."
            ) from None


def _last_line(file: IO[bytes]) -> str:
    file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL_BYTES))
    return "".join(file.read().decode(errors="replace").strip().splitlines()[-1:]).strip()
