import subprocess
import sys
from pathlib import Path

SCRIPT = Path(__file__).parents[2] / "scripts" / "check-system.sh"


def check(python, path, *extras):
    command = ["/bin/sh", SCRIPT, python, *extras]
    return subprocess.run(command, env={"PATH": str(path)}, capture_output=True, text=True)


def test_every_missing_package_is_named_with_its_command(tmp_path):
    result = check("python3", tmp_path, "extras")
    assert result.returncode == 2
    for package in ("python3.11", "g++", "cmake"):
        assert f"sudo apt-get install {package}" in result.stderr


def test_the_base_needs_no_compiler_and_missing_java_is_only_a_note(tmp_path):
    result = check(sys.executable, tmp_path)
    assert (result.returncode, result.stderr) == (0, "Note: Java is not installed. Only Spark needs it.\n")
