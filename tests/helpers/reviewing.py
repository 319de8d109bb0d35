"""A user's round with a wording file: list the phrases, edit the file, and generate."""

import json

import pyarrow.parquet as pq
import yaml


class Review:
    def __init__(self, cli, model, rows, folder):
        self.cli, self.model, self.folder = cli, model, folder
        self.input, self.file = folder / "rows.jsonl", folder / "wording.yaml"
        self.input.write_text("".join(json.dumps(row) + "\n" for row in rows))

    def list(self, *flags):
        self.said = self.cli("wording", self.input, "--model", self.model, "--out", self.file, *flags).out
        return self.entries

    @property
    def entries(self):
        return yaml.safe_load(self.file.read_text())["wording"]

    def save(self, entries, **derive):
        self.file.write_text(yaml.safe_dump({"derive": derive, "wording": entries}, sort_keys=False))

    def edit(self, words, **changes):
        """Every entry whose `say` has these words. A pair for `say` replaces one part of it by another."""
        whole = yaml.safe_load(self.file.read_text())
        found = [entry for entry in whole["wording"] if words in entry["say"]]
        assert found, [entry["say"] for entry in whole["wording"]]
        for entry in found:
            say = changes.get("say", entry["say"])
            entry.update(changes, say=entry["say"].replace(*say) if isinstance(say, tuple) else say)
        self.save(whole["wording"], **whole.get("derive", {}))

    def approve(self, *flags):
        self.list(*flags)
        self.file.write_text(
            self.file.read_text().replace("use: yes", "use: approved").replace("use: true", "use: approved")
        )

    def run(self, *flags, out="out", wording=True):
        own = ["--wording", self.file] if wording else []
        out = self.folder / out
        self.cli(
            "generate", self.input, "--model", self.model, "--out", out, "--max-rejected", 1, *own, *flags
        )
        self.rows, self.rejected = (pq.read_table(out / name).to_pylist() for name in ("texts", "rejected"))
        return [row["text"] for row in self.rows]
