"""What the commands print when they are done."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from dnlg.storage import Place
from dnlg.texts import Text

if TYPE_CHECKING:
    from dnlg_pipelines.auditing.listing import Listing

MOST_LISTED = 8

_FOUR_PLACES = re.compile(r"(?:nist|rouge_l|cider|meteor|ter|novel|distinct_\d)(?:_\w+)?")


def of_model(folder: Place, manifest: Mapping[str, Any]) -> str:
    counts, parser = manifest["counts"], manifest["parser"]
    parsed = f", parsed with {parser['name']}" if parser else ""
    passed = f" Passed over, with no text: {counts['without_text']:,}." if "without_text" in counts else ""
    summary = (
        f"Model {manifest['digest']} is in {folder}: "
        f"learned from {counts['used']:,} of {counts['read']:,} rows{parsed}."
        f"{passed}{_rejected(folder, counts)}"
    )
    if manifest["kind"] == "deep-generation" and (steps := manifest["statistics"].get("dev")):
        summary += f"\nThe cascade's steps on the dev set:\n{of_scores(steps, as_json=False)}"
    if manifest["statistics"].get("from_names"):
        unsaid = ", ".join(map(repr, manifest["statistics"]["unsaid"]))
        summary += (
            "\nThe rows have no texts, so the columns are worded from their names. Reword them with "
            "`dnlg wording`, or write a few texts with `dnlg examples`."
            + (f"\nLeft out as ids, links or images: {unsaid}. Say one with --require." if unsaid else "")
        )
    if explained := manifest["statistics"].get("explained"):
        summary += f"\n{_explained(explained)}"
    if found := manifest["statistics"].get("found"):
        summary += "".join(f"\n{line}" for line in _found(found))
    return summary


def _found(found: Mapping[str, Any]) -> Iterator[str]:
    titles = {"formulas": "Computed", "conditions": "Wording", "cells": "Read as the texts write it"}
    for key, title in titles.items():
        yield from (f"{title}: {each}." for each in found[key][:MOST_LISTED])
        if (more := len(found[key]) - MOST_LISTED) > 0:
            yield f"{title}: {more} more, under `found` in manifest.json."
    if found["needs_as_of"]:
        yield "Generate with --as-of DATE, or such dates are given with no tense."


def _explained(explained: Mapping[str, Any]) -> str:
    lines = [f"The data explains {explained['share']:.0%} of the texts' words, grammar aside."]
    if constants := ", ".join(f'"{word}"' for word in explained["constants"]):
        lines.append(f"Taken to be true of every row: {constants}. Generate with --ban to leave one out.")
    if lacking := ", ".join(f'"{phrase}" ({share:.0%})' for phrase, share in explained["lacking"]):
        lines.append(f"The texts often say what no column holds: {lacking}. Add a column to have it said.")
    return "\n".join(lines)


def of_deep_trees(folder: Place, manifest: Mapping[str, Any]) -> str:
    counts, nodes = manifest["counts"], manifest["nodes"]
    return (
        f"Deep trees for {counts['written']:,} of {counts['read']:,} sentences are in "
        f"{folder / 'deep.conllu'}, aligned with {folder / 'surface.conllu'}. "
        f"Their {nodes['deep']:,} nodes are {nodes['deep'] / nodes['surface']:.1%} "
        f"of the {nodes['surface']:,} words.{_rejected(folder, counts)}"
    )


def of_output(folder: Place, manifest: Mapping[str, Any]) -> str:
    counts = manifest["counts"]
    kept = sum(count for model, count in manifest["models"].items() if model != manifest["model"]["digest"])
    statuses = ", ".join(f"{count:,} {status}" for status, count in manifest["statuses"].items())
    return (
        f"Texts for {counts['written']:,} of {counts['read']:,} rows are in {folder / 'texts'}: {statuses}."
        f"{f' {kept:,} are kept from earlier models.' if kept else ''}{_rejected(folder, counts)}"
    )


def of_work(folder: Place, work: Sequence[Any]) -> str:
    """What a dry run found."""
    lines = [f"{folder} would be written. Rows that each stage is given, and those that the cache lacks:"]
    lines += [f"  {each.stage:<24} {each.rows:>12,} {each.new_rows:>12,}" for each in work]
    return "\n".join(
        [*lines, "Any later stage depends on results that are not there yet. Nothing was published."]
    )


def of_pruning(cache: Place, files: int, size: int, dry_run: bool) -> str:
    return f"{'Would remove' if dry_run else 'Removed'} {files:,} files ({size / 1e6:,.1f} MB) from {cache}."


def _rejected(folder: Place, counts: Mapping[str, int]) -> str:
    return f" Rejected: {counts['rejected']:,}, in {folder / 'rejected'}." if counts["rejected"] else ""


def of_scores(scores: Mapping[str, Any], as_json: bool) -> str:
    if as_json:
        return json.dumps(scores)
    intervals = scores.get("intervals", {})
    width = max(map(len, scores))
    lines = []
    for name, value in scores.items():
        if name in intervals:
            middle, low, high = (figure(name, each) for each in (value, *intervals[name]))
            lines.append(f"{name:<{width}}  {middle:<6}  (95%: {low} to {high})")
        elif name != "intervals":
            lines.append(f"{name:<{width}}  {figure(name, value)}")
    return "\n".join(lines)


def figure(name: str, value: object) -> str:
    if not isinstance(value, float):
        return str(value)
    return f"{value:.4f}" if _FOUR_PLACES.fullmatch(name) else f"{value:.2f}"


def of_spans(text: Text) -> str:
    """Where each stretch of the best text came from."""
    lines = [f"status: {text.status}, score: {text.score:.3f}"]
    if text.omitted:
        lines.append(f"left unsaid: {', '.join(text.omitted)}")
    for span in text.spans:
        origin = f"{span.origin} ({span.field})" if span.field else span.origin
        if span.origin in ("learned", "user") and span.fragment:
            origin += f" {span.fragment}"
        rows = f"  from {', '.join(span.rows)}" if span.origin == "learned" and span.rows else ""
        lines.append(f"  {origin:<28} {span.support or '':<21} {text.text[span.start : span.end]!r}{rows}")
    return "\n".join(lines)


def of_listing(file: Place, listing: "Listing") -> str:
    wording, phrases = listing.wording, listing.phrases
    own = {entry.id for entry in wording.own}
    listed = [each for each in phrases if each.id not in own]
    lines = [
        f"The texts of {listing.written:,} of {listing.read:,} rows are made from {len(listed):,} "
        f"phrase{'s' * (len(listed) != 1)}. New in {file}: {listing.new:,}. "
        f"Not yet approved: {listing.unread:,}."
    ]
    if listing.unread:
        lines.append("Read each, and set its `use` to approved or no, or change its `say`.")
    used = {each.id: each.rows for each in phrases}
    lines += (
        f'Line {entry.line}, "{entry.say}", is in {used.get(entry.id, 0):,} of them.' for entry in wording.own
    )
    return "\n".join(lines)
