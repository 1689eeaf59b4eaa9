"""The record in a finished title's folder, which tells whether it must be done again."""

import json
import os
import re
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from .. import folder
from ..request import Request
from .outcome import Outcome, summarise

_RECORD = ".catalogue-record"


@dataclass(frozen=True)
class Content:
    digest: str
    whole: bool  # false for a playlist or a pattern, which stands for other files


@dataclass(frozen=True)
class FileState:
    digest: str
    stamp: str | None  # while it stays the same, so does the content


def _stamp(path: Path) -> str | None:
    """A copy can set the time of modification, but not that of the last change."""
    try:
        status = path.stat()
    except OSError:
        return None
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _options(request: Request) -> Any:
    """All that the result depends on but the files' content. Every back end scores alike."""
    plain = replace(request, out=Path(), ffmpeg=None, backend="", jobs=None, file_options={})
    by_file = {str(path): options for path, options in request.file_options.items()}
    options = asdict(plain) | {"file_options": by_file, "encodes": sorted(request.encodes)}
    return json.loads(json.dumps(options, default=str))


def model_files(request: Request) -> list[Path]:
    models = request.model or request.filter_options.get("model", "")
    return [Path(name) for name in re.findall(r"(?:^|[|:])path=([^|:\\]+)", models)]


class Record:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._path = request.out / _RECORD
        self._files: dict[str, FileState] = {}
        self._outcome: Outcome | None = None
        try:
            stored = json.loads(self._path.read_bytes())
            self._files = {name: FileState(**state) for name, state in stored["files"].items()}
            result = request.out / folder.RESULT
            ladder = json.loads(result.read_bytes())
            written = [*folder.FILES, *(rendition["log"] for rendition in ladder["renditions"])]
            if (
                stored["options"] == _options(request)
                and stored["result"] == folder.sha256(result)
                and all((request.out / name).is_file() for name in written)
            ):
                self._outcome = Outcome("finished", [], summarise(ladder), kept=True)
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            pass  # none, or one that a crash has cut off

    def if_untouched(self) -> Outcome | None:
        """The earlier outcome, if it is clear without reading the videos that it still holds."""
        untouched = all(s.stamp and s.stamp == _stamp(Path(p)) for p, s in self._files.items())
        return self._outcome if untouched else None

    def if_unchanged(self, read: Callable[[Path], Content]) -> Outcome | None:
        """The same, after reading the files that are new or were touched."""
        request, earlier, self._files = self._request, self._files, {}
        for path in (request.source, *request.encodes, *model_files(request)):
            stamp, state = _stamp(path), earlier.get(str(path))
            if not (state and stamp and state.stamp == stamp):
                content = read(path)
                if not state or state.digest != content.digest:
                    self._outcome = None
                state = FileState(content.digest, stamp if content.whole else None)
            self._files[str(path)] = state
        return self._outcome

    def write(self) -> None:
        """Ties the folder's result to the files as `if_unchanged` found them."""
        stored = {
            "options": _options(self._request),
            "files": {name: asdict(state) for name, state in self._files.items()},
            "result": folder.sha256(self._request.out / folder.RESULT),
        }
        unfinished = self._path.with_suffix(".new")
        unfinished.write_text(json.dumps(stored))
        os.replace(unfinished, self._path)
