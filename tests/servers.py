"""Real database servers, each in a temporary folder and on a unix socket only."""

import atexit
import os
import pwd
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from functools import cache
from glob import glob
from pathlib import Path

import pytest

from dlc.databases.connection import DatabaseError, connect
from dlc.differential.engines import ENGINES
from dlc.differential.runner import NotRun

START_SECONDS = 60


def _program(name, *folders):
    found = shutil.which(name, path=os.pathsep.join([*folders, os.environ["PATH"]]))
    if not found:
        raise NotRun(f"{name} is not installed")
    return found


@contextmanager
def _folder():
    """A short path, as a socket needs, and how to start a process that owns it."""
    with tempfile.TemporaryDirectory(prefix="dlc-", dir="/tmp") as folder:
        how = {"cwd": folder}
        if os.geteuid() == 0:  # the servers refuse to run as root
            nobody = pwd.getpwnam("nobody")
            os.chown(folder, nobody.pw_uid, nobody.pw_gid)
            how |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        yield folder, how


def _prepare(command, how):
    done = subprocess.run(command, capture_output=True, text=True, **how)
    assert done.returncode == 0, done.stdout + done.stderr


@contextmanager
def _serving(command, how, url, stop):
    log = Path(how["cwd"], "server.log")
    with log.open("w") as output:
        server = subprocess.Popen(command, stdout=output, stderr=output, **how)
    try:
        deadline = time.monotonic() + START_SECONDS
        while not _answers(url):
            assert server.poll() is None, log.read_text()
            assert time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        yield url
    finally:
        server.send_signal(stop)
        server.wait()


def _answers(url):
    try:
        with connect(url):
            return True
    except DatabaseError:
        return False


@contextmanager
def postgres():
    """Yields the URL of a new PostgreSQL server."""
    folders = sorted(glob("/usr/lib/postgresql/*/bin"), reverse=True)
    initdb, server = (_program(name, *folders) for name in ("initdb", "postgres"))
    with _folder() as (folder, how):
        setup = "-D data -U dlc -A trust -E UTF8 --locale C.UTF-8 --no-sync"
        _prepare([initdb, *setup.split()], how)
        command = [server, "-D", "data", "-k", folder, "-F", "-c", "listen_addresses="]
        url = f"postgres://dlc@/postgres?host={folder}"
        with _serving(command, how, url, signal.SIGQUIT):
            yield url


@contextmanager
def mariadb():
    """Yields the URL of a new MariaDB server."""
    install = _program("mariadb-install-db")
    server = _program("mariadbd", "/usr/sbin")
    with _folder() as (folder, how):
        common = ["--no-defaults", f"--datadir={folder}/data", f"--tmpdir={folder}"]
        common += ["--innodb-log-file-size=8M", "--innodb-flush-method=nosync"]
        _prepare([install, *common, "--auth-root-authentication-method=normal"], how)
        command = [server, *common, "--skip-networking", f"--socket={folder}/socket"]
        command += ["--character-set-server=utf8mb4"]
        url = f"mysql://root@localhost/test?unix_socket={folder}/socket"
        with _serving(command, how, url, signal.SIGKILL):
            yield url


SERVERS = {"postgres": postgres, "mysql": mariadb}


@cache
def url_of(dialect):
    """An empty database's URL. A server starts on first use and ends with this process."""
    if dialect not in SERVERS:
        return f"{dialect}://"
    stack = ExitStack()
    atexit.register(stack.close)
    return stack.enter_context(SERVERS[dialect]())


def allow_writing(database):
    """Undoes the read-only setting of dlc's own connection, to fill a test's table."""
    if database.dialect == "postgres":
        database.connection.execute("SET default_transaction_read_only = off")
    elif database.dialect == "mysql":
        database.connection.cursor().execute("SET SESSION TRANSACTION READ WRITE")


def url_or_skip(dialect):
    try:
        return url_of(dialect)
    except NotRun as absent:
        pytest.skip(str(absent))


@pytest.fixture
def postgres_url():
    return url_or_skip("postgres")


@pytest.fixture
def mysql_url():
    return url_or_skip("mysql")


# The engines that need no server.
EMBEDDED = [name for name, e in ENGINES.items() if e.in_memory or not e.dialect]
