"""Trains a tiny English Stanza model on a model-written, model-labelled treebank: train_stanza.py FOLDER"""

import sys
import tempfile
from pathlib import Path

import torch
from stanza.models import lemmatizer, parser, tagger

# By tag: the universal part of speech, the features, and the words.
LEXICON = {
    "NNP": ("PROPN", "Number=Sing", "Aromi Paris Alex London Cotto"),
    "PRP": ("PRON", "Number=Sing|PronType=Prs", "It"),
    "DT": ("DET", "PronType=Art", "a the"),
    "JJ": ("ADJ", "Degree=Pos", "cheap good small quiet red light new"),
    "NN": ("NOUN", "Number=Sing", "pub restaurant hotel lamp chair food river price"),
    "IN": ("ADP", "_", "in near with for"),
    "CC": ("CCONJ", "_", "and but"),
    "BEZ": ("AUX", "Number=Sing|VerbForm=Fin", "is"),
    "VBZ": ("VERB", "Number=Sing|VerbForm=Fin", "serves has offers"),
    ".": ("PUNCT", "_", "."),
}
# Each word of a sentence as tag/head/relation.
SHAPES = [
    "NNP/3/nsubj BEZ/3/cop JJ/0/root ./3/punct",
    "PRP/3/nsubj BEZ/3/cop JJ/0/root CC/5/cc JJ/3/conj ./3/punct",
    "NNP/5/nsubj BEZ/5/cop DT/5/det JJ/5/amod NN/0/root ./5/punct",
    "NNP/4/nsubj BEZ/4/cop DT/4/det NN/0/root IN/6/case NNP/4/nmod ./4/punct",
    "PRP/5/nsubj BEZ/5/cop IN/5/case DT/5/det NN/0/root ./5/punct",
    "NNP/2/nsubj VBZ/0/root JJ/4/amod NN/2/obj ./2/punct",
    "PRP/2/nsubj VBZ/0/root DT/5/det JJ/5/amod NN/2/obj ./2/punct",
    "DT/2/det NN/3/nsubj VBZ/0/root NN/3/obj IN/7/case DT/7/det NN/3/obl ./3/punct",
]
NETWORK = (
    "--lang en --no_pretrain --no_char --hidden_dim 32 --deep_biaff_hidden_dim 16 --word_emb_dim 16 "
    "--tag_emb_dim 16 --num_layers 1 --optim adam --no_second_optim --word_cutoff 1 --dropout 0.1 "
    "--word_dropout 0.05 --lr 0.02 --max_steps 60 --eval_interval 30"
)
TRAINERS = {
    "pos": (tagger, f"{NETWORK} --composite_deep_biaff_hidden_dim 4 --batch_size 64 --fix_eval_interval"),
    "lemma": (lemmatizer, "--dict_only"),
    "depparse": (parser, f"{NETWORK} --batch_size 1000"),
}


def treebank():
    lines = []
    for variant in range(8):
        for shape in SHAPES:
            for position, node in enumerate(shape.split(), 1):
                tag, head, relation = node.split("/")
                upos, feats, words = LEXICON[tag]
                form = words.split()[(variant + position) % len(words.split())]
                lines.append(f"{position}\t{form}\t{form}\t{upos}\t{tag}\t{feats}\t{head}\t{relation}\t_\t_")
            lines.append("")
    return "\n".join(lines) + "\n"


def train(folder):
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(scratch, "treebank.conllu")
        data.write_text(treebank())
        for step, (trainer, options) in TRAINERS.items():
            files = ["--train_file", data, "--eval_file", data, "--save_dir", folder / "en" / step]
            names = ["--shorthand", "en_tiny", "--save_name", "tiny.pt", "--device", "cpu"]
            trainer.main([*map(str, files), *names, *options.split()])


if __name__ == "__main__":
    train(Path(sys.argv[1]))
