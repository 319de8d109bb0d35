"""Writes the tree formats that dnlg only reads."""

from dnlg.formats.trees import is_deep
from dnlg.formats.trees.writing import _ascending_ids, _row, _text


def format_sr19(sentence):
    """Rows by id, with the lemma first. Forms, or ids out of the nodes' order, bring `original_id`."""
    ids = (0, *(sentence.ids or range(1, len(sentence.nodes) + 1)))
    ordered = ids != _ascending_ids(sentence) or any(node.form for node in sentence.nodes)
    rows = {}
    for position, node in enumerate(sentence.nodes, 1):
        word = (node.lemma, node.form, node.upos, node.tag, _feats(node, position if ordered else 0))
        rows[ids[position]] = _row(str(ids[position]), *word, str(ids[node.head]), node.relation, "", "")
    return _text([*sentence.comments, *(rows[id] for id in sorted(rows))])


def format_conll09(sentence):
    """Fourteen columns, which have no place for comments, multiword tokens, XPOS or spacing."""
    ids, deep = _ascending_ids(sentence), is_deep(sentence.nodes)
    lines = []
    for position, node in enumerate(sentence.nodes, 1):
        word = (node.form or (node.lemma if deep else ""), node.lemma, "", node.upos, node.upos)
        arc = (str(ids[node.head]), "", node.relation, node.relation)
        lines.append(_row(str(ids[position]), *word, _feats(node, with_id0=True), "", *arc, "", ""))
    return _text(lines)


def _feats(node, original_id=0, with_id0=False):
    feats = [node.feats, f"lin={node.lin:+}" if node.lin else ""]
    if with_id0 and node.links:
        feats.append(f"id0={node.links[0]}")
    if not with_id0 or len(node.links) > 1:
        feats += [f"id{number}={link}" for number, link in enumerate(node.links, 1)]
    if original_id:
        feats.append(f"original_id={original_id}")
    return "|".join(filter(None, feats))
