"""The report's list of phrases, and the wording file that is downloaded from it, in headless Chromium."""

import json
import shutil

import pytest

from dnlg.wording.reading import read_wording
from dnlg_jobs.demo import NEW_PRODUCTS
from dnlg_jobs.reporting import phrases, scanning
from dnlg_jobs.reporting.page import LARGEST

HOSTILE = "</script></textarea><img src=x onerror=alert(1)> <!-- 😀𠮷"
OWN = f"""\
# Agreed with marketing {HOSTILE}
derive:
  letters: length(name)  # for fun
wording:
  - say: "Its name has {{letters}} letters."  # ours
    when: letters > 6
"""


@pytest.fixture
def write(cli, model, tmp_path):
    """Generate for the demo's products and report on them, under a wording file if there is a text."""

    def write(text=None, *flags, model=model):
        if text is not None:
            (tmp_path / "given.yaml").write_bytes(text.encode())
            flags = "--wording", tmp_path / "given.yaml", *flags
        cli("generate", NEW_PRODUCTS, "--model", model, "--out", tmp_path / "out", *flags)
        cli("report", tmp_path / "out")
        return tmp_path / "out"

    return write


@pytest.fixture
def listed(cli, model, tmp_path):
    """What `dnlg wording` makes of a file."""

    def listed(text=""):
        file = tmp_path / "listed.yaml"
        file.write_bytes(text.encode())
        cli("wording", NEW_PRODUCTS, "--model", model, "--out", file, "--cache", tmp_path / "cache")
        return file.read_bytes().decode()

    return listed


@pytest.fixture
def download(tmp_path):
    def download(page):
        with page.expect_download() as started:
            _press(page, "Download wording.yaml")
        assert started.value.suggested_filename == "wording.yaml"
        started.value.save_as(tmp_path / "wording.yaml")
        return (tmp_path / "wording.yaml").read_bytes().decode()

    return download


def _press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def _says(page):
    return page.locator(".phrase:visible textarea").evaluate_all("(boxes) => boxes.map((box) => box.value)")


def _card(page, say):
    return page.locator(f"#{page.locator('.phrase:visible').nth(_says(page).index(say)).get_attribute('id')}")


def test_review_download_and_generate(visit, write, download, listed, result):
    page = visit(write())
    assert download(page) == listed()
    count = len(_says(page))
    assert page.locator(".left").inner_text() == f"{count} left to read"

    page.get_by_label("Search the phrases").fill("COSTS {price}")
    assert sorted(_says(page)) == ["and costs {price}", "that costs {price}"]
    _card(page, "and costs {price}").locator("textarea").fill("and sells for {price}")
    _press(_card(page, "that costs {price}"), "Ban")
    page.get_by_label("Search the phrases").fill("weight")
    _press(page, "Approve all shown")
    approved = _says(page)
    assert page.locator(".left").inner_text() == f"{count - 2 - len(approved)} left to read"
    page.get_by_label("Search the phrases").fill("")
    states = {"approved": approved, "banned": ["that costs {price}"], "rewritten": ["and sells for {price}"]}
    for state, says in states.items():
        _press(page, state)
        assert _says(page) == says
    _press(page.locator("#wording"), "all")
    _press(page, "Approve all shown")
    assert page.locator(".left").inner_text() == "Nothing left to read"

    out = write(download(page), "--approved-only", "--max-rejected", 1, "--max-chars", 300)
    texts = " ".join(row["text"] for row in result(out).texts)
    assert "and sells for $159" in texts and "and costs" not in texts and "that costs" not in texts
    page = visit(out)
    assert _card(page, "that costs {price}").locator(".state").inner_text() == "banned"
    assert _card(page, "and sells for {price}").locator(".state").inner_text() == "rewritten"
    page.locator(".text .user").first.click()
    assert "Your rewriting of f-" in page.locator(".source:visible").inner_text()
    settings = " ".join(page.locator("#run").inner_text().split())
    assert all(each in settings for each in ("wording wording.yaml", "approved_only yes", "max_chars 300"))


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_only_the_changed_values_change(visit, write, download, listed, newline):
    given = OWN.replace("\n", newline)
    page, expected = visit(write(given)), listed(given)
    assert download(page) == expected
    _card(page, "year-round use").locator("textarea").fill("every season")
    _press(_card(page, "Its name has {letters} letters."), "Ban")
    expected = expected.replace('say: "year-round use"', 'say: "every season"')
    assert download(page) == expected.replace("# ours", f"# ours{newline}    use: no")


