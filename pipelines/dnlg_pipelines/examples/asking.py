"""Asks an OpenAI-compatible server, and keeps its replies. No credential leaves this module but to it."""

import base64
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from dnlg.errors import DnlgError, UsageError
from dnlg.formats.cells.values import printable
from dnlg.storage import Place
from dnlg.utils.hashing import digest
from dnlg.utils.installing import install_command
from dnlg_pipelines.dataflow import cache as notes

KEY_VARIABLE = "OPENAI_API_KEY"
TIMEOUT, RETRIES = 120.0, 3  # seconds for a reply, and the client's further tries
MOST_TOKENS = 2_000  # with room for a model that reasons first

_KEPT = "The replies so far are cached, so run the command again to go on."


@dataclass(frozen=True)
class Reply:
    text: str
    is_cut: bool  # by the limit on tokens, or by a filter


@dataclass(frozen=True)
class Server:
    url: str  # without its user, password and query, and so fit to show
    model: str
    key: str = field(repr=False)
    login: str = field(repr=False)
    query: tuple[tuple[str, str], ...] = field(repr=False)

    @staticmethod
    def at(url: str, model: str) -> "Server":
        if not find_spec("openai"):
            raise UsageError(f"--llm needs the extra `llm`. Run `{install_command('llm')}`.")
        try:
            parts = urlsplit(url)
            # An `@` further on is the end of a password with a `/` or a `#` in it.
            is_sound = parts.hostname and parts.port != 0 and url.count("@") == parts.netloc.count("@")
        except ValueError:
            is_sound = False
        if not is_sound or parts.scheme not in ("http", "https") or not url.isprintable():
            raise UsageError(
                "--llm is not a URL such as http://localhost:8000/v1. In a password, write `/` as %2F."
            )
        key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise UsageError(f"{KEY_VARIABLE} holds a character that no key has. Set it again.")
        login, _, host = parts.netloc.rpartition("@")
        shown = f"{parts.scheme}://{host}{parts.path.rstrip('/')}"
        return Server(shown, model, key, unquote(login), tuple(parse_qsl(parts.query)))

    @property
    def basic(self) -> str:
        return base64.b64encode(self.login.encode()).decode()

    def masked(self, message: str) -> str:
        """Servers quote the credentials that they refuse."""
        secrets = self.key, self.basic, self.login.split(":", 1)[-1], *(value for _, value in self.query)
        for secret in sorted(filter(None, secrets), key=len, reverse=True):
            message = message.replace(secret, "***")
        return message


def ask(server: Server, prompts: Sequence[str], cache: Place) -> Iterator[Reply]:
    """Each reply is cached as it comes. An empty one is not, since the next try may do better."""
    import openai  # an extra, and slow to import

    # Unlike a stage's results, replies outlast a release of dnlg: they were paid for.
    folder = cache / f"replies-{digest(server.url, server.model)}"
    names = [digest(prompt, MOST_TOKENS) + notes.RECEIPT for prompt in prompts]
    notes.keep(folder, digest(names), names)
    known = notes.read_notes(folder, names)
    limits: dict[str, Any] = {"temperature": 0, "max_tokens": MOST_TOKENS}
    with openai.OpenAI(
        base_url=server.url,
        api_key=server.key or "none",  # the client insists on one
        default_headers={"Authorization": f"Basic {server.basic}"} if server.login else None,
        default_query=dict(server.query),
        timeout=TIMEOUT,
        max_retries=RETRIES,
    ) as client:

        def complete(prompt: str) -> object:
            try:
                return client.chat.completions.create(
                    model=server.model, messages=[{"role": "user", "content": prompt}], **limits
                )
            except openai.BadRequestError:
                if not limits:
                    raise
                limits.clear()  # some hosted models take neither
                return complete(prompt)

        for name, prompt in zip(names, prompts, strict=True):
            if name in known:
                yield Reply(**known[name])
                continue
            try:
                reply = _reply(complete(prompt))
            except (openai.OpenAIError, ValueError) as error:
                raise _failure(error, server) from None
            if reply.text:
                notes.write_note(folder / name, known.setdefault(name, vars(reply)))
            yield reply


def _reply(completion: Any) -> Reply:
    """The client does not check a reply's form."""
    try:
        if completion.choices == []:
            return Reply("", False)
        choice = completion.choices[0]
        text = (choice.message and choice.message.content) or ""
        return Reply(text.strip(), choice.finish_reason in ("length", "content_filter"))
    except (AttributeError, LookupError, TypeError):
        raise ValueError from None


def _failure(error: Exception, server: Server) -> DnlgError:
    import openai

    if isinstance(error, openai.APITimeoutError):
        return DnlgError(f"{server.url} gave no reply in {TIMEOUT:g} seconds, {RETRIES + 1} times. {_KEPT}")
    if isinstance(error, openai.APIConnectionError):
        return DnlgError(f"Cannot reach {server.url}. Check --llm, and that the server is running. {_KEPT}")
    if not isinstance(error, openai.APIStatusError):
        return UsageError(f"{server.url} did not answer with a chat completion. --llm usually ends in /v1.")
    if (status := error.status_code) in (401, 403):  # its message may quote a part of the key
        return UsageError(f"{server.url} refused access ({status}). Set {KEY_VARIABLE} to a key for it.")
    body = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
    said = f"{server.url} answered {status} ({printable(server.masked(str(body or 'no reason')), 300)})."
    if status in (408, 409, 429) or status >= 500:
        return DnlgError(f"{said} {_KEPT}")
    return UsageError(f"{said} Check --llm-model, and --llm, which usually ends in /v1.")
