"""The errors that a user can mend."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager


class UserError(Exception):
    """A mistake in the params, the table or a call. Its message says how to mend it.

    Example:
        >>> try:
        ...     medsound.Study("nowhere")
        ... except medsound.UserError as error:
        ...     print(error)
        nowhere is not a study. Study.create makes one.
    """


class UnusableAudio(Exception):
    """One recording cannot be used. `reason` is one of a few fixed phrases, safe to count."""

    def __init__(self, reason: str, detail: str = "") -> None:
        super().__init__(f"{reason}: {detail}" if detail else reason)
        self.reason = reason
        self.detail = detail


class PassingFailure(UnusableAudio):
    """The system failed, or the file was away. Another try may succeed, so never cache this."""


@contextmanager
def reported() -> Iterator[None]:
    """End the program with one message for a user's mistake or a failure of the system."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")  # whatever the locale
    try:
        yield
    except (UserError, OSError) as error:
        sys.exit(f"medsound: {error}")
    except MemoryError:
        sys.exit(
            "medsound: There is not enough memory. In a study, a lower `jobs` param needs less."
        )
    except KeyboardInterrupt:
        sys.exit(130)
