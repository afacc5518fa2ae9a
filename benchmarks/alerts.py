"""The time from a file's end to its first alert, as a webhook gets it.

python -m benchmarks.alerts FOLDER [DAYS]

Needs TRACKGREP_TEST_DATA and the ffmpeg program, which cuts PETS into 10 s files in FOLDER, once.
Each is copied into a watched folder, with or without the beginning of the next. With DAYS, that
folder and the archive already hold so many days of such files.
"""

import itertools
import os
import queue
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import asdict
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from sqlalchemy import insert

import trackgrep
from benchmarks.serving import COMMAND
from benchmarks.tracking_speed import PETS, made
from trackcore.store import schema, tracks, videos
from trackcore.store.locations import Location

SECONDS = 10
FILES = 6
FILES_A_DAY = 8640
FILES_A_TRACK = 10
PATIENCE_SECONDS = 300
posts: queue.Queue[float] = queue.Queue()


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        posts.put(time.monotonic())
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_: object) -> None:
        pass


def segments(folder: Path) -> list[Path]:
    source = Path(os.environ["TRACKGREP_TEST_DATA"], PETS)
    encoding = "-c:v", "libx264", "-preset", "veryfast", "-bf", 0, "-g", 20
    return [
        made(folder / f"pets-{n}.ts", "-ss", SECONDS * n, "-i", source, "-t", SECONDS, *encoding)
        for n in range(FILES)
    ]


def add_earlier_days(archive: trackgrep.Archive, file: Path, days: int) -> None:
    """Links to the one indexed file, each entered directly as a video of its own."""
    with archive.store.writing() as db:
        (video,) = videos.every(db)
        assert video.started_at is not None
        fields, walks = asdict(video), list(tracks.of_video(db, video.id))
        for day in range(days):
            rows, places = [], []
            original = shutil.copy(file, archive.folder / f"{day}.ts")  # Links to one are limited.
            for number in range(day * FILES_A_DAY + 1, (day + 1) * FILES_A_DAY + 1):
                start = video.started_at - timedelta(seconds=number * SECONDS)
                os.link(original, link := file.with_name(f"{start:%Y-%m-%d_%H-%M-%S}.ts"))
                own = {"id": video.id + number, "sha256": f"{number:064}", "name": link.name}
                own |= {"started_at": start, "claimed_at": start}
                rows.append(fields | own | {"claimed_local": f"{start:%Y-%m-%dT%H:%M:%S}"})
                place = Location.of(link)
                places.append(asdict(place) | {"path": bytes(link), "video_id": own["id"]})
            db.execute(insert(schema.videos), rows)
            db.execute(insert(schema.locations), places)
            new = [
                tracks.NewTrack(walk.trajectory).stored_as(walk.camera_id, row["id"])
                for row, walk in zip(rows[::FILES_A_TRACK], itertools.cycle(walks))
            ]
            tracks.exchange(db, [], [(track, {}) for track in new])
    archive.prepare_search()


def delays(
    command: list[str], files: list[Path], webhook: str, scratch: Path, days: int
) -> list[float]:
    """For each file but the first, which is there already. The last has no next one."""
    (gate := scratch / "gate").mkdir()
    # An hour apart, so that each file has events of its own.
    names = [gate / f"2026-03-02_{10 + n}-00-00.ts" for n in range(len(files))]
    with trackgrep.Archive(scratch / "archive") as archive:
        archive.index(shutil.copy(files[0], names[0]), workers=0)
        add_earlier_days(archive, names[0], days)
        archive.searches.save("anyone")
        archive.alerts.set("anyone")
        options = ["--watch", "--alert", "anyone", "--webhook", webhook]
        arguments = [*COMMAND, *command, gate, *options, "--archive", archive.folder]
        quiet = subprocess.DEVNULL
        with subprocess.Popen(arguments, stdout=quiet, stderr=quiet) as watch:
            try:
                return [_delay(archive, files[n], *names[n : n + 2]) for n in range(1, len(files))]
            finally:
                watch.terminate()


def _delay(archive: trackgrep.Archive, file: Path, name: Path, later: Path | None = None) -> float:
    earlier = len(archive.alerts.latest(limit=1000))
    shutil.copy(file, name)
    ended, is_posted = time.monotonic(), threading.Event()

    def write_next() -> None:
        while later and not is_posted.wait(0.1):
            with later.open("ab") as growing:
                growing.write(b"\0")

    (writer := threading.Thread(target=write_next)).start()
    try:
        first = posts.get(timeout=PATIENCE_SECONDS)
        for _ in range(len(archive.alerts.latest(limit=1000)) - earlier - 1):
            posts.get(timeout=PATIENCE_SECONDS)
    finally:
        is_posted.set()
        writer.join()
    return first - ended


def main() -> None:
    (folder := Path(sys.argv[1])).mkdir(parents=True, exist_ok=True)
    files, days = segments(folder), int(sys.argv[2]) if len(sys.argv) > 2 else 0
    with HTTPServer(("127.0.0.1", 0), Receiver) as receiver:
        threading.Thread(target=receiver.serve_forever, daemon=True).start()
        webhook = f"http://127.0.0.1:{receiver.server_port}/"
        for command in (["index"], ["serve", "--port", "0"]):
            with tempfile.TemporaryDirectory() as scratch:
                first, *followed, alone = delays(command, files, webhook, Path(scratch), days)
            print(
                f"{command[0]} --watch: {first:.1f} s while it starts; "
                f"{', '.join(f'{each:.1f}' for each in followed)} s with the next file begun; "
                f"{alone:.1f} s without"
            )


if __name__ == "__main__":
    main()
