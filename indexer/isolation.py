"""Running a task in a child process, so that a decoder that crashes or hangs costs one file.

The child is a fresh interpreter, not a fork (FAISS can hang after one) and not a `multiprocessing`
spawn (which runs the user's script again). Only its own parent writes to its pipe.
"""

import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, TypeVar

import cloudpickle

Result = TypeVar("Result")
Task = Callable[..., Result]
"""Takes one keyword, `on_progress`, which it calls now and then with the share that is done."""

_ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"], "1"
)
# glibc would hand each short file's pictures back to the system, and fault them in for the next.
_KEEPING_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**27)}


def ignore(share: float) -> None:
    """For tasks whose progress nobody follows."""


class WorkerLostError(Exception):
    """The child died, or was ended because it fell silent."""


class Child:
    """One process that runs tasks one at a time, started when needed and again after a loss."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._replies: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._guard = threading.Lock()
        self._closed = False

    def run(
        self, task: Task[Result], stall_seconds: float, on_progress: Callable[[float], None]
    ) -> Result:
        message = cloudpickle.dumps(task)
        # Twice, because a process also dies for reasons that are not its file's.
        for _ in range(2):
            with suppress(OSError):  # If the child is dead, its replies will say so.
                _send(self._started().stdin, message)
            try:
                while (reply := self._replies.get(timeout=stall_seconds)) is not None:
                    kind, value = pickle.loads(reply)
                    if kind == "result":
                        return value
                    if kind == "error":
                        raise value
                    on_progress(value)
            except queue.Empty:
                self._end()
                raise WorkerLostError(f"the decoder hung for {stall_seconds:.0f} s") from None
            self._end()
        raise WorkerLostError("the decoder crashed, or ran out of memory")

    def close(self) -> None:
        """Ends the process for good, also from another thread while a task runs."""
        self._closed = True
        self._end()

    def _started(self) -> subprocess.Popen[bytes]:
        with self._guard:
            if self._closed:
                raise WorkerLostError("the run was stopped")
            if self._process is None:
                paths = os.pathsep.join(map(os.path.abspath, sys.path))
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-m", __name__],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    env=_KEEPING_MEMORY | os.environ | _ONE_THREAD | {"PYTHONPATH": paths},
                    process_group=0,  # Ctrl-C is the parent's to handle.
                )
                self._replies = _listen(self._process.stdout, at_end=lambda: None)
            return self._process

    def _end(self) -> None:
        with self._guard:
            process, self._process = self._process, None
        if process and process.stdin:
            process.kill()
            process.wait()
            with suppress(OSError):
                process.stdin.close()


def _send(pipe: IO[bytes] | None, message: bytes) -> None:
    assert pipe is not None
    pickle.dump(message, pipe)
    pipe.flush()


def _listen(pipe: IO[bytes] | None, at_end: Callable[[], None]) -> queue.SimpleQueue[Any]:
    """The messages from a pipe, and None when it closes. A thread gives every system a timeout."""
    assert pipe is not None
    messages: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()

    def read() -> None:
        with pipe, suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                messages.put(pickle.load(pipe))
        messages.put(None)
        at_end()

    threading.Thread(target=read, daemon=True).start()
    return messages


def _serve() -> None:
    """The child's main loop. It ends as soon as its parent does, however busy it is."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a task prints must not reach the pipe.
    pipe = os.fdopen(os.dup(0), "rb")
    # On Windows, loading numpy touches standard input, and hangs while a thread waits on that pipe.
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    tasks = _listen(pipe, at_end=lambda: os._exit(0))

    def reply(kind: str, value: object) -> None:
        try:
            _send(replies, cloudpickle.dumps((kind, value)))
        except BrokenPipeError:  # The parent has died, and the listener has yet to hear of it.
            os._exit(0)

    while message := tasks.get():
        try:
            task = pickle.loads(message)
            reply("result", task(on_progress=lambda share: reply("progress", share)))
        except Exception as error:
            # Pickling drops an error's traceback, but keeps its notes.
            error.add_note(f"In a worker process:\n{traceback.format_exc()}")
            reply("error", error)


if __name__ == "__main__":
    _serve()
