"""A wording file, for a model of tables of several records."""

import re


def test_sentences_are_listed_and_can_be_approved_rewritten_and_added(harbour_folder, table_rows, review):
    rows = [{"records": row["records"]} for row in table_rows[:6]]
    round = review(harbour_folder, rows)
    usual = round.run(wording=False)
    commonest = round.list()[0]
    assert round.run("--approved-only") == []
    round.approve()
    assert round.run("--approved-only") == usual

    say = f"{commonest['say'].rstrip(' .')}, they say."
    round.edit(commonest["say"], say=say)
    round.save([*round.entries, {"say": "mind the gap", "always": True}])
    texts = round.run("--approved-only")
    assert sum("they say" in text for text in texts) == commonest["rows"]
    assert all(re.search("mind the gap ?.?$", text, re.IGNORECASE) for text in texts)

    round.edit(say, say=commonest["say"], use="no")
    assert not any(commonest["example"] in text for text in round.run())


def test_a_long_text_loses_whole_sentences(harbour, table_rows):
    row = max(table_rows, key=lambda row: len(row["text"]))
    whole = harbour.generate(row)
    short = harbour.generate(row, max_chars=len(whole.text) - 1)
    assert len(short.text) < len(whole.text)
    assert short.text[-1] == whole.text[-1]
    assert set(short.omitted) > set(whole.omitted)
