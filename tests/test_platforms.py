"""What set-up says on machines other than this one."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from check_platform import Machine, fault

ROOT = Path(__file__).parents[1]
LINUX = Machine("Linux", "aarch64", (2, 28))


@pytest.mark.parametrize(
    ("machine", "python", "said"),
    [
        (LINUX, "3.11", ""),
        (LINUX, "3.14", ""),
        (LINUX, "3.15", "needs Python 3.11 to 3.14, not 3.15; install Python 3.14"),
        (LINUX, "3.14 (free-threaded)", "not 3.14 (free-threaded)"),
        (Machine("Linux", "x86_64", (2, 17)), "3.12", "this Linux has 2.17"),
        (Machine("Linux", "x86_64", ()), "3.12", "Alpine"),
        (Machine("Linux", "32-bit", (2, 36)), "3.12", "use a 64-bit system"),
        (Machine("Darwin", "arm64", (21, 6)), "3.12", "macOS 13 or later"),
        (Machine("Darwin", "arm64", (22, 6)), "3.13", ""),
        (Machine("Darwin", "arm64", (22, 6)), "3.14", "install Python 3.13"),
        (Machine("Darwin", "arm64", (23, 0)), "3.14", ""),
        (Machine("Darwin", "x86_64", (24, 0)), "3.14", "install Python 3.13"),
        (Machine("Windows", "AMD64", ()), "3.12", "use WSL"),
    ],
)
def test_a_machine_without_wheels_is_told_why(machine, python, said):
    assert said in fault(machine, python) if said else not fault(machine, python)


@pytest.mark.parametrize(
    ("system", "processor"), [("linux", "x86_64"), ("darwin", "x86_64"), ("darwin", "arm64")]
)
def test_every_library_has_one_pin_on_each_system(system, processor):
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    pins = [Requirement(line) for line in lines if line and line[0] != "#"]
    machine = {"sys_platform": system, "platform_machine": processor}
    applied = [pin.name for pin in pins if not pin.marker or pin.marker.evaluate(machine)]
    assert sorted(applied) == sorted({pin.name for pin in pins})


def test_make_stops_at_once_under_too_new_a_python_unless_another_will_do(tmp_path):
    def make():
        command = [shutil.which("make"), "suitable-venv"]
        return subprocess.run(command, cwd=tmp_path, env=path, capture_output=True, text=True)

    for name in ("Makefile", "check_platform.py"):
        shutil.copy(ROOT / name, tmp_path)
    (programs := tmp_path / "bin").mkdir()
    path = {"PATH": str(programs)}
    (programs / "python3").write_text(
        f"#!{sys.executable}\nimport runpy, sys\n"
        "sys.version_info, sys.argv = (3, 15), sys.argv[1:]\n"
        "runpy.run_path(sys.argv[0], run_name='__main__')"
    )
    (programs / "python3").chmod(0o755)
    assert "not 3.15; install Python" in make().stderr
    assert not (tmp_path / ".venv").exists()

    (programs / "python{}.{}".format(*sys.version_info)).symlink_to(
        os.path.realpath(sys.executable)
    )
    assert make().returncode == 0
    assert (tmp_path / ".venv/bin/pip").exists()
