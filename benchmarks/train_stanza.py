"""Trains Stanza on a treebank: python -m benchmarks.train_stanza TREEBANK MODEL [--lang fr] [--steps 0.25]

TREEBANK holds train, dev and test `.conllu.gz`. MODEL is then a `--parser-model`, and its `report.json` has
the accuracy on the test split, from gold tokens, and the time taken.
"""

import argparse
import gzip
import json
import tempfile
import time
from pathlib import Path

REPORT = "report.json"

# Sized for half an hour on one core. Small batches cost less for each word, and give more updates.
_NETWORK = (
    "--no_pretrain --optim adam --word_cutoff 2 --dropout 0.2 --word_dropout 0.1 "
    "--deep_biaff_hidden_dim 64 --log_step 250"
)
_TAGGER = (
    f"{_NETWORK} --hidden_dim 96 --num_layers 1 --char_hidden_dim 64 --char_emb_dim 24 --transformed_dim 48 "
    "--word_emb_dim 64 --composite_deep_biaff_hidden_dim 16 --tag_emb_dim 8 --batch_size 24 --lr 0.005 "
    "--second_lr 0.001 --fix_eval_interval"
)
_PARSER = (
    f"{_NETWORK} --no_char --hidden_dim 128 --num_layers 2 --word_emb_dim 48 --tag_emb_dim 32 "
    "--batch_size 400 --lr 0.003 --second_lr 0.0005 --second_warmup_steps 20 --no_plateau --no_checkpoint"
)
_TAGGER_STEPS = {"eval_interval": 500, "max_steps_before_stop": 500, "max_steps": 4500}
_PARSER_STEPS = {"eval_interval": 500, "second_optim_start_step": 4500, "max_steps": 6000}
_DEV_STRIDE = 3  # every third sentence is enough to choose a checkpoint


def train(
    treebank: Path, model: Path, overrides: str = "", lang: str = "en", steps: float = 1.0
) -> dict[str, float]:
    """`overrides` are further arguments for the tagger's and the parser's trainers. `steps` is a scale."""
    import torch
    from stanza.models import lemmatizer, parser, tagger

    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    wall, cpu = time.monotonic(), time.process_time()

    def arguments(step: str, options: str, **files: Path) -> list[str]:
        common = ["--shorthand", f"{lang}_ud", "--save_name", "ud.pt", "--device", "cpu", "--seed", "1234"]
        named = [word for name, path in files.items() for word in (f"--{name}_file", str(path))]
        return [*common, "--save_dir", str(model / lang / step), *named, *options.split()]

    with tempfile.TemporaryDirectory() as scratch:
        gold = {split: Path(scratch, f"{split}.conllu") for split in ("train", "dev", "test")}
        tagged = {split: path.with_suffix(".tagged.conllu") for split, path in gold.items()}
        for split, path in gold.items():
            _unpack(treebank / f"{split}.conllu.gz", path, _DEV_STRIDE if split == "dev" else 1)
        tagging = f"--lang {lang} {_TAGGER} {_scaled(_TAGGER_STEPS, steps)} {overrides}"
        parsing = f"--lang {lang} {_PARSER} {_scaled(_PARSER_STEPS, steps)} {overrides}"
        lemmatizer.main(arguments("lemma", "--dict_only", train=gold["train"], eval=gold["dev"]))
        tagger.main(arguments("pos", tagging, train=gold["train"], eval=gold["dev"]))
        # The parser learns from predicted tags, which is what it will be given.
        for split in gold:
            tagger.main(arguments("pos", f"{tagging} --mode predict", eval=gold[split], output=tagged[split]))
        parser.main(arguments("depparse", parsing, train=tagged["train"], eval=tagged["dev"]))
        parsed = Path(scratch, "parsed.conllu")
        parser.main(arguments("depparse", f"{parsing} --mode predict", eval=tagged["test"], output=parsed))
        report = accuracy(gold["test"].read_text("utf-8"), parsed.read_text("utf-8"))
    report |= {"seconds": time.monotonic() - wall, "cpu_seconds": time.process_time() - cpu}
    (model / REPORT).write_text(json.dumps(report, indent=2) + "\n")
    return report


def _scaled(counts: dict[str, int], scale: float) -> str:
    return " ".join(f"--{name} {max(1, round(count * scale))}" for name, count in counts.items())


def accuracy(gold: str, parsed: str) -> dict[str, float]:
    """Percentages of words. As in CoNLL 2018, punctuation counts and subtypes of relations do not."""
    pairs = list(zip(_words(gold), _words(parsed), strict=True))
    attached = [(right, found) for right, found in pairs if right[6] == found[6]]
    counts = {
        "upos": sum(right[3] == found[3] for right, found in pairs),
        "uas": len(attached),
        "las": sum(right[7].split(":")[0] == found[7].split(":")[0] for right, found in attached),
    }
    return {name: 100 * count / len(pairs) for name, count in counts.items()}


def _words(conllu: str) -> list[list[str]]:
    rows = (line.split("\t") for line in conllu.split("\n"))
    return [columns for columns in rows if columns[0].isdigit()]


def sentences_in(source: Path) -> list[str]:
    return gzip.decompress(source.read_bytes()).decode().strip().split("\n\n")


def _unpack(source: Path, target: Path, stride: int) -> None:
    target.write_text("".join(f"{sentence}\n\n" for sentence in sentences_in(source)[::stride]), "utf-8")


def main() -> None:
    flags = argparse.ArgumentParser(description=__doc__)
    flags.add_argument("treebank", type=Path)
    flags.add_argument("model", type=Path)
    flags.add_argument("--lang", default="en", help="the treebank's language code")
    flags.add_argument("--steps", type=float, default=1.0, help="scales the training steps, and so the time")
    given = flags.parse_args()
    if given.steps <= 0:
        flags.error("--steps must be above 0")
    print(json.dumps(train(given.treebank, given.model, lang=given.lang, steps=given.steps)))


if __name__ == "__main__":
    main()
