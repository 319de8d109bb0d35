"""The YAML of a configuration or a wording file, as text and within limits."""

import yaml

from dnlg.errors import UsageError
from dnlg.formats.files.opening import encoding_of
from dnlg.formats.limits import MAX_DEPTH
from dnlg.storage import Place

MAX_BYTES = 1_000_000
MAX_VALUES = 100_000  # with each alias counted as all that it stands for


def read_text(path: Place, kind: str = "configuration", most: int = MAX_BYTES) -> str:
    with path.open("rb") as file:
        content = file.read(most + 1)
    if len(content) > most:
        raise UsageError(f"{path} has more than {most:,} bytes, so it is no {kind}. Check the path.")
    text = content.decode(encoding_of(content, str(path)), errors="replace")
    return text.replace(":\u00a0", ": ")  # as copied from a web page


def invalid(name: str, error: yaml.YAMLError, advice: str = "") -> UsageError:
    """Without YAML's excerpt, which may start in the middle of a credential."""
    lines = (line for line in str(error).splitlines() if not line.startswith("    "))
    problem = " ".join(" ".join(lines).replace('in "<unicode string>", ', "at ").split()).rstrip(":")
    advice = "Indent with spaces, not tabs." if "'\\t'" in problem else advice
    return UsageError(f"{name} is not valid YAML: {problem}{f'. {advice}' if advice else ''}")


def check_size(text: str, source: str) -> None:
    """Go by YAML's events, since composing recurses, and a few aliases can stand for billions of values."""
    total = 0
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []  # each open collection's anchor, and the total at its start
    for event in yaml.parse(text, yaml.BaseLoader):
        total += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, total))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = opened.pop()
            sizes[anchor] = total - start
        if len(opened) > MAX_DEPTH:
            raise UsageError(f"{source} is nested more than {MAX_DEPTH} deep. Write one `key: value` a line.")
        if total > MAX_VALUES:
            raise UsageError(
                f"{source} has more than {MAX_VALUES:,} values, counting its aliases. Remove the aliases."
            )
