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
        function, arguments = decode(call)
        return encode((True, function(*arguments)))
    except Exception as error:  # noqa: BLE001  (the caller raises it)
        error.add_note(f"In a pool process:\n{traceback.format_exc()}")
        return encode((False, _portable(error)))


def _portable(error: Exception) -> Exception:
    try:
        decode(encode(error))
    except Exception:  # noqa: BLE001  (unpickling may raise anything)
        return RuntimeError("".join(traceback.format_exception(error)))
    return error


def encode(message: Any) -> bytes:
    return pickle.dumps(message, pickle.HIGHEST_PROTOCOL)


def decode(message: bytes) -> Any:
    return pickle.loads(message)  # noqa: S301  (only we hold the socket's two ends)


def _exit_with_parent() -> None:
    # The parent holds the other end of standard input and never writes to it.
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


if __name__ == "__main__":
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    serve(Connection(int(sys.argv[1])))
