"""Messages and progress bars. They go to standard error; results go to standard output."""

import sys
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar

_SILENCED = ContextVar("silenced", default=False)
_UNSAID: ContextVar[list[str]] = ContextVar("unsaid")


class LadderError(Exception):
    """A failure whose text tells the user what is wrong."""


class UsageError(LadderError):
    """A mistake on the command line that only ffmpeg could reveal."""


def printable(text: str) -> str:
    """Escapes what a terminal would obey or XML forbids, and file names' undecodable bytes."""
    with suppress(UnicodeEncodeError):  # an ASCII locale leaves a name in UTF-8 undecoded
        text = text.encode(errors="surrogateescape").decode(errors="surrogateescape")
    return "".join(
        ascii(char)[1:-1] if unicodedata.category(char) in ("Cc", "Cs", "Cn") else char
        for char in text
    )


@contextmanager
def silenced() -> Iterator[list[str]]:
    """This thread shows no progress, and its messages go to the list, as in a catalogue."""
    token = _SILENCED.set(True)
    _UNSAID.set([])
    try:
        yield _UNSAID.get()
    finally:
        _SILENCED.reset(token)


def say(message: str) -> None:
    if _SILENCED.get():
        _UNSAID.get().append(message)
    else:
        print(printable(message), file=sys.stderr, flush=True)


def shows_progress() -> bool:
    """Whether a child may draw on our standard error."""
    return sys.stderr.isatty() and not _SILENCED.get()


@contextmanager
def progress_bar(title: str, duration: float | None) -> Iterator[Callable[[float], None]]:
    """Gives a function that takes the seconds of video done. The bar appears at its first call."""
    bar = None

    def advance(seconds: float) -> None:
        nonlocal bar
        if _SILENCED.get():
            return
        if bar is None:
            from tqdm import tqdm  # not before ffmpeg has started

            layout = "{l_bar}{bar}| {elapsed}<{remaining}" if duration else "{desc}: {n:.0f} s"
            interval = 0.1 if sys.stderr.isatty() else 10
            bar = tqdm(desc=title, total=duration, bar_format=layout, mininterval=interval)
            stack.enter_context(bar)
        bar.update(min(seconds, duration or seconds) - bar.n)

    with ExitStack() as stack:
        yield advance
        if bar is not None and duration:
            advance(duration)
