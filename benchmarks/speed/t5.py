"""The neural peer: T5-small as published. Fine-tuning it would not change its speed."""

from collections.abc import Sequence
from typing import Any

import pyarrow.parquet as pq

from benchmarks.speed.timing import timed

MODEL = "google-t5/t5-small"
BATCH = 64
TOKENS = 36


def rate(path: str, count: int) -> dict[str, Any]:
    """Greedy, on one thread, for a table's first MRs. Loading and a first small batch are not timed."""
    import torch
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    torch.set_num_threads(1)
    inputs = pq.read_table(path)["mr"].to_pylist()[:count]
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model = AutoModelForSeq2SeqLM.from_pretrained(MODEL).eval()

    def write(batch: Sequence[str]) -> None:
        encoded = tokenizer(list(batch), padding=True, return_tensors="pt")
        with torch.inference_mode():
            tokens = model.generate(
                **encoded, do_sample=False, num_beams=1, min_new_tokens=TOKENS, max_new_tokens=TOKENS
            )
        tokenizer.batch_decode(tokens, skip_special_tokens=True)

    write(inputs[:1])
    with timed() as cost:
        for at in range(0, len(inputs), BATCH):
            write(inputs[at : at + BATCH])
    return cost | {"rows": len(inputs)}
