import subprocess
import sys

LOOPS = """
from {home} import Pair
from dnlg.utils.compiling import compiled

@compiled
def total(pair):
    return pair.left + pair.right

print(total(Pair(1, 2)))
"""


def test_machine_code_of_an_earlier_release_is_not_loaded(tmp_path):
    def release(home):
        (tmp_path / f"{home}.py").write_text(
            "from collections import namedtuple\nPair = namedtuple('Pair', 'left right')\n"
        )
        (tmp_path / "loops.py").write_text(LOOPS.format(home=home))
        done = subprocess.run([sys.executable, "-c", "import loops"], cwd=tmp_path, capture_output=True)
        (tmp_path / f"{home}.py").unlink()
        return done.stdout

    assert release("first") == b"3\n"
    assert list(tmp_path.rglob("*.nbi"))
    assert release("second") == b"3\n"
