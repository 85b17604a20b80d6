"""The command line. Each command imports its work only when it runs, so that --help answers at once."""

import signal
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperOption

from signalkit.cli.calibrate import calibrate
from signalkit.cli.evaluate import evaluate
from signalkit.cli.experiment import experiment
from signalkit.cli.explain import explain
from signalkit.cli.init import init
from signalkit.cli.leaderboard import leaderboard
from signalkit.cli.runs import runs
from signalkit.cli.submit import submit
from signalkit.cli.timing import timing
from signalkit.cli.train import train
from signalkit.cli.tune import tune
from signalkit.console import say, say_to_stderr
from signalkit.errors import UserError

COMMANDS: dict[str, Callable[..., None]] = {
    "init": init,
    "train": train,
    "evaluate": evaluate,
    "experiment": experiment,
    "explain": explain,
    "leaderboard": leaderboard,
    "runs": runs,
    "submit": submit,
    "calibrate": calibrate,
    "tune": tune,
    "timing": timing,
}


class StrictCommand(TyperCommand):
    """Refuses two values for an option that takes one. Typer would keep the last and silently drop the others."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        parser = self.make_parser(ctx)
        options = [each for each in self.params if isinstance(each, TyperOption)]
        single = {each.name: each for each in options if not (each.multiple or each.is_flag)}
        for name, option in single.items():
            parser.add_option(obj=option, opts=option.opts, dest=name, action="append", nargs=option.nargs)
        for name, values in parser.parse_args(list(args))[0].items():
            if name in single and len(set(values)) > 1:
                shown = " and ".join(each if isinstance(each, str) else " ".join(each) for each in values)
                raise UserError(f"{single[name].opts[0]} was given more than once ({shown}). Give it only once")
        return super().parse_args(ctx, args)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        say(f"signalkit {version('signalkit')} (SUMO {version('eclipse-sumo')}, torch {version('torch')})")
        raise typer.Exit


def _top_options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Train, rank and submit agents for Tencent Kaiwu's traffic-signal contest."""


def main(only: str | None = None) -> None:
    """Run `signalkit COMMAND`, or the one command that a top-level script stands for."""
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
    if only is None:
        app.callback()(_top_options)
    for name, command in COMMANDS.items():
        if only in (None, name):
            app.command(name, cls=StrictCommand)(command)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # a polite kill tidies up like Ctrl-C
    try:
        app()
    except (UserError, OSError) as error:
        say_to_stderr(f"error: {error}")
        sys.exit(2)
