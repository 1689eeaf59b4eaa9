"""Finds and runs ffmpeg and ffprobe."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from .console import LadderError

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
    status: int | None  # None if its exit was not awaited
    output: str
    messages: list[Message]

    @property
    def reason(self) -> str:
        """Why it failed: the first errors, since later ones only report their consequences."""
        errors = list(dict.fromkeys(m.text for m in self.messages if m.is_error))
        return "; ".join(errors[:2]) or f"ffmpeg stopped early (status {self.status})"


def file_url(path: Path) -> str:
    """Keeps ffmpeg from reading a name as a protocol or an option."""
    return f"file:{path.absolute()}"


def find_ffmpeg(given: Path | None) -> Path:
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
        raise LadderError(f"no ffmpeg at {place or 'any folder of PATH'}; name it with --ffmpeg")
    return Path(found)


class Tools:
    """An ffmpeg and the ffprobe beside it. Any thread may run them."""

    def __init__(self, ffmpeg: Path) -> None:
        self._ffmpeg = ffmpeg
        self._ffprobe = ffmpeg.with_name("ffprobe")
        if not shutil.which(self._ffprobe):
            raise LadderError(f"no ffprobe beside {ffmpeg}")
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

    def ffprobe(self, *args: str) -> Run:
        return self._run([str(self._ffprobe), "-loglevel", "level+error", *args])

    def ffmpeg(
        self,
        *args: str,
        level: str = "warning",
        progress: Callable[[float], None] | None = None,
        await_exit: bool = True,
    ) -> Run:
        """`progress` is called with the seconds of output made.

        Without `await_exit`, returns at the last progress report. The filters have finished
        by then, and ffmpeg only has its devices to close, which is slow.
        """
        command = [str(self._ffmpeg), "-hide_banner", "-nostdin", "-nostats"]
        command += ["-loglevel", f"level+{level}", *(["-progress", "pipe:1"] if progress else [])]
        return self._run([*command, *args], progress, await_exit)

    def _start(self, command: Sequence[str], log: IO[bytes]) -> subprocess.Popen[str]:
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
        await_exit: bool = True,
    ) -> Run:
        with tempfile.TemporaryFile("a+b") as log:
            process = self._start(command, log)
            assert process.stdout
            with process.stdout:
                output = "" if progress else process.stdout.read()
                for line in process.stdout:
                    if progress and (done := re.match(r"out_time_us=(\d+)", line)):
                        progress(int(done[1]) / 1e6)
                    if line == "progress=end\n" and not await_exit:
                        break
                else:
                    process.wait()
            with self._lock:
                self._tell_watchdog()
            log.seek(0)
            lines = log.read().decode(errors="replace").splitlines()
        messages = [Message(*match.groups()) for match in map(_MESSAGE.match, lines) if match]
        return Run(process.returncode, output, messages)
