"""tools/packages.sh on a pretended machine: its PATH holds only mocks and a few basic programs."""

import shutil
import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "tools/packages.sh"
PACKAGES = """# a comment

build g++         program    c++
build libfmt-dev  pkg-config fmt
build some-data   share      some/data.xml
test  ffmpeg      program    ffmpeg
"""


class Machine:
    """Debian, with a user who is root and none of the packages."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.log = root / "log"
        self.log.touch()
        shutil.copy(SCRIPT, root)
        (root / "packages.txt").write_text(PACKAGES)
        (root / "bin").mkdir()
        for name in ("bash", "dirname", "env", "grep"):
            (root / "bin" / name).symlink_to(shutil.which(name))
        self.mock("id", "echo 0")
        self.mock("dpkg-query", "exit 1")
        self.mock("apt-get", f'echo "apt-get $*" >>{self.log}')

    def mock(self, name: str, script: str) -> None:
        (self.root / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.root / "bin" / name).chmod(0o755)

    def remove(self, name: str) -> None:
        (self.root / "bin" / name).unlink()

    def run(self, *groups: str, **variables: str) -> subprocess.CompletedProcess[str]:
        environment = {"PATH": str(self.root / "bin"), **variables}
        command = ["bash", self.root / "packages.sh", *groups]
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)

    def installed(self) -> list[str]:
        return self.log.read_text().partition("--no-install-recommends")[2].split()


@pytest.fixture
def machine(tmp_path: Path) -> Machine:
    return Machine(tmp_path)


def test_root_installs_the_groups_asked_for_and_says_so(machine: Machine) -> None:
    result = machine.run("build")
    assert result.returncode == 0
    assert "Installing with apt-get: g++ libfmt-dev some-data\n" in result.stderr
    assert machine.log.read_text().splitlines()[0].endswith("update")
    assert machine.installed() == ["g++", "libfmt-dev", "some-data"]


def test_installs_only_what_is_missing(machine: Machine) -> None:
    machine.mock("clang++", "")
    machine.mock("dpkg-query", "case $4 in libfmt-dev) echo installed ;; ffmpeg) echo not-installed ;; esac")
    assert machine.run("build", "test", CXX="clang++").returncode == 0
    assert machine.installed() == ["some-data", "ffmpeg"]


def test_a_user_installs_through_sudo(machine: Machine) -> None:
    machine.mock("id", "echo 1000")
    machine.mock("sudo", f'printf "sudo " >>{machine.log}; "$@"')
    machine.mock("true", "")
    assert machine.run("test").returncode == 0
    assert all(line.startswith("sudo ") for line in machine.log.read_text().splitlines())
    assert machine.installed() == ["ffmpeg"]


@pytest.mark.parametrize(
    ("mocks", "reason"),
    [
        ({"apt-get": None, "dpkg-query": None}, "this is not Debian or Ubuntu"),
        ({"id": "echo 1000"}, "you are not root and there is no sudo"),
        ({"id": "echo 1000", "sudo": "exit 1"}, "sudo refused"),
        ({"apt-get": "exit 100"}, "apt-get failed"),
    ],
)
def test_names_what_it_cannot_install(machine: Machine, mocks: dict[str, str | None], reason: str) -> None:
    machine.mock("c++", "")
    for name, script in mocks.items():
        machine.remove(name) if script is None else machine.mock(name, script)
    result = machine.run("build")
    assert result.returncode == 1
    assert f"because {reason}:\n  libfmt-dev (pkg-config: fmt)\n  some-data (share: some/data.xml)\n" in result.stderr
    assert machine.installed() == []


@pytest.mark.parametrize("is_debian", [True, False])
def test_goes_on_in_silence_if_all_is_there(machine: Machine, is_debian: bool) -> None:
    if not is_debian:
        machine.remove("apt-get")
        machine.remove("dpkg-query")
    machine.mock("id", "echo 1000")
    machine.mock("c++", "")
    machine.mock("pkg-config", f"case $PKG_CONFIG_PATH in {machine.root}/lib/pkgconfig:*) ;; *) exit 1 ;; esac")
    (machine.root / "share/some").mkdir(parents=True)
    (machine.root / "share/some/data.xml").touch()
    result = machine.run("build", CMAKE_PREFIX_PATH=str(machine.root))
    assert (result.returncode, result.stderr, machine.log.read_text()) == (0, "", "")
