"""A script, run in a process of its own: `stanza_download.py LANG FOLDER` fetches what parsing needs."""

import sys

STEPS = ("tokenize", "mwt", "pos", "lemma", "depparse")


def download(lang: str, folder: str) -> None:
    """Fetches no model for a language that has no parser."""
    import stanza
    from stanza.resources.common import download_resources_json, load_resources_json

    download_resources_json(folder)
    resources = load_resources_json(folder)
    entry = resources.get(lang, {})
    entry = resources[entry["alias"]] if "alias" in entry else entry
    defaults = entry.get("packages", {}).get("default", {})
    # Stanza fails on a step that has no file, such as the lemmatiser `identity`.
    steps = {step: defaults[step] for step in STEPS if defaults.get(step) in entry.get(step, {})}
    if steps.keys() >= {"pos", "depparse"}:
        stanza.download(lang, folder, package=None, processors=steps, download_json=False)


if __name__ == "__main__":
    download(*sys.argv[1:])
