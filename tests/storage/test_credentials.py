"""No message shows a credential, and no ordinary message is mangled."""

import logging
import subprocess
import sys
import traceback
from pathlib import Path

import pytest

import dnlg
from dnlg import storage
from dnlg.formats import find_files
from dnlg.storage import clients
from dnlg.storage.access import connection
from dnlg_jobs.demo import CATALOGUE, NEW_PRODUCTS

SECRETS = ["42/Wq7zHush+Xv9kQuiet", "42%2FWq7zHush%2BXv9kQuiet", "Wq7zHush@Xv9kQuiet"]


def check_hidden(text):
    assert "Wq7zHush" not in text
    assert "Xv9kQuiet" not in text


@pytest.mark.parametrize("secret", SECRETS)
def test_a_uri_is_kept_without_its_credentials(secret):
    place = storage.place(f"s3a://key:{secret}@bucket/a@b/c?region=x")
    assert str(place) == "s3://bucket/a@b/c"
    check_hidden(repr(place) + repr(storage.Access.here()))
    assert "Xv9kQuiet" in connection("s3://bucket")


@pytest.mark.parametrize("secret", SECRETS)
@pytest.mark.parametrize(
    "text",
    [
        "s3://key:{}@bucket/a",
        "s3:/key:{}@bucket/a",
        "s3://bucket/a?region=x&secret_key={}",
        "abfs://box@account.example/a?sv=1&sig={}",
        "--s3_secret_access_key={}",
        "--s3_session_token {}",
        "--password 'a {}'",
        "spark.hadoop.fs.s3a.secret.key={}",
        "spark.executorEnv.AWS_SECRET_ACCESS_KEY={}",
        "AWS_SESSION_TOKEN={}",
        '--environment_config={{"env": {{"AWS_SECRET_ACCESS_KEY": "{}"}}}}',
    ],
)
def test_credentials_are_masked(text, secret):
    check_hidden(storage.scrub(f"Cannot use {text.format(secret)} here."))


@pytest.mark.parametrize(
    "text",
    [
        "Row 3 is inform(name='Secret Garden';token=4;password=yes), and has signature_dish=soup.",
        '{"tokens": "a b", "secret": "sauce", "signature": "nrefs:1"}',
        "--ignore token --max_tokens=5 --keep secret_level, or TOKEN=3",
        "See http://example.org:8080/~ann@home, mail ann@example.org, or hdfs://namenode:8020/a@b.",
        "s3://bucket/day=1/12:30@cafe.csv?region=x does not exist",
    ],
)
def test_ordinary_messages_are_left_alone(text):
    assert storage.scrub(text) == text


@pytest.mark.parametrize("encoded", [False, True])
@pytest.mark.parametrize(
    "command",
    [
        "generate {uri} --model {model} --out out",
        "generate {new} --model {uri} --out out",
        "generate {new} --model {model} --out out --previous {uri}",
        "generate {new} --model {model} --out out --top {uri}",
        "generate {new} --model {model} --out out -- --no_such_option={uri}",
        "train {data} --dev {uri} --model model",
        "evaluate {uri} --references {data}",
        "deepen {uri} --out out",
        "say a[b] {uri} --model {model}",
        "run {uri}",
        "run run.yaml",
        "demo {uri}",
    ],
)
def test_a_failing_command_shows_none(cli, model, s3, tmp_path, monkeypatch, caplog, command, encoded):
    monkeypatch.chdir(tmp_path)
    uri = s3.uri("absent", encoded)
    Path("run.yaml").write_text(f"data: [{uri.partition('?')[0].partition('@')[0]}@b]]\n")
    names = {"uri": uri, "model": model, "new": NEW_PRODUCTS, "data": CATALOGUE}
    done = cli(*(word.format(**names) for word in command.split()), code=2)
    check_hidden(done.out + done.err + caplog.text + str(list(tmp_path.rglob("*"))))


@pytest.mark.parametrize("call", [dnlg.load, lambda uri: find_files([uri]), lambda uri: dnlg.load(Path(uri))])
@pytest.mark.parametrize("trouble", ["absent", "refused", "down", "scheme", "no bucket"])
def test_a_python_error_shows_none(s3, nowhere, caplog, call, trouble):
    uri = {
        "absent": s3.uri("a"),
        "refused": s3.but(key="unknown").uri("a"),
        "down": s3.but(port=nowhere).uri("a"),
        "scheme": s3.but(secret="x" + s3.secret).uri("a").replace("s3", "s4", 1),
        "no bucket": f"s3://key:{s3.secret}/a",
    }[trouble]
    with caplog.at_level(logging.INFO), pytest.raises(dnlg.DnlgError) as caught:
        call(uri)
    check_hidden("".join(traceback.format_exception(caught.value)) + caplog.text)


def test_a_bugs_traceback_shows_none():
    script = "from dnlg_jobs import cli, say; say.say = lambda record, model, *_: {}[model]; cli.main()"
    command = [sys.executable, "-c", script, "say", "a[b]", "--model", f"s3://key:{SECRETS[0]}@bucket/a"]
    err = subprocess.run(command, capture_output=True, text=True, timeout=600).stderr
    assert "KeyError: 's3://***@bucket/a'" in err


@pytest.mark.parametrize(("option", "seconds"), [("", 60), ("&retry_limit_seconds=5", 5)])
def test_a_google_store_that_is_down_is_not_tried_for_long(option, seconds):
    with storage.own_connections():
        place = storage.place(f"gs://anonymous:@shop/texts?endpoint_override=127.0.0.1:9&scheme=http{option}")
        store, _ = clients.client(place.bucket)  # which sends nothing yet
    assert store.__reduce__()[1][0]["retry_time_limit"].total_seconds() == seconds
