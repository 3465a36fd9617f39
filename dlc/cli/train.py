"""`dlc train`: learn rules, print them, and say how well they should do."""

import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from dlc import progress
from dlc.cli.common import OutputPath, output_file, parse_pairs, write_result
from dlc.cli.reading import DataPath, with_read_options
from dlc.cli.weighting import ClassWeights, parse_class_weight
from dlc.databases.urls import file_of
from dlc.errors import DlcError
from dlc.learners.options import LearnOptions
from dlc.learners.registry import LEARNERS, STRATEGIES
from dlc.tables.options import ReadOptions, Roles

if TYPE_CHECKING:
    from dlc.api.fitting import Recipe
    from dlc.api.training import Trained


def _option(metavar: str, help: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help, show_default=False)


Text = str | None
Texts = list[str] | None
Count = int | None


@with_read_options
def command(
    data: DataPath = None,
    label: Annotated[
        Text,
        _option(
            "COLUMN",
            "What to predict; default: the last column.",
            "--label",
            "--target",
        ),
    ] = None,
    output: OutputPath = None,
    learner: Annotated[
        str, _option("NAME", f"One of {', '.join(LEARNERS)}; default: search.")
    ] = "search",
    default: Annotated[
        Text,
        _option("STRATEGY", f"For unmatched rows: {', '.join(STRATEGIES)}."),
    ] = None,
    max_rules: Annotated[
        Count, _option("N", "At most N rules before the else.")
    ] = None,
    max_conditions: Annotated[
        Count, _option("N", "At most N conditions in all.")
    ] = None,
    max_rule_length: Annotated[Count, _option("N", "At most N clauses a rule.")] = None,
    max_inputs: Annotated[Count, _option("N", "Test at most N columns.")] = None,
    negation: Annotated[
        bool, typer.Option(help="Allow the tests !=, not in, lacks and is not missing.")
    ] = True,
    min_support: Annotated[
        Count, _option("N", "Rows that a value or word needs to be named; default: 10.")
    ] = None,
    class_weight: ClassWeights = None,
    weight: Annotated[Text, _option("COLUMN", "The column of row weights.")] = None,
    group: Annotated[
        Text, _option("COLUMN", "Rows that share this column's value share a fold.")
    ] = None,
    min_confidence: Annotated[
        float | None, _option("P", "A rule less sure than this abstains.")
    ] = None,
    keep: Annotated[
        Text, _option("FILE", "Keep this file's rules on top, and learn the rest.")
    ] = None,
    types: Annotated[
        Texts,
        _option(
            "COLUMN=TYPE", "number, category, boolean or text. Repeatable.", "--type"
        ),
    ] = None,
    ignore: Annotated[Texts, _option("COLUMN", "Leave this out. Repeatable.")] = None,
    use: Annotated[Texts, _option("COLUMN", "Use only these. Repeatable.")] = None,
    multi_label: Annotated[
        Text, _option("SEPARATOR", "The label holds topics, joined by this.")
    ] = None,
    frontier: Annotated[
        bool, typer.Option("--frontier", help="Show estimated accuracy against size.")
    ] = False,
    estimate: Annotated[
        bool, typer.Option(help="Estimate the accuracy on unseen rows.")
    ] = True,
    seed: Annotated[int, _option("N", "Another seed gives another search.")] = 0,
    threads: Annotated[Count, _option("N", "Default: one for each core.")] = None,
    *,
    reading: ReadOptions,
) -> None:
    """Learn a decision list from a table."""
    output = output_file(output, data, keep, file_of(reading.db))
    learning = LearnOptions(
        learner=learner,
        default=default,
        seed=seed,
        max_rules=max_rules,
        max_conditions=max_conditions,
        max_rule_length=max_rule_length,
        max_inputs=max_inputs,
        min_support=min_support,
        negation=negation,
        threads=threads,
    )
    roles = Roles(
        label=label,
        types=parse_pairs("--type", "COLUMN=TYPE", types),
        ignore=tuple(ignore or ()),
        use=tuple(use or ()),
        multi_label=multi_label,
        weight=weight,
        group=group,
    )
    from dlc.api.fitting import Recipe
    from dlc.api.training import train_file
    from dlc.rules.parser import read_file
    from dlc.rules.printer import format_file

    weights = parse_class_weight(class_weight)
    recipe = Recipe(
        learning, weights, min_confidence, read_file(keep) if keep else None
    )
    trained = train_file(data, recipe, roles, reading)
    summary = _summary(trained, recipe, estimate, frontier)
    write_result(format_file(trained.file), output)
    # Standard output carries one thing: the rule file or, if that is saved, the summary.
    print(f"\n{summary}", end="", file=sys.stdout if output else sys.stderr)


def _summary(
    trained: "Trained", recipe: "Recipe", estimate: bool, frontier: bool
) -> str:
    from dlc.api import estimating
    from dlc.report.frontier import format_frontier
    from dlc.report.terminal import format_evaluation, format_rules

    parts, found = [format_rules(trained.file, trained.tallies)], None
    if estimate:
        try:
            found = estimating.estimate(trained.dataset, recipe)
            figures = format_evaluation(found.evaluation)
            parts.append(f"Estimated on unseen rows ({found.method}):\n{figures}")
        except DlcError as error:
            progress.warn(f"no estimate of the accuracy: {error}")
    if frontier:
        points = estimating.frontier(trained.dataset, recipe, trained.file, found)
        parts.append(format_frontier(points))
    return "\n".join(parts)
