"""The main program of a pool process. It must never import Django."""

import os
import pickle
import sys
import threading
import traceback
from collections.abc import Callable
from functools import partial
from multiprocessing.connection import Connection
from typing import Any

# Every message is (kind, value).
CALL, RESULT, ERROR, QUESTION = "call", "result", "error", "question"


class Parent:
    """Stands in for the caller's helper, whose methods run in the calling thread."""

    def __init__(self, channel: Connection) -> None:
        self._channel = channel

    def __getattr__(self, method: str) -> Callable[..., Any]:
        return partial(self._ask, method)

    def _ask(self, method: str, *arguments: Any) -> Any:
        self._channel.send_bytes(encode((QUESTION, (method, arguments))))
        kind, answer = decode(self._channel.recv_bytes())
        if kind == ERROR:
            raise RuntimeError(f"The caller's {method}() failed.")
        return answer


def serve(channel: Connection) -> None:
    while True:
        try:
            channel.send_bytes(_answer(channel.recv_bytes(), channel))
        except (EOFError, ConnectionError):
            return


def _answer(call: bytes, channel: Connection) -> bytes:
    try:
        function, arguments, has_helper = decode(call)[1]
        helper = [Parent(channel)] if has_helper else []
        return encode((RESULT, function(*helper, *arguments)))
    except Exception as error:  # noqa: BLE001  (the caller raises it)
        error.add_note(f"In a pool process:\n{traceback.format_exc()}")
        return encode((ERROR, _portable(error)))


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
