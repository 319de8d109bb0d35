"""Results in a page that is not ours, as a notebook puts them there."""

import dnlg

NAME = '<img src=x onerror="document.title=1">'
ROW = {"name": NAME, "category": "tent", "price": "$5", "<i>": "x"}


def test_a_text_shows_its_words_as_they_are(browser, model):
    text, page = dnlg.load(model).generate(ROW, top=2, explain=True), browser.new_page()
    page.set_content(text._repr_html_())
    assert NAME in text.text
    assert page.inner_text("pre").splitlines() == [
        text.text,
        f"{text.status}; left unsaid: <i>",
        f"2. {text.alternatives[0]}",
    ]
    assert page.inner_text("[title^='value, name']") == NAME


def test_a_report_works_in_its_frame_and_leaves_the_page_alone(browser, model, tmp_path):
    report, page, errors = dnlg.report([ROW], model, cache=tmp_path / "cache"), browser.new_page(), []
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("console", lambda message: errors.append(message.text))
    (tmp_path / "notebook.html").write_text(f"<!doctype html><title>mine</title>{report._repr_html_()}")
    page.goto((tmp_path / "notebook.html").as_uri())
    assert page.evaluate("[document.styleSheets.length, document.scripts.length]") == [0, 0]
    assert page.evaluate("document.querySelector('iframe').contentDocument") is None
    frame = page.frames[1]
    frame.click("a:text('Samples')")
    assert frame.evaluate("location.hash") == "#samples"
    assert NAME in frame.inner_text("#samples")
    assert (page.title(), errors) == ("mine", [])
