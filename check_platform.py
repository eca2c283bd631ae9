"""Whether Iconic's libraries have wheels for this machine, so that nothing needs compiling.

    python3 check_platform.py            stop, with the reason, unless this Python will do
    python3 check_platform.py --choose   print this Python, or another on PATH that will do

It runs before anything is installed, and on Pythons as old as 3.6.
"""

import importlib.util
import platform
import shutil
import subprocess
import sys
import sysconfig
from typing import NamedTuple

OLDEST_PYTHON, NEWEST_PYTHON = 11, 14
NEWEST_PYTHON_ON_OLD_MACS = 13  # ONNX Runtime left them before it had wheels for 3.14
OLDEST_GLIBC = (2, 28)
DARWIN_OF_MACOS_13 = 22  # the kernel's version, since some Pythons report any macOS as 10.16


class Machine(NamedTuple):
    system: str
    processor: str
    release: tuple  # of glibc on Linux, where it is empty without one, and of Darwin on macOS


def this_machine() -> Machine:
    system, release = platform.system(), ""
    if system == "Darwin":
        release = platform.release()
    elif platform.libc_ver()[0] == "glibc":
        release = platform.libc_ver()[1]
    processor = platform.machine() if sys.maxsize > 2**32 else "32-bit"
    return Machine(system, processor, tuple(map(int, release.split(".")[:2])) if release else ())


def machine_fault(machine: Machine) -> str:
    """Why no Python will do here, if that is so."""
    if machine.system not in ("Linux", "Darwin"):
        remedy = "use WSL" if machine.system == "Windows" else "use a Linux virtual machine"
        return f"Iconic runs on Linux and macOS, not on {machine.system}; {remedy}."
    if machine.processor not in ("x86_64", "aarch64", "arm64"):
        return (
            f"Iconic's libraries are not built for {machine.processor} systems; "
            "use a 64-bit system and Python, on x86-64 or Arm."
        )
    if machine.system == "Darwin" and machine.release[0] < DARWIN_OF_MACOS_13:
        return "Iconic's libraries need macOS 13 or later; update macOS, or use a Linux container."
    if machine.system == "Linux" and machine.release < OLDEST_GLIBC:
        found = "{}.{}".format(*machine.release) if machine.release else "none (as on Alpine)"
        return (
            "Iconic's libraries need glibc {}.{} or later, ".format(*OLDEST_GLIBC)
            + f"and this Linux has {found}; use a recent Debian or Ubuntu, or a container of one."
        )
    return ""


def suitable_versions(machine: Machine) -> list:
    """Such as "3.14", newest first."""
    is_old_mac = machine.system == "Darwin" and (
        machine.processor == "x86_64" or machine.release[0] == DARWIN_OF_MACOS_13
    )
    newest = NEWEST_PYTHON_ON_OLD_MACS if is_old_mac else NEWEST_PYTHON
    return [f"3.{minor}" for minor in range(newest, OLDEST_PYTHON - 1, -1)]


def this_python() -> str:
    """Its version, with the name of any build that the wheels do not fit."""
    version = "{}.{}".format(*sys.version_info)
    if platform.python_implementation() != "CPython":
        return f"{version} ({platform.python_implementation()})"
    return f"{version} (free-threaded)" if sysconfig.get_config_var("Py_GIL_DISABLED") else version


def fault(machine: Machine, python: str) -> str:
    """Why Iconic cannot be installed with this Python, if that is so."""
    if machine_fault(machine):
        return machine_fault(machine)
    versions = suitable_versions(machine)
    if python in versions:
        return ""
    return (
        f"On this machine Iconic needs Python {versions[-1]} to {versions[0]}, not {python}; "
        f"install Python {versions[0]}, and use that."
    )


def venv_fault() -> str:
    """Debian and Ubuntu leave a part of `venv` out of Python."""
    if importlib.util.find_spec("ensurepip"):
        return ""
    return f"This Python cannot make a virtual environment; install python{this_python()}-venv."


def other_python(machine: Machine) -> str:
    for version in suitable_versions(machine):
        path = shutil.which(f"python{version}")
        if path and subprocess.call([path, __file__], stderr=subprocess.DEVNULL) == 0:
            return path
    return ""


def require_wheels() -> None:
    """For the build, which is where a plain `pip install` can be stopped."""
    reason = fault(this_machine(), this_python())
    if reason:
        sys.exit(reason)


def main(choose: bool) -> None:
    machine = this_machine()
    reason = fault(machine, this_python()) or venv_fault()
    if choose:
        chosen = other_python(machine) if reason else sys.executable
        if chosen:
            print(chosen)
            return
    if reason:
        sys.exit(reason)


if __name__ == "__main__":
    main(choose="--choose" in sys.argv)
