"""The report as a reader meets it, in headless Chromium."""

import html
import re
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import dnlg
from dnlg_jobs.reporting.page import LARGEST
from dnlg_pipelines.dataflow.encoding import REJECTED

AWKWARD = [
    "</script><script>alert(1)</script>",
    "<img src=x onerror=alert(2)>",
    '" onfocus="alert(3)" \' &amp; {{ 7 * 7 }} <!--',
    "𝒜𝒷 😀 𠮷野家",
    "حقيبة الظهر",
]


def _cells(page, field):
    row = page.locator("#coverage tbody tr", has=page.get_by_text(field, exact=True))
    return row.locator("td").all_text_contents()[1:]


def test_counts_and_charts(visit, demo, result):
    out = demo[0] / "out"
    page, statuses = visit(out), result(out).manifest["statuses"]
    assert page.locator("#counts dd").all_inner_texts()[:3] == ["20", "20 100%", "0 0%"]
    for status, count in statuses.items():
        assert page.locator(f"#status rect.{status}").get_attribute("width") == f"{count * 5:.2f}%"
    assert (_cells(page, "name"), _cells(page, "warehouse")) == (["20", "0"], ["0", "18"])
    assert page.locator(".text").all_text_contents() == [row["text"] for row in result(out).texts]
    assert not page.locator(".notice, #scores").count()


def test_search_and_filter(visit, cli, generated):
    out = generated([{"name": "Côte"}, {"lining": "silk"}, {}], "--require", "lining")
    cli("report", out)
    page = visit(out)
    shown = page.locator(".sample:visible h3")
    page.get_by_label("Search the samples").fill("JACKET cote")
    assert shown.all_inner_texts() == ["P2001"]
    page.get_by_role("button", name="fallback", exact=True).click()
    assert (shown.count(), page.locator("#samples .nothing").is_visible()) == (0, True)
    page.get_by_label("Search the samples").fill("")
    assert (shown.all_inner_texts(), page.locator("#samples .shown").inner_text()) == (
        ["P2002"],
        "1 of 3 shown",
    )
    page.locator(".sample:visible .span.fallback").first.click()
    assert "Plain wording" in page.locator(".sample:visible .source").inner_text()


def test_a_span_shows_its_source(visit, demo, model):
    card = visit(demo[0] / "out").locator(".sample").first
    card.locator(".span", has_text="Silver Birch").click()
    assert "the field name" in card.locator(".source").inner_text()

    learned = card.locator(".span.learned[data-fragment]").first
    learned.click()
    fragment, shown = learned.get_attribute("data-fragment"), card.locator(".source").inner_text()
    rows = dnlg.load(model).generator.sources.of(fragment).rows
    assert rows and all(row.id in shown and row.text in shown for row in rows)
    assert f"--ban {fragment}" in shown
    assert card.locator(".tree svg .lit").first.get_attribute("data-key") == fragment


def test_the_keyboard_reaches_every_span(visit, demo):
    page = visit(demo[0] / "out")
    card = page.locator(".sample").first
    page.locator("#samples .filters button").last.focus()
    met = []
    for key in ["Tab", *["ArrowRight"] * (card.locator(".span").count() - 1)]:
        page.keyboard.press(key)
        met.append(card.locator("[aria-current]:focus").text_content())
    assert met == card.locator(".span").all_text_contents()
    page.keyboard.press("Escape")
    assert not card.locator(".source").inner_text()
    page.keyboard.press("Tab")
    assert card.locator("summary:focus").count()


def test_deep_and_surface_trees_stand_side_by_side(visit, demo, result):
    out = demo[0] / "trees" / "out"
    page = visit(out)
    card = page.locator(".sample").first
    assert card.locator("figcaption").all_inner_texts() == ["Deep tree", "Surface tree"]
    deep, surface = card.locator("svg").all()
    words = "g > text:not(.small)"
    assert set(deep.locator(words).all_text_contents()) == {"buy", "nurse", "Oslo", "piano", "old"}
    assert surface.locator(words).all_text_contents() == result(out).texts[0]["tokens"]
    left, right = deep.bounding_box(), surface.bounding_box()
    assert left["x"] + left["width"] < right["x"] and abs(left["y"] - right["y"]) < 1
    card.locator(".span", has_text="nurse").click()
    assert card.locator(".lit > text:not(.small)").all_text_contents() == ["nurse", "nurse"]
    assert "BLEU" in page.locator("#scores").inner_text()


@pytest.mark.parametrize("folder", ["out", "trees/out"])
def test_on_a_phone_nothing_overflows_and_no_boxes_overlap(visit, demo, folder):
    page = visit(demo[0] / folder, width=360)
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    trees = page.locator(".tree").evaluate_all(
        "(trees) => trees.map((tree) => [...tree.querySelectorAll('rect')].map((box) => "
        "['x', 'y', 'width'].map((name) => Number(box.getAttribute(name)))))"
    )
    assert trees
    for boxes in trees:
        assert not [
            (a, b) for a in boxes for b in boxes if a != b and a[1] == b[1] and 0 <= b[0] - a[0] < a[2]
        ]


