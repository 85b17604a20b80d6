"""The process behind a `workers.Worker`: reads calls from standard input and answers on standard output."""

import faulthandler
import os
import pickle
import queue
import shutil
import signal
import sys
import tempfile
import threading
import traceback
from pathlib import Path
from typing import Any, BinaryIO

from signalkit.errors import UserError
from signalkit.workers import CallFailed, answer


def _listen(requests: BinaryIO, inbox: "queue.Queue[Any]", scratch: str) -> None:
    try:
        while True:
            inbox.put(pickle.load(requests))
    except EOFError:
        shutil.rmtree(scratch, ignore_errors=True)  # the parent was killed, and cannot tidy up
    except BaseException:
        traceback.print_exc()
    os._exit(1)


def _explain_breakpoint() -> None:
    raise UserError("your code reached breakpoint(). To stop there, run the same command with --debug")


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # whatever a package prints stays out of the answers
    scratch = tempfile.gettempdir()
    if package := pickle.load(requests):
        package.activate(Path(scratch, "package"))
    sys.breakpointhook = _explain_breakpoint
    inbox: queue.Queue[Any] = queue.Queue()
    threading.Thread(target=_listen, args=(requests, inbox, scratch), daemon=True).start()
    while True:
        function, args, timeout = inbox.get()
        if timeout:
            faulthandler.dump_traceback_later(timeout * 0.8)  # shows where a hang is
        reply: tuple[Any, Exception | None]
        try:
            reply = answer(function, *args), None
        except (UserError, CallFailed) as error:
            reply = None, error
        faulthandler.cancel_dump_traceback_later()
        try:
            pickle.dump(reply, answers)
            answers.flush()
        except OSError:
            threading.Event().wait()  # the parent is gone; the listener ends this process


if __name__ == "__main__":
    main()
