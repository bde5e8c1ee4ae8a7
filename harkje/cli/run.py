"""`harkje run`, which is what a recipe's `run.sh` calls."""

import argparse
from pathlib import Path

from harkje.errors import HarkjeError
from harkje.recipe.stages import STAGES, stage_number
from harkje.share import preferring_packs


def configure(parser: argparse.ArgumentParser) -> None:
    names = ", ".join(f"{number} {name}" for number, name in enumerate(STAGES))
    parser.epilog = f"stages: {names}. example: egs/open/run.sh --corpus-root data --stage lexicon"
    parser.add_argument("recipe", type=Path, metavar="RECIPE", help="the recipe's folder; run.sh fills it in")
    parser.add_argument("--corpus-root", type=Path, metavar="DIR", help="where the data is; remembered")
    parser.add_argument("--work", type=Path, metavar="DIR", help="the work folder (default: the recipe's exp/)")
    parser.add_argument("--stage", type=_stage, default=0, metavar="N", help="the first stage, by number or name")
    parser.add_argument("--stop-stage", type=_stage, default=len(STAGES) - 1, metavar="N", help="the last stage")
    parser.add_argument(
        "--config", type=Path, action="append", default=[], metavar="FILE", help="settings over recipe.yaml; remembered"
    )
    parser.add_argument("--force", action="store_true", help="run the stages even if they are up to date")
    parser.set_defaults(run=_run)


def _stage(text: str) -> int:
    try:
        return stage_number(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(error) from None


def _run(arguments: argparse.Namespace) -> None:
    from harkje.recipe.rounds import run_rounds
    from harkje.recipe.runner import follow, run_stages
    from harkje.recipe.summary import summary
    from harkje.recipe.team import calls, is_follower, team
    from harkje.recipe.work import open_work, visit_work

    if arguments.stage > arguments.stop_stage:
        raise HarkjeError(f"--stage {arguments.stage} comes after --stop-stage {arguments.stop_stage}")
    recipe, folder = arguments.recipe, arguments.work or arguments.recipe / "exp"
    with preferring_packs(recipe / "lexicon"), team():
        if is_follower():
            for number in calls():
                follow(visit_work(folder, recipe), number)
            return
        with open_work(folder, recipe, arguments.corpus_root, arguments.config) as work:
            if arguments.stage == 0:
                run_rounds(work, arguments.stop_stage)
            run_stages(work, arguments.stage, arguments.stop_stage, arguments.force)
            print(summary(work.folder, arguments.stop_stage), end="")
