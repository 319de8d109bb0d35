from dnlg_jobs.demo import NEW_PRODUCTS


def test_a_report_comes_and_goes_with_its_output(cli, model, s3, tmp_path):
    s3.upload(model, "model")
    s3.write("new.csv", NEW_PRODUCTS.read_bytes())
    generate = "generate", s3.uri("new.csv"), "--model", s3.uri("model"), "--out", s3.uri("out")
    cli(*generate, "--limit", 3)
    assert cli("report", s3.uri("out")).out == s3.bare("out/report.html") + "\n"
    page = (s3.download("", tmp_path / "first") / "out/report.html").read_text(encoding="utf-8")
    assert page.count("<figure>") == 3 and s3.key not in page

    cli(*generate, "--limit", 2)
    after = s3.download("", tmp_path / "second")
    assert (after / "out/_SUCCESS").exists() and not (after / "out/report.html").exists()
