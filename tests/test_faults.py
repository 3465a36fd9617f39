"""Whatever goes wrong, the message is short and the files are as they were."""

import os
import resource
import signal
import subprocess
import sys

import pytest

DLC = [sys.executable, "-m", "dlc"]
RULES = 'dlc 1\ninput x: number\ntarget y: "a", "b"\n%selse "b"\n'
LONG = RULES % "".join(f'if x < {n} then "a"\n' for n in range(5000))


@pytest.fixture
def output(tmp_path):
    """An existing output, which the test must leave untouched and without litter."""
    path = tmp_path / "out" / "result"
    path.parent.mkdir()
    path.write_text("precious")
    yield path
    assert path.read_text() == "precious"
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(
    ("command", "content", "message"),
    [
        (["train", "absent.csv"], "", "absent.csv"),
        (["train", "in", "--label", "spices"], "x,species\n1,a\n", '"species"'),
        (["train", "in"], "", "empty"),
        (["train", "in"], "x,y\n", "no rows"),
        (["train", "in"], "x,y\n1,a\n2,b,3\n4,a\n", "in:3"),
        (
            ["train", "in"],
            "x,y\n" + "".join(f"1,{n}.5\n" for n in range(5000)),
            "label",
        ),
        (["emit", "in", "--target", "c"], RULES % 'if z < 1 then "a"\n', "in:4"),
        (["emit", "in", "--target", "c"], "dlc 2\n", "upgrade dlc"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input(cli, tmp_path, output, command, content, message):
    (tmp_path / "in").write_text(content)
    said = cli(*command, "-o", output, status=2).stderr
    assert message in said
    assert len(said) < 400


def test_an_input_is_never_written_over(cli, output):
    assert "is an input" in cli("train", output, "-o", output, status=2).stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption(tmp_path, output, number):
    pipe = tmp_path / "rows.csv"
    os.mkfifo(pipe)
    process = subprocess.Popen(
        [*DLC, "train", pipe, "-o", output],
        stderr=subprocess.PIPE,
        text=True,
        # A test run in the background inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    with pipe.open("w"):  # returns once dlc is reading
        process.send_signal(number)
        said = process.communicate(timeout=60)[1]
    assert (process.returncode, said.strip()) == (
        130,
        "interrupted; no file was changed",
    )


def test_a_write_that_runs_out_of_room(output):
    result = subprocess.run(
        [*DLC, "emit", "-", "--target", "c", "-o", output],
        input=LONG,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000)),
    )
    assert result.returncode == 2
    assert (
        result.stderr
        == f"{output}: cannot write: File too large; nothing was changed\n"
    )


def test_a_closed_pipe_is_silent():
    reading, writing = os.pipe()
    os.close(reading)
    command = [*DLC, "emit", "-", "--target", "c"]
    result = subprocess.run(command, input=LONG.encode(), stdout=writing, stderr=-1)
    os.close(writing)
    assert (result.returncode, result.stderr) == (141, b"")


@pytest.mark.parametrize("command", [["--help"], ["emit", "-", "--target", "sql"]])
def test_light_commands_load_nothing_heavy(cli, command):
    loaded = cli(
        *command, stdin=RULES % "", env={"PYTHONPROFILEIMPORTTIME": "1"}
    ).stderr
    packages = {line.split("|")[-1].strip() for line in loaded.splitlines()}
    assert "typer" in packages
    assert not packages & {"numpy", "numba", "duckdb", "pyarrow"}
