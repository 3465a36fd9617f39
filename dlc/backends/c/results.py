"""The tables that turn a rule's number into its label and its probabilities."""

from dataclasses import dataclass

from dlc.backends.c.numbers import PROBABILITY_ONE, NumberFormat
from dlc.backends.c.syntax import enumeration, initialised, integer, integer_table
from dlc.backends.c.unit import Unit
from dlc.rules.ir import Label
from dlc.rules.printer import format_label


@dataclass(frozen=True)
class Results:
    enums: list[str]
    arrays: list[tuple[str, list[str]]]  # public: a declaration and its items
    tables: list[str]  # private
    proba_type: str
    shared_rows: bool  # rules with the same probabilities share one row of the table
    abstains: bool


def results(unit: Unit) -> Results:
    p, big = unit.prefix, unit.prefix.upper()
    targets, labels = unit.file.targets, unit.file.targets[0].labels
    constants = unit.names.constants(map(_stem, labels), "label")
    enums = [enumeration([f"{big}_ABSTAIN = -1", *constants, f"{big}_LABEL_COUNT"])]
    arrays = [_labels(unit, labels)]
    if unit.file.multilabel:
        topics = unit.names.constants((target.name for target in targets), "topic")
        enums.append(enumeration([*topics, f"{big}_TARGET_COUNT"]))
        names = [unit.string(target.name) for target in targets]
        arrays.append((f"const char *const {p}_targets[{big}_TARGET_COUNT]", names))
    if unit.number.integral:
        enums.append(enumeration([f"{big}_PROBA_ONE = {PROBABILITY_ONE}"]))

    # Indexed by the rule's number in the user's file, so a dropped rule leaves a hole.
    outcomes: list[int] = []
    rows: list[tuple[float, ...]] = []
    starts, nothing = [], (0.0,) * len(labels)
    for target in targets:
        starts.append(len(outcomes))
        rules = dict(target.numbered())
        for number in range(1, max(rules) + 1):
            rule = rules.get(number, target.rules[-1])
            outcomes.append(-1 if rule.outcome is None else rule.outcome)
            rows.append(target.probabilities(rule) or nothing)
    tables = [integer_table(f"{p}_label_of_rule", outcomes)]
    if unit.file.multilabel:
        tables.append(integer_table(f"{p}_first_rule", starts))
    distinct = {row: index for index, row in enumerate(dict.fromkeys(rows))}
    shared = len(rows) > 16 and 2 * len(distinct) < len(rows)
    if shared:
        tables.append(
            integer_table(f"{p}_row_of_rule", [distinct[row] for row in rows])
        )
    format = NumberFormat(unit.number.type, PROBABILITY_ONE)
    proba_type = "uint16_t" if format.integral else format.type
    literals = {
        value: format.literal(format.key(value)) for value in set().union(*distinct)
    }
    tables.append(
        initialised(
            f"static const {proba_type} {p}_probabilities[][{big}_LABEL_COUNT]",
            (
                f"{{{', '.join(map(literals.__getitem__, row))}}}"
                for row in (distinct if shared else rows)
            ),
        )
    )
    return Results(enums, arrays, tables, proba_type, shared, -1 in outcomes)


def _stem(label: Label) -> str:
    return label if isinstance(label, str) else format_label(label)


def _labels(unit: Unit, labels: tuple[Label, ...]) -> tuple[str, list[str]]:
    name = f"{unit.prefix}_labels[{unit.prefix.upper()}_LABEL_COUNT]"
    if isinstance(labels[0], str):
        return f"const char *const {name}", [
            unit.string(str(label)) for label in labels
        ]
    values = list(map(int, labels))
    reach = max(map(abs, values))
    type = "int" if reach < 2**15 else "long" if reach < 2**31 else "long long"
    return f"const {type} {name}", list(map(integer, values))
