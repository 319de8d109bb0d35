"""One record or tree, with no engine."""

import sys

from dnlg.errors import UsageError
from dnlg.formats import parse_record
from dnlg.model import Model, load_model
from dnlg_jobs import summaries


def say(
    record: str,
    model: str,
    top: int,
    beam: int | None,
    require: tuple[str, ...],
    ignore: tuple[str, ...],
    explain: bool,
    ban: tuple[str, ...] = (),
    vary: bool = False,
) -> None:
    loaded = load_model(model)
    record = sys.stdin.read() if record == "-" else record
    if isinstance(loaded, Model):
        columns = loaded.columns
        parsed = parse_record(record, columns.text, (*columns.ignore, *ignore), columns.id)
        text = loaded.generate(parsed, top, beam, require, explain, ban, vary, loaded.id_in(record))
        flat = {fact.field for fact in parsed.facts if not fact.kind}  # `unseen` knows nothing of types
        if unseen := loaded.unseen(name for name in text.omitted if name in flat):
            print(
                f"Not seen in training, so left unsaid: {', '.join(unseen)}. Say one with --require.",
                file=sys.stderr,
            )
    elif require or ignore:
        raise UsageError(f"--require and --ignore name fields, and {model} takes trees. Leave them out.")
    elif len(record.split()) < 10:
        raise UsageError(
            f"{model} takes a tree's lines. Give them as `dnlg say - --model DIR < tree.conllu`."
        )
    else:
        text = loaded.generate(record, top=top, beam=beam, explain=explain, ban=ban)
        if text.omitted:
            print(f"Not seen in training, so left unsaid: {', '.join(text.omitted)}.", file=sys.stderr)
    for line in text.text, *text.alternatives:
        print(" ".join(line.splitlines()))  # a value may hold a line break
    if explain:
        print(f"\n{summaries.of_spans(text)}")
