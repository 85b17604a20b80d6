from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from signalkit.cli.game_options import Debug, Scenarios, Signal
from signalkit.errors import UserError


def train(
    recipe: Annotated[str | None, Option(help="A name in conf/recipes, or a YAML file.")] = None,
    objective: Annotated[
        Literal["platform", "score", "scores", "trip-delay"] | None,
        Option(help="What to train for. By default the recipe's, which is the platform score."),
    ] = None,
    scenario: Scenarios = None,
    signal: Signal = None,
    suite: Annotated[str | None, Option(help="A name in conf/suites, or a YAML file, to train on.")] = None,
    minutes: Annotated[float | None, Option(help="How long to train; by default 2 for three models.")] = None,
    games: Annotated[int | None, Option(min=1, help="Games for each model instead, which is repeatable.")] = None,
    seed: Annotated[int | None, Option(min=0, help="By default 0.")] = None,
    set_: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change the recipe. Lists also take += and -=.")
    ] = None,
    members: Annotated[int | None, Option(min=1, max=15, help="How many models vote; by default 3.")] = None,
    from_: Annotated[str | None, Option("--from", metavar="RUN", help="Start from its weights and recipe.")] = None,
    own_code: Annotated[bool, Option("--own-code", help="With --from: use that run's code instead of yours.")] = False,
    out: Annotated[Path | None, Option(help="The run's folder; by default a new one in runs/.")] = None,
    resume: Annotated[bool, Option("--resume", help="Continue --out, or the newest unfinished run.")] = False,
    cores: Annotated[int | None, Option(min=1, help="By default all.")] = None,
    tensorboard: Annotated[bool, Option("--tensorboard", help="Also log the curves for TensorBoard.")] = False,
    debug: Debug = False,
    package: Annotated[Path | None, Option(help="Run this contest package's own workflow instead.")] = None,
    slot: Annotated[str | None, Option(help="Which of --package's slots; by default diy.")] = None,
) -> None:
    """Train models on the local arena, and keep the best ones in a run folder."""
    if minutes is not None and games is not None:
        raise UserError("give --minutes or --games, not both")
    if slot and not package:
        raise UserError("--slot names a slot of --package; give that too")
    if own_code and not from_:
        raise UserError("--own-code means the code of the run in --from; give that too")
    if package:
        if any(
            (recipe, objective, suite, signal, set_, members, from_, resume, tensorboard, debug, (scenario or [])[1:])
        ):
            raise UserError("--package takes only --slot, one --scenario, --minutes or --games, --seed and --out")
        from signalkit.framework.progress import train_package_with_progress

        train_package_with_progress(package, slot, scenario[0] if scenario else None, minutes, games, seed or 0, out)
        return

    from signalkit.training.progress import removed_on_early_error, train_with_progress
    from signalkit.training.request import Request

    assignments = [*(set_ or []), *[f"training.members={members}"] * bool(members)]
    assignments += [f"objective={objective}"] * bool(objective)
    request = Request(recipe, assignments, suite, scenario, signal, seed, minutes, games, from_, own_code)
    if resume:
        train_with_progress(request.resumed_run(out), cores, tensorboard, debug)
        return
    run = request.new_run(out)
    with removed_on_early_error(run):
        train_with_progress(run, cores, tensorboard, debug)
