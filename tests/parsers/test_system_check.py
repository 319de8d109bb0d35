import subprocess
import sys
from pathlib import Path

SCRIPT = Path(__file__).parents[2] / "scripts" / "check-system.sh"


def check(python, path):
    command = ["/bin/sh", SCRIPT, python]
    return subprocess.run(command, env={"PATH": str(path)}, capture_output=True, text=True)


def test_every_missing_package_is_named_with_its_command(tmp_path):
    result = check("python3", tmp_path)
    assert result.returncode == 2
    for package in ("python3.11", "g++", "cmake"):
        assert f"sudo apt-get install {package}" in result.stderr


def test_missing_java_is_only_a_note(stub, tmp_path):
    stub("c++", "")
    stub("cmake", "")
    result = check(sys.executable, tmp_path / "stubs")
    assert (result.returncode, result.stderr) == (0, "Note: Java is not installed. Only Spark needs it.\n")
