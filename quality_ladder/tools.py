"""Finds and runs quality-score, ffmpeg and ffprobe."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from .console import LadderError, UsageError, shows_progress

_MESSAGE = re.compile(
    r"(?P<origin>(?:\[[^]]* @ \w+\] )*)\[(?P<level>panic|fatal|error|warning|info|verbose)\] "
    r"(?P<text>.*)"
)

# Reads a line of process IDs whenever they change, and kills the last ones when its input ends.
# That happens however we die, SIGKILL included.
_WATCHDOG = "while read -r line; do running=$line; done; kill -KILL $running"


@dataclass(frozen=True)
class Message:
    origin: str  # the components that logged it, as ffmpeg prefixes them
    level: str
    text: str

    @property
    def is_error(self) -> bool:
        return self.level in ("panic", "fatal", "error")


@dataclass(frozen=True)
class Run:
    status: int
    output: str
    messages: list[Message]

    @property
    def reason(self) -> str:
        """Why it failed: the first errors, since later ones only report their consequences."""
        errors = list(dict.fromkeys(m.text for m in self.messages if m.is_error))
        return "; ".join(errors[:2]) or f"ffmpeg stopped early (status {self.status})"


def _parsed(status: int, output: str, log: str) -> Run:
    matches = map(_MESSAGE.match, log.splitlines())
    return Run(status, output, [Message(*match.groups()) for match in matches if match])


def file_url(path: Path) -> str:
    """Keeps ffmpeg from reading a name as a protocol or an option."""
    return f"file:{path.absolute()}"


def find_ffmpeg(given: Path | None, option: str = "--ffmpeg") -> Path:
    """`given` is the program or its folder."""
    place = given or os.environ.get("QUALITY_BIN")
    if place and not Path(place).is_dir():
        found = shutil.which(Path(place).absolute()) or shutil.which(place)
    elif place:
        found = shutil.which(Path(place, "ffmpeg").absolute())
    else:
        beside_launcher = Path(sys.argv[0]).resolve().with_name("ffmpeg")
        found = shutil.which(beside_launcher) or shutil.which("ffmpeg")
    if not found:
        raise LadderError(f"no ffmpeg at {place or 'any folder of PATH'}; name it with {option}")
    return Path(found)


class Tools:
    """An ffmpeg, and the ffprobe and quality-score beside it. Any thread may run them."""

    def __init__(self, ffmpeg: Path) -> None:
        self.own_ffmpeg = ffmpeg
        for name in ("ffprobe", "quality-score"):
            if not shutil.which(ffmpeg.with_name(name)):
                raise LadderError(
                    f"no {name} beside {ffmpeg}; --ffmpeg takes the ffmpeg that has the quality "
                    "filters, and --encode-with any other"
                )
        self._lock = threading.Lock()
        self._started: list[subprocess.Popen[str]] = []
        self._closed = False
        self._watchdog = subprocess.Popen(
            ["/bin/sh", "-c", _WATCHDOG],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # out of the reach of signals for our process group
        )

    def close(self) -> None:
        """Kills what still runs and starts nothing more."""
        with self._lock:
            for process in self._started:
                process.kill()
                process.wait()
            self._tell_watchdog()
            self._closed = True
            self._watchdog.communicate()

    def _tell_watchdog(self) -> None:
        """Needs the lock."""
        assert self._watchdog.stdin
        self._started = [process for process in self._started if process.returncode is None]
        if not self._closed:
            running = " ".join(str(process.pid) for process in self._started)
            self._watchdog.stdin.write(f"{running}\n".encode())
            self._watchdog.stdin.flush()

    def score(self, *args: str) -> Any:
        """quality-score's JSON. On a terminal it draws its own progress, and reports there."""
        command = [str(self.own_ffmpeg.with_name("quality-score")), "--json", *args]
        status, output, log = self._run(command, on_terminal=shows_progress())
        if status == 130:
            raise KeyboardInterrupt
        if status < 0 or not output:
            reason = " ".join(log.splitlines()[-3:]) or f"quality-score stopped (status {status})"
            raise (UsageError if status == 2 else LadderError)(reason)
        return json.loads(output)

    def ffprobe(self, *args: str) -> Run:
        program = self.own_ffmpeg.with_name("ffprobe")
        return _parsed(*self._run([str(program), "-loglevel", "level+warning", *args]))

    def ffmpeg(
        self,
        *args: str,
        program: Path | None = None,
        progress: Callable[[float], None] | None = None,
    ) -> Run:
        """Ours, or another `program`. `progress` is called with the seconds of output made."""
        command = [str(program or self.own_ffmpeg), "-hide_banner", "-nostdin", "-nostats"]
        command += ["-loglevel", "level+warning", *(["-progress", "pipe:1"] if progress else [])]
        return _parsed(*self._run([*command, *args], progress))

    def _start(self, command: Sequence[str], log: IO[bytes] | None) -> subprocess.Popen[str]:
        with self._lock:
            if self._closed:
                raise LadderError("stopped")
            process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=log,
                encoding="utf-8",
                errors="replace",
                env={**os.environ, "AV_LOG_FORCE_NOCOLOR": "1"},
            )
            self._started.append(process)
            self._tell_watchdog()
        return process

    def _run(
        self,
        command: Sequence[str],
        progress: Callable[[float], None] | None = None,
        on_terminal: bool = False,
    ) -> tuple[int, str, str]:
        """The exit status, and what it wrote to standard output and to standard error."""
        with tempfile.TemporaryFile("a+b") as log:
            # Ctrl-C reaches only the main thread, where it could leave a new process unrecorded.
            with ThreadPoolExecutor(1) as starter:
                process = starter.submit(
                    self._start, command, None if on_terminal else log
                ).result()
            assert process.stdout
            with process.stdout:
                output = "" if progress else process.stdout.read()
                for line in process.stdout:
                    if progress and (done := re.match(r"out_time_us=(\d+)", line)):
                        progress(int(done[1]) / 1e6)
            status = process.wait()
            with self._lock:
                self._tell_watchdog()
            log.seek(0)
            return status, output, log.read().decode(errors="replace")
