"""Models made elsewhere, from their printed text or as live objects; never pickles."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from dlc.api.keywords import split_options
from dlc.api.model import Model
from dlc.errors import DlcError, check_choice, import_extra
from dlc.files import PathLike
from dlc.importers import rule_sets, weka
from dlc.rules.ir import RuleFile
from dlc.rules.parser import parse, read_bytes, source_name
from dlc.rules.printer import format_file
from dlc.tables.options import ReadOptions, Roles

GAPS = ("fail", "abstain")


def from_sklearn(
    estimator: Any, feature_names: Sequence[str] | None = None, label: str = "class"
) -> Model:
    """A list that gives a fitted DecisionTreeClassifier's label on every row.

    The tree may end a Pipeline of OneHotEncoder, SimpleImputer and ColumnTransformer.
    `feature_names` are those of the original columns; by default, the fitted ones or
    x0, x1, ... `label` names the target.
    """
    import_extra("sklearn", "sklearn")
    from dlc.importers.sklearn_tree import import_tree

    return _checked(import_tree(estimator, feature_names, label))


def import_rules(
    path: PathLike,
    data: Any = None,
    *,
    conflicts: str | None = None,
    gaps: str | None = None,
    **options: Any,
) -> Model:
    """Read Weka's printed JRip or PART model, or an unordered rule set.

    With labelled `data`, the rules get their counts from it; `options` say how to
    read it, as for `Model.evaluate`.
    """
    if conflicts is not None:
        check_choice("--conflicts", conflicts, rule_sets.CONFLICTS)
    if gaps is not None:
        check_choice("--gaps", gaps, GAPS)
    source = source_name(path)
    text = _decoded(read_bytes(path), source)
    is_set = re.match(r"(?:\s|#[^\r\n]*+)*+dlc\s", text) is not None
    roles, reading = split_options(options, Roles, ReadOptions)
    if is_set and gaps:
        raise DlcError(f"{source}: --gaps is for Weka's PART, not a rule set; drop it")
    if not is_set and conflicts:
        raise DlcError(f"{source}: only a rule set has conflicts; drop --conflicts")
    if is_set:
        file = rule_sets.parse_set(text, source)
    else:
        file = weka.read_model(text, source, abstain_on_gaps=gaps == "abstain")
    if roles.label is not None and not file.multilabel:
        file = replace(file, targets=(replace(file.targets[0], name=roles.label),))
    if is_set and conflicts != "popular":
        file = rule_sets.abstaining_on_conflicts(file)
    if reading.has_rows(data):
        file = _counted(file, data, roles, reading, conflicts == "popular")
    elif conflicts == "popular":
        file = rule_sets.by_popularity(file, rule_sets.written_matches(file, source))
    return _checked(file)


def _decoded(data: bytes, source: str) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise DlcError(
            f"{source}: not UTF-8 text. dlc never loads a pickle or a saved Weka model, "
            "since that can run code; import the model's printed text, or in Python "
            "call dlc.from_sklearn(tree)"
        ) from error


def _counted(
    file: RuleFile, data: Any, roles: Roles, reading: ReadOptions, rank: bool
) -> RuleFile:
    """The file with counts from the data; with `rank`, its popular rules first."""

    from dlc.scoring.counting import tally_alone, tally_batches, with_counts
    from dlc.tables.batches import read_datasets
    from dlc.tables.source import open_source

    with open_source(data, reading) as source:
        if rank:
            batches = read_datasets(source, file, roles)
            alone, _ = tally_batches(file, batches, tally_alone)
            matches = [counts[:-1].sum(axis=1).tolist() for counts in alone]
            file = rule_sets.by_popularity(file, matches)
        tallies, _ = tally_batches(file, read_datasets(source, file, roles))
    return with_counts(file, tallies)


def _checked(file: RuleFile) -> Model:
    """Read back what would be saved, so that no model is made that cannot be loaded."""
    return Model(parse(format_file(file), "<imported rules>"))
