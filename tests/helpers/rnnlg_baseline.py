"""The baseline whose official scores the protocol must reproduce."""

from dnlg.metrics.rnnlg_acts import delexicalise, relexicalise


def baseline_texts(protocol, records, sentences):
    """The toolkit's hand-written baseline, from each record's normalised third string, in file order.

    A record gets the sentence of the first record with its signature, with its own values put in.
    """
    templates = {}
    texts = []
    for record, sentence in zip(records, sentences, strict=True):
        act = protocol.act(record)
        template = templates.setdefault(protocol.key(record), delexicalise(sentence, act))
        texts.append(relexicalise(template, act))
    return texts