@pytest.mark.parametrize(
    "entries",
    [
        "\n- say: Plain {name} words\n  use:\n",
        "\n- use: ~\n  say: >\n    Folded {name}\n    words\n\n# the end",
        "\n  -\n    id: f-0123456789",
        ' [{say: "In {name} line"}, {id: f-0123456789}, {id: f-0123456780, use: , say: }]',
    ],
)
def test_any_style_of_entry_can_be_changed(visit, write, download, tmp_path, entries):
    out = write(f"wording:{entries}")
    page, ids = visit(out), [entry.id for entry in read_wording(out / "wording.yaml").entries]
    for at, id in enumerate(ids):
        page.locator(f"#phrase-{id} textarea").fill(f"New {{name}} {at}.")
        _press(page.locator(f"#phrase-{id}"), "Ban")
    download(page)
    changed = read_wording(tmp_path / "wording.yaml").entries[: len(ids)]
    assert [(e.say, e.use) for e in changed] == [(f"New {{name}} {at}.", "no") for at in range(len(ids))]


def test_a_value_that_entries_share_is_left_alone(visit, write):
    page = visit(write('wording:\n- {say: "A {name}.", use: &both no}\n- {say: "B {name}.", use: *both}\n'))
    card = _card(page, "B {name}.")
    assert not card.locator("textarea").is_editable() and not card.get_by_role("button").count()
    assert "Edit it in the file" in card.inner_text()


def test_any_text_stays_text_and_reads_back(visit, write, download, tmp_path):
    entry = {"id": "f-0123456789", "say": HOSTILE, "condition": HOSTILE, "example": HOSTILE, "use": "no"}
    page = visit(write(f"{OWN}  - {json.dumps(entry, ensure_ascii=False)}\n"))
    assert _card(page, HOSTILE).locator(".condition bdi, .example bdi").all_text_contents() == [HOSTILE] * 2
    typed = [HOSTILE, "\"a\": 'b' # c \\n {{d}} $& &e *f", "no", "a\u2028b\x85c:\xa0d\x7f\ufeff\uffff\ne"]
    ids = page.locator(".phrase .id").all_text_contents()[: len(typed)]
    for id, say in zip(ids, typed, strict=True):
        page.locator(f"#phrase-{id} textarea").fill(say)
    assert download(page).startswith(OWN.partition("  - say")[0])
    says = {entry.say for entry in read_wording(tmp_path / "wording.yaml").entries}
    assert says >= {" ".join(say.split()) for say in typed}
    assert (page.locator("script").count(), page.locator("img").count()) == (2, 0)


def test_mistakes_show_while_typing(visit, write):
    page = visit(write(OWN))
    card = _card(page, "and costs {price}")
    for say, problem in {
        "and costs {prize}": "{prize} names no field. Try {price}.",
        "and costs {price": "Stray {",
        "and costs {}": "Stray {}",
        "and costs ⟦{price}": "no text can hold",
        " ": "empty",
    }.items():
        card.locator("textarea").fill(say)
        assert problem in card.locator(".problem").inner_text()
    page.get_by_label("Search the phrases").fill("weight")
    _press(page, "1 mistake to mend")
    assert card.locator("textarea:focus").count()
    card.locator("textarea").fill("{{at}} { Price } in {warehouse}, {letters}, {colour#2} {subject}")
    assert not card.locator(".problem").inner_text() and not page.locator(".mistakes").is_visible()
    _press(card, "Undo")
    card.locator("textarea").fill("And costs  {price}.")  # which dnlg takes for the same words
    assert card.locator(".state").inner_text() == "unread"


