from pathlib import Path
from typing import Annotated

from typer import Argument

from signalkit.console import say


def init(folder: Annotated[Path, Argument(metavar="DIR", help="It is created if it does not exist.")] = Path()) -> None:
    """Write your own copy of agent/, feature/ and conf/. Nothing is overwritten."""
    from signalkit.project import write_starter

    written, kept = write_starter(folder)
    say(f"Wrote {written} files in {folder.resolve()}" + (f", and kept {kept} that already existed." if kept else "."))
    say("Commands run in that folder use its agent/, feature/ and conf/. Next, go there and run: signalkit train")
