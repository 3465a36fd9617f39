"""Runs Weka from its command line, as its users do, for the text that it prints."""

import re
import shutil
import subprocess
from pathlib import Path

import pandas as pd

JAR = Path("/usr/share/java/weka.jar")  # where Debian's weka package puts it


def is_installed() -> bool:
    return JAR.exists() and shutil.which("java") is not None


def run(learner: str, arff: Path, *options: str) -> str:
    """What `weka.classifiers.rules.LEARNER` prints when trained on the file."""
    command = ["java", "-Dfile.encoding=UTF-8", "-XX:TieredStopAtLevel=1", "-cp", JAR]
    command += [f"weka.classifiers.rules.{learner}", "-t", arff, *options]
    return subprocess.check_output(command, encoding="utf-8")


def predictions(learner: str, arff: Path, test: Path, *options: str) -> list[int]:
    """For each test row, the index of Weka's answer among the sorted labels."""
    printed = run(learner, arff, *options, "-T", str(test), "-p", "0")
    found = re.findall(r"^ *\d+ +\d+:.*? (\d+):", printed, re.MULTILINE)
    return [int(number) - 1 for number in found]


def write_arff(path: Path, rows: pd.DataFrame, like: pd.DataFrame) -> Path:
    """Write `rows`, declaring the values that occur in `like`. The label is last."""

    def quoted(value: object) -> str:
        return "'" + str(value).replace("\\", "\\\\").replace("'", "\\'") + "'"

    lines, cells = ["@relation rows"], []
    for name, column in like.items():
        numeric = column.dtype.kind in "if" and name != like.columns[-1]
        values = ",".join(map(quoted, sorted(set(column.dropna()))))
        lines.append(
            f"@attribute {quoted(name)} {'real' if numeric else f'{{{values}}}'}"
        )
        spell = repr if numeric else quoted
        cells.append(["?" if pd.isna(v) else spell(v) for v in rows[name].tolist()])
    path.write_text("\n".join([*lines, "@data", *map(",".join, zip(*cells))]), "utf-8")
    return path