def test_the_keyboard_and_leaving(visit, demo, download):
    page = visit(demo[0] / "out")
    stays = "!dispatchEvent(new Event('beforeunload', { cancelable: true }))"
    page.locator("#wording .filters button").last.focus()
    states = []
    for key in ["Tab", "Enter", "Tab", "Space", "Space", "Tab", "Enter"]:
        page.keyboard.press(key)
        states.append((page.locator(".state").first.inner_text(), page.evaluate(stays)))
    assert states == [
        *[("unread", False)] * 3,
        ("approved", True),
        *[("unread", False)] * 2,
        ("banned", True),
    ]
    page.keyboard.press("Escape")
    assert page.locator(".download:focus").count()
    assert download(page).count("use: no") == 1 and not page.evaluate(stays)


def test_a_sample_leads_to_its_phrase(visit, write):
    page = visit(write(OWN))
    source = page.locator(".source").first
    for words, said, say in [
        ("costs", "--ban f-", "and costs {price}"),
        ("Its name has", "Written because letters > 6", "Its name has {letters} letters."),
        ("12", "Computed as length(name)", "Its name has {letters} letters."),
    ]:
        _press(page, "banned")
        page.locator(".text .span", has_text=words).first.click()
        assert said in source.inner_text()
        _press(source, "Find it under Wording")
        assert page.locator("textarea:focus").input_value() == say
    assert "Your own entry" in source.inner_text() and page.locator(".legend .user").is_visible()


def test_rejected_rows_are_always_listed(visit, write, listed, download, result, monkeypatch):
    given = listed().replace("use: yes", "use: approved")
    given = given[: given.index("  - id", given.index("and costs {price}", given.index("wording:\n  -")))]
    flags = "--approved-only", "--max-rejected", 1
    out = write(given, *flags)
    assert result(out).texts and result(out).rejected
    page = visit(out)
    needed = page.locator(".phrase:has(.needed:visible) .id").all_text_contents()
    assert all(any(id in row["message"] for id in needed) for row in result(out).rejected)
    assert download(page) == listed(given) and "≈" not in page.locator("#wording").inner_text()

    monkeypatch.setattr(scanning, "LISTED", 1)
    page = visit(write(given, *flags))
    assert page.locator(".phrase:has(.needed:visible) .id").count() == len(needed)
    assert _card(page, "the {name}").locator(".rows").inner_text() == "≈ 20 rows"
    assert f"a sample of {len(result(out).rejected) + 1} rows" in page.locator("#wording").inner_text()
    _press(page, "Approve all shown")
    assert len(result(write(download(page), "--approved-only")).texts) == 20


@pytest.mark.parametrize("given", [OWN, None])
def test_without_the_model(visit, cli, write, download, model, tmp_path, given):
    out = write(given, model=shutil.copytree(model, tmp_path / "model"))
    shutil.rmtree(tmp_path / "model")
    cli("report", out)
    page = visit(out)
    assert "cannot be listed without the model" in page.locator("#wording").inner_text()
    assert _says(page) == (["Its name has {letters} letters."] if given else [])
    assert not given or download(page) == given


def test_trees_have_no_list(visit, demo):
    assert not visit(demo[0] / "trees" / "out").locator("#wording, [href='#wording']").count()


def test_a_long_file_costs_no_samples_and_loses_nothing(visit, cli, write, download, listed, monkeypatch):
    entries = (f'- {{id: f-{at:010x}, say: "{"words " * 20}", use: approved}}\n' for at in range(2_500))
    given = f"wording:\n{''.join(entries)}"
    out = write(given)
    page = visit(out)
    assert (page.locator(".sample").count(), len(_says(page))) == (20, phrases.PHRASES)
    assert (out / "report.html").stat().st_size <= LARGEST + phrases.LARGEST_LIST + phrases.LARGEST_FILE
    assert "no room here for 1,5" in page.locator("#wording .notice").inner_text()
    assert download(page) == listed(given)

    monkeypatch.setattr(phrases, "LARGEST_FILE", 1_000)
    cli("report", out)
    page = visit(out)
    assert "cannot be changed or downloaded" in page.locator("#wording .notice").first.inner_text()
    assert _says(page) and not page.locator(".download, .verdict:visible").count()
