"""One process runs all the stages of a `dvc repro`, so that libraries and workers start once.

The command of the first stage leaves that process behind. Each later command hands its stage over
and waits for the outcome. It imports next to nothing, and so starts at once.
"""

import os
import select
import signal
import socket
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NoReturn

from medsound.files import value_digest
from medsound.process import WATCH_EVERY_S, end_with, has_ended, release_memory

IDLE_S = 20  # After this, the memory is left to a stage of the user's own.
OWN_TO_A_STAGE = {"DVC_STAGE", "SHLVL", "_"}  # among the environment's variables
READY, DONE, FAILED = b"ready", b"done", b"failed"
KILLED = "medsound: The stage was killed, most often for want of memory. Run `dvc repro` again."

Work = Callable[..., bool]  # It takes the arguments, and tells whether the process may stay.


def hand_over(work: Work, arguments: list[str], starter: int, *, afresh: bool) -> None:
    """Have the process that stays for this `starter` do the work, and exit if that fails.

    With `afresh`, a process that is left from an earlier run is ended, and a new one is started.
    """
    address = _address(starter)
    connection = _connect(address)
    if connection and afresh:
        connection.close()
    if afresh or not connection:
        connection, theirs = socket.socketpair()
        if not os.fork():
            connection.close()
            _reside(work, theirs, address, starter)
        theirs.close()
    end_with(starter)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The other process is interrupted too.
    connection.sendall("\0".join(arguments).encode())
    if (outcome := connection.makefile("rb").read()) != DONE:
        sys.exit(1 if outcome == FAILED else KILLED)


def _address(starter: int) -> Path:
    """Only a command that would run just as the first one did finds the first one's process."""
    environment = sorted(item for item in os.environ.items() if item[0] not in OWN_TO_A_STAGE)
    outputs = [os.fstat(number).st_ino for number in (1, 2)]
    key = value_digest(starter, sys.executable, Path.cwd(), environment, outputs, os.nice(0))
    return Path(tempfile.gettempdir(), f"medsound-{key[:16]}")


def _connect(address: Path) -> socket.socket | None:
    connection = socket.socket(socket.AF_UNIX)
    with suppress(OSError):
        if address.lstat().st_uid == os.getuid():
            connection.connect(str(address))
            if connection.recv(len(READY)):  # It may have been just about to end.
                return connection
    connection.close()
    return None


def _reside(work: Work, connection: socket.socket | None, address: Path, starter: int) -> NoReturn:
    while connection and (request := connection.recv(4096)):
        with _serving(connection):
            stays = work(*request.decode().split("\0"))
        with _listening(address) as listener:  # before the next command can come
            connection.sendall(DONE)
            connection.close()
            connection = _next_command(listener, starter) if stays and listener else None
    sys.exit()


@contextmanager
def _serving(connection: socket.socket) -> Iterator[None]:
    """End at once if the command does, so that nothing is written into a later run."""
    finished = threading.Event()

    def watch() -> None:
        while not finished.wait(WATCH_EVERY_S):
            if select.select([connection], [], [], 0)[0]:
                os._exit(1)

    (watcher := threading.Thread(target=watch, daemon=True)).start()
    try:
        yield
    except BaseException:
        connection.sendall(FAILED)
        os.dup(connection.fileno())  # The command then waits until the error has been printed.
        raise
    finally:
        finished.set()
        watcher.join()
        sys.stdout.flush()


@contextmanager
def _listening(address: Path) -> Iterator[socket.socket | None]:
    """None where no socket can be made. Each stage then has a process of its own."""
    with socket.socket(socket.AF_UNIX) as listener:
        try:
            listener.bind(str(address))
        except OSError:
            yield None
            return
        try:
            address.chmod(0o600)
            listener.listen()
            yield listener
        finally:
            address.unlink(missing_ok=True)


def _next_command(listener: socket.socket, starter: int) -> socket.socket | None:
    release_memory()
    deadline = time.monotonic() + IDLE_S
    while time.monotonic() < deadline and not has_ended(starter):
        if select.select([listener], [], [], WATCH_EVERY_S)[0]:
            connection, _ = listener.accept()
            connection.sendall(READY)
            return connection
    return None
