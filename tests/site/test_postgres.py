import os
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import psycopg
import pytest

from imgsim_site import home
from imgsim_site.errors import StartupError
from imgsim_site.locks import is_locked
from imgsim_site.postgres import programs
from imgsim_site.postgres.cluster import Cluster
from imgsim_site.postgres.server import running
from tests.site.installation import wait_for

USER_THAT_WAITS = """
import sys
from pathlib import Path
from imgsim_site.postgres.cluster import Cluster
from imgsim_site.postgres.server import running
with running(Cluster(*map(Path, sys.argv[1:]))):
    print("up", flush=True)
    sys.stdin.read()
"""


def execute(cluster, statement):
    with psycopg.connect(cluster.address) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchone()[0] if cursor.description else None


def test_the_server_runs_until_its_last_user_leaves_and_keeps_its_data(cluster):
    with running(cluster):
        with running(cluster):
            execute(cluster, "CREATE TABLE kept AS SELECT 7 AS number")
        assert cluster.is_listening()
    assert not is_locked(cluster.lock("server"))

    with running(cluster):
        assert execute(cluster, "SELECT number FROM kept") == 7
        assert execute(cluster, "SHOW listen_addresses") == ""
        assert execute(cluster, "SHOW fsync") == execute(cluster, "SHOW synchronous_commit") == "on"


def test_the_server_stops_when_its_last_user_is_killed(cluster):
    command = [sys.executable, "-c", USER_THAT_WAITS, cluster.home, cluster.programs]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as user:
        assert user.stdout.readline() == b"up\n"
        assert is_locked(cluster.lock("server"))
        user.kill()
    wait_for(lambda: not is_locked(cluster.lock("keeper")))
    assert not is_locked(cluster.lock("server"))


@pytest.mark.skipif(sys.platform != "linux", reason="Finds the keeper through /proc.")
def test_a_server_that_outlived_its_keeper_is_taken_over(cluster):
    with running(cluster):
        server = (cluster.data / "postmaster.pid").read_text().split()[0]
        keeper = int(Path(f"/proc/{server}/stat").read_text().split()[3])
        os.kill(keeper, signal.SIGKILL)
        os.waitpid(keeper, 0)
    assert cluster.is_listening()

    with running(cluster):
        assert (cluster.data / "postmaster.pid").read_text().split()[0] != server
        assert execute(cluster, "SELECT 1") == 1
    assert not is_locked(cluster.lock("server"))


@pytest.mark.parametrize("name", ["My Photos (é)", "a,b " + "long" * 30])
def test_any_folder_can_be_the_home(cluster, name):
    cluster = replace(cluster, home=cluster.home / name)
    home.prepare(cluster.home)
    with running(cluster):
        assert execute(cluster, "SELECT 1") == 1
    cluster.socket_folder.rmdir()


def test_root_is_told_of_a_home_that_postgres_cannot_enter(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    with pytest.raises(StartupError, match="Set IMGSIM_HOME"):
        Cluster(tmp_path / "home", tmp_path / "programs").check_reachable()


def test_installing_spares_a_folder_that_holds_other_files(tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/photo.jpg").touch()
    with pytest.raises(StartupError, match="holds other files"):
        programs.install(tmp_path / "mine")
    assert (tmp_path / "mine/photo.jpg").exists()
