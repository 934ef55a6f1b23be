"""The main program of a pool process. It must never import Django."""

import os
import pickle
import sys
import threading
import traceback
from multiprocessing.connection import Connection
from typing import Any


def serve(channel: Connection) -> None:
    """Answer each (function, arguments) with (succeeded, its result or exception)."""
    while True:
        try:
            channel.send_bytes(_answer(channel.recv_bytes()))
        except (EOFError, ConnectionError):
            return


def _answer(call: bytes) -> bytes:
    try:
        function, arguments = pickle.loads(call)
        return encode((True, function(*arguments)))
    except Exception as error:
        error.add_note(f"In a pool process:\n{traceback.format_exc()}")
        return encode((False, _portable(error)))


def _portable(error: Exception) -> Exception:
    try:
        pickle.loads(encode(error))
    except Exception:
        return RuntimeError("".join(traceback.format_exception(error)))
    return error


def encode(message: Any) -> bytes:
    return pickle.dumps(message, pickle.HIGHEST_PROTOCOL)


def _exit_with_parent() -> None:
    # The parent holds the other end of standard input and never writes to it.
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


if __name__ == "__main__":
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    serve(Connection(int(sys.argv[1])))
