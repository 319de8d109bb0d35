"""The neural peer: T5-small as published. Fine-tuning it would not change its speed."""

import time
from collections.abc import Sequence

MODEL = "google-t5/t5-small"
BATCH = 64
TOKENS = 36


def rate(inputs: Sequence[str]) -> dict[str, float]:
    """Greedy, on one thread. Loading the model and a first small batch are not timed."""
    import torch
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    torch.set_num_threads(1)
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
    start, cpu = time.perf_counter(), time.process_time()
    for at in range(0, len(inputs), BATCH):
        write(inputs[at : at + BATCH])
    return {"rows": len(inputs), "seconds": time.perf_counter() - start, "cpu": time.process_time() - cpu}
