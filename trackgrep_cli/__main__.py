"""The `trackgrep` program, which `python -m trackgrep_cli` also starts."""

import gc
import sys

_INTERRUPTED = 130
_OBJECTS_BETWEEN_COLLECTIONS = 200_000


def run() -> None:
    # Imports make a great many objects and no garbage. Looking through them, as they are made and
    # again at exit, would take a quarter of a short command's time.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        from trackgrep_cli.main import main

        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