def test_users_text_stays_text(visit, cli, generated, result):
    changes = [{"id": value, "name": value, AWKWARD[1]: value} for value in AWKWARD]
    out = generated([*changes, {"name": AWKWARD[0] * 2_000}], "--max-rejected", 1, "--ban", AWKWARD[2] + "x")
    cli("report", out)
    page = visit(out)
    assert page.locator(".text").all_text_contents() == [row["text"] for row in result(out).texts]
    assert page.locator("h3").all_text_contents() == AWKWARD
    assert page.locator('.value[data-field="name"]').all_text_contents() == list(map(html.unescape, AWKWARD))
    assert AWKWARD[0] in page.locator("#rejected pre").text_content()
    assert _cells(page, AWKWARD[1]) == ["0", "5"]
    page.locator(".text .span").evaluate_all("(spans) => spans.forEach((span) => span.focus())")
    assert (page.locator("script").count(), page.locator("img, [onfocus]").count()) == (2, 0)


def test_words_in_trees_stay_text(visit, cli, tree_model, tmp_path):
    lemmas = ["</script><script>alert(1)</script>", "<img/src=x/onerror=alert(2)>", '😀"𠮷']
    tree = "1\t_\tbuy\tVERB\t_\t_\t0\tROOT\t_\t_\n2\t_\t{}\tPROPN\t_\t_\t1\tI\t_\t_\n\n"
    (tmp_path / "deep.conllu").write_text("".join(map(tree.format, lemmas)), encoding="utf-8")
    cli("generate", tmp_path / "deep.conllu", "--model", tree_model, "--out", tmp_path / "out")
    cli("report", tmp_path / "out")
    page = visit(tmp_path / "out")
    page.locator(".text .span").evaluate_all("(spans) => spans.forEach((span) => span.click())")
    assert set(lemmas) <= set(page.locator(".tree text").all_text_contents())
    assert (page.locator("script").count(), page.locator("img").count()) == (2, 0)


@pytest.mark.parametrize("lost", ["model", "input"])
def test_without_the_model_or_the_input(visit, cli, generated, model, result, tmp_path, lost):
    out = generated([{}, {}], "--explain", model=shutil.copytree(model, tmp_path / "model"))
    if lost == "model":
        shutil.rmtree(tmp_path / "model")
    else:
        (tmp_path / "new.csv").write_text("id,name\nP2001,Another\nP2002,Third\n")
    cli("report", out)
    page = visit(out)
    assert re.match(f"The {lost} .* gone", page.locator(".notice").inner_text())
    assert page.locator(".text").all_text_contents() == [row["text"] for row in result(out).texts]
    assert _cells(page, "warehouse") == ["0" if lost == "model" else "?", "2"]
    page.locator(".span", has_text="Silver Birch").click()
    assert "the field name" in page.locator(".source").first.inner_text()
    assert not page.locator(".tree").count()

    cli("report", out, "--model", model)
    assert visit(out).locator(".notice").count() == (lost == "input")


def test_a_large_output_gives_a_small_page(visit, cli, generated, forge):
    out, count, refused = generated([{}]), 200_000, 20_000
    texts = pq.read_table(out / "texts").take([0] * count)
    rare = {count - 1: "fallback", 123_456: "composed"}
    columns = {
        "row": range(1, count + 1),
        "status": [rare.get(row, "learned") for row in range(count)],
        "omitted": [["warehouse", f"field {row}"] for row in range(count)],
    }
    for name, values in columns.items():
        texts = texts.set_column(texts.column_names.index(name), name, pa.array(values, texts[name].type))
    rejected = [
        ("x", "new.csv", row, "<" * 500, "read", f"code {row % 50}", "Bad.") for row in range(refused)
    ]
    keys = {
        "counts": {"read": count + refused, "written": count, "rejected": refused},
        "statuses": {"learned": count - 2, "composed": 1, "fallback": 1},
        "reasons": {f"code {number}": refused // 50 for number in range(50)},
    }
    forge(out, keys, texts=texts, rejected=pa.table(list(zip(*rejected, strict=True)), schema=REJECTED))
    cli("report", out)
    first = (out / "report.html").read_bytes()
    cli("report", out)
    assert (out / "report.html").read_bytes() == first and len(first) <= LARGEST

    page = visit(out)
    assert set(page.locator(".sample .badge").all_text_contents()) == {"learned", "composed", "fallback"}
    assert _cells(page, "warehouse")[1] == "200,000"
    assert [page.locator(each).count() for each in (".sample", ".reason", ".reason li")] == [60, 12, 36]


def test_long_texts_cost_samples_and_not_size(visit, cli, generated, forge):
    out = generated([{}])
    texts = pq.read_table(out / "texts").take([0] * 100)
    columns = {"row": range(100), "text": ["<" * 9_000] * 100, "alternatives": [["&" * 9_000] * 9] * 100}
    for name, values in columns.items():
        texts = texts.set_column(texts.column_names.index(name), name, pa.array(values))
    forge(out, {"counts": {"read": 100, "written": 100, "rejected": 0}}, texts=texts)
    cli("report", out)
    assert (out / "report.html").stat().st_size <= LARGEST
    page = visit(out)
    assert 3 <= page.locator(".sample").count() < 60
    assert page.locator(".text").first.text_content() == "<" * 1_500 + "…"
    assert "shown as it was stored" in page.locator(".sample").first.inner_text()
