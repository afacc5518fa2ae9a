"""`trackgrep serve`."""

import gc
import signal
import sys
import threading
import webbrowser
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

import trackgrep
from trackgrep_cli.arguments.methods import DetectorOption, ModelOption, TrackerOption
from trackgrep_cli.arguments.options import (
    DEFAULT_ARCHIVE,
    ArchiveOption,
    DbOption,
    TimeFormatOption,
    without_unset,
)
from trackgrep_cli.terminal.alerts import AlertOption, PageUrlOption, WebhookOption, alerting_of
from trackgrep_cli.terminal.output import say

if TYPE_CHECKING:
    from webui.server import Server

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 8734

HostOption = Annotated[str, Option("--host", metavar="HOST", help="The address to listen on.")]
PortOption = Annotated[
    int, Option("--port", metavar="PORT", min=0, max=65535, help="0 takes any free one.")
]
BrowserOption = Annotated[
    bool, Option("--browser/--no-browser", help="Open the page, when run from a terminal.")
]

commands = typer.Typer()


@commands.command()
def serve(
    folders: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[FOOTAGE_FOLDER...]",
            exists=True,
            help="Folders to index in the background. The page may index no others.",
        ),
    ] = None,
    host: HostOption = DEFAULT_HOST,
    port: PortOption = DEFAULT_PORT,
    allow_host: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A further name to answer to, such as a proxy's."),
    ] = None,
    index: Annotated[bool, Option(help="Index the folders at start.")] = True,
    watch: Annotated[bool, Option("--watch", help="Keep indexing their new files.")] = False,
    alert: AlertOption = None,
    webhook: WebhookOption = None,
    page_url: PageUrlOption = None,
    detector: DetectorOption = None,
    tracker: TrackerOption = None,
    model: ModelOption = None,
    time_format: TimeFormatOption = None,
    browser: BrowserOption = True,
    archive: ArchiveOption = DEFAULT_ARCHIVE,
    db: DbOption = None,
) -> None:
    """Serve the page and the API. Its index runs take the options that `index` also has."""
    from trackgrep.methods import Choice

    alerting = alerting_of(watch, alert, webhook, page_url)
    if watch and not (folders and index):
        raise trackgrep.InvalidInputError("--watch needs a folder to watch, and no --no-index")
    choice = Choice(**without_unset({"detector": detector, "tracker": tracker, "model": model}))
    choice.check(will_index=bool(index and folders))
    trackgrep.IndexOptions(time_format=time_format, dry_run=True)  # Refuses a bad one at once.
    with trackgrep.Archive(archive, db=db, create=bool(folders)) as opened:
        if alerting:
            opened.alerts.set(*alerting.names)
            alerting = replace(alerting, is_set=True)

        def start_work(server: "Server") -> None:
            jobs, paths = server.services.jobs, [folder.resolve() for folder in folders or ()]
            jobs.default_choice, jobs.default_time_format = choice, time_format
            if watch:
                linked = alerting and replace(alerting, page_url=page_url or server.url)
                jobs.watch(paths, alerting=linked, **choice.run_options())
                say("Watching for new files.")
            elif index and paths:
                jobs.submit_indexing(paths, keep_removed=True, **choice.run_options())
                say("Indexing in the background; the page shows how far it is.")

        run_server(opened, host, port, browser, folders or (), allow_host or (), start_work)


def run_server(
    archive: "trackgrep.Archive",
    host: str = DEFAULT_HOST,
    port: int = DEFAULT_PORT,
    open_browser: bool = True,
    folders: Sequence[Path] = (),
    allowed_hosts: Sequence[str] = (),
    start_work: "Callable[[Server], None]" = lambda _: None,
) -> None:
    """Print the page's address, and serve until interrupted."""
    from webui.server import Server
    from webui.services.access import is_loopback

    archive.prepare_search()
    server = Server(archive, host, port, folders, allowed_hosts)
    access = server.services.access
    if not is_loopback(host):
        say("Other machines can reach this server, and it does not encrypt: put TLS in front.")
    start_work(server)
    say("Serving until you press Ctrl+C. Open this address, which holds the token:")
    gc.freeze()  # Else a search now and then waits 0.1 s while all that is loaded is traced.
    print(server.page_url(access.token), flush=True)
    if open_browser and sys.stdout.isatty():
        address = server.page_url(access.new_one_time_token())
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        server.run()
