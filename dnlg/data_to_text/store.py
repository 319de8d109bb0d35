"""A data-to-text model's files."""

import json
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.parquet as pq

from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.alignment.style import Style
from dnlg.data_to_text.content_plan import BIGRAMS, LABELS, ContentPlanner
from dnlg.data_to_text.counting import CLAUSE_CUTS, EXAMPLES, FRAGMENTS, NGRAMS, SAID, SUPPORTS, VOTES
from dnlg.data_to_text.deriving.formulas import Formula
from dnlg.data_to_text.deriving.respellings import Respelling, Trimming, Unpacking
from dnlg.data_to_text.deriving.rules import Epithet, Ranking, Rules
from dnlg.data_to_text.frozen import frozen
from dnlg.data_to_text.inflection.learned import Inflections
from dnlg.data_to_text.layout.counting import LAYOUT, LINES
from dnlg.data_to_text.layout.document_plan import Layout
from dnlg.data_to_text.mr.conditions import Condition, Statement
from dnlg.data_to_text.mr.fields import Field
from dnlg.data_to_text.mr.labels import TOPIC
from dnlg.data_to_text.mr.terms import Term
from dnlg.data_to_text.paper import Paper
from dnlg.data_to_text.ranking.mbr import MbrScorer, examples_table
from dnlg.data_to_text.ranking.rank import Ranker
from dnlg.data_to_text.referring.expressions import ARTICLE, COUNTED, Entity, entities, generalise
from dnlg.data_to_text.referring.names import Namer
from dnlg.data_to_text.referring.referents import Entities
from dnlg.data_to_text.search.chart.index import Index
from dnlg.data_to_text.search.chart.layout import index_table
from dnlg.data_to_text.search.planner.bank import Bank, clauses_table
from dnlg.data_to_text.settings import Settings
from dnlg.data_to_text.support.checker import Checker
from dnlg.data_to_text.support.cues import NO_CUES, Cues
from dnlg.data_to_text.support.lexicon import NO_LEXICON, Lexicon
from dnlg.data_to_text.support.reader import Classifier, Reader
from dnlg.data_to_text.support.subject import Reference, Tense
from dnlg.data_to_text.support.vocabulary import Vocabulary
from dnlg.languages import Language
from dnlg.lm.batches import BatchModel
from dnlg.lm.query import LanguageModel
from dnlg.lm.user import UserModel

if TYPE_CHECKING:  # few models need the deep generator, which is slow to import
    from dnlg.data_to_text.inflection.treebank import Treebank

ONTOLOGY, READER, WEIGHTS = "survey.json", "reader.json", "weights.json"
LEXICON, ENTITIES, CLAUSE_BANK = "lexicon.json", "entities.json", "clauses.parquet"
COUNTS, FRAGMENT_INDEX, EXAMPLE_TEXTS = "counts.parquet", "fragments.arrow", "examples.parquet"
LANGUAGE_MODEL = "lm.arpa"
MORPHOLOGY = "morphology"  # a folder

Counts = Mapping[str, Mapping[str, int]]  # by table, then key


@dataclass(frozen=True)
class Learned:
    """All that generating needs. With nothing but an ontology, it words every fact from its name."""

    ontology: Ontology
    counts: Counts
    lexicon: Lexicon
    checker: Checker
    entities: Entities
    bank: Bank
    index: Index | None = None
    ranker: Ranker | None = None
    paper: Paper | None = None
    layout: Layout | None = None
    treebank: "Treebank | None" = None

    @cached_property
    def namer(self) -> Namer:
        return Namer(self.entities, self.lexicon.reference)

    @staticmethod
    def untrained(ontology: Ontology, lexicon: Lexicon = NO_LEXICON) -> "Learned":
        language = ontology.language
        checker = Checker(Reader({}, NO_CUES, language), Vocabulary((), lexicon, ontology), ontology.subject)
        return Learned(
            ontology, {}, lexicon, checker, Entities((), {}, language), Bank(clauses_table({}), {})
        )


def read(folder: Path) -> Learned:
    """Read every file now, so that a model replaced on disk cannot mix with this one."""
    ontology, counts = read_ontology(folder), read_counts(folder)
    if not (folder / READER).exists():  # it had no such texts, or learned by the paper's method
        paper = (
            Paper(counts, LanguageModel(folder / LANGUAGE_MODEL))
            if (folder / LANGUAGE_MODEL).exists()
            else None
        )
        lexicon = _read_lexicon(folder) if (folder / LEXICON).exists() else NO_LEXICON
        return replace(Learned.untrained(ontology, lexicon), counts=counts, paper=paper)
    reader, lexicon, known = (
        read_reader(folder, ontology),
        _read_lexicon(folder),
        _read_entities(folder, ontology),
    )
    ranker = Ranker(
        MbrScorer(read_table(folder / EXAMPLE_TEXTS)),
        ContentPlanner(counts.get(LABELS, {}), counts.get(BIGRAMS, {})),
        BatchModel(folder / LANGUAGE_MODEL),
        ontology,
        read_json(folder / WEIGHTS),
        UserModel.of(folder),
        reader.cues.closed,
    )
    subject = ontology.subject or TOPIC
    layout = Layout(counts[LAYOUT], counts.get(LINES, {}), subject) if LAYOUT in counts else None
    granted = [*counts.get(SUPPORTS, ()), *(layout.granted() if layout else ())]
    checker = Checker(reader, Vocabulary(granted, lexicon, ontology), ontology.subject)
    bank, index = Bank(read_table(folder / CLAUSE_BANK), known.known), Index(map_index(folder))
    chart = index if len(index) else None
    return Learned(
        ontology, counts, lexicon, checker, known, bank, chart, ranker, None, layout, _read_treebank(folder)
    )


def _read_treebank(folder: Path) -> "Treebank | None":
    if not (folder / MORPHOLOGY).is_dir():
        return None
    from dnlg.data_to_text.inflection.treebank import Treebank

    return Treebank(folder / MORPHOLOGY)


def write_json(path: Path, value: Any) -> None:
    path.write_text(json.dumps(value, ensure_ascii=False, sort_keys=True, default=asdict), encoding="utf-8")


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def read_table(path: Path) -> pa.Table:
    return pq.ParquetFile(path).read()  # `read_table` would import Arrow's slow dataset layer


def write_counts(folder: Path, counts: Counts, closed: bool = True) -> None:
    rows = sorted(
        (t, key, n)
        for t in counts.keys() - {FRAGMENTS, CLAUSE_CUTS, VOTES, EXAMPLES, NGRAMS}
        for key, n in counts[t].items()
    )
    tables = {COUNTS: pa.table(list(zip(*rows, strict=True)) or [()] * 3, names=["table", "key", "count"])}
    if EXAMPLES in counts:
        index = index_table(counts.get(FRAGMENTS, {}))
        with pa.ipc.new_file(str(folder / FRAGMENT_INDEX), index.schema) as file:
            file.write_table(index)
        tables[EXAMPLE_TEXTS] = examples_table(counts[EXAMPLES])
        # Where texts say more than their data, what is rare may be a misparse or true of that row only.
        tables[CLAUSE_BANK] = clauses_table(counts.get(CLAUSE_CUTS, {}), None if closed else counts.get(SAID))
    for name, table in tables.items():
        pq.write_table(table, folder / name, compression="zstd")


def map_index(folder: Path) -> pa.Table:
    """The map outlives the file's name, so a model that is replaced on disk stays whole in memory."""
    return pa.ipc.open_file(pa.memory_map(str(folder / FRAGMENT_INDEX))).read_all()


def read_counts(folder: Path) -> Counts:
    counts: dict[str, dict[str, int]] = {}
    for table, key, count in zip(*read_table(folder / COUNTS).to_pydict().values(), strict=True):
        counts.setdefault(table, {})[key] = count
    return counts


def read_ontology(folder: Path) -> Ontology:
    saved = read_json(folder / ONTOLOGY)
    fields = {name: Field(**frozen(field)) for name, field in saved["fields"].items()}
    statements = (Statement(Condition.read(s.pop("condition")), **s) for s in frozen(saved["statements"]))
    kinds: dict[str, Callable[..., Any]] = {
        "unpackings": Unpacking,
        "respellings": Respelling,
        "trimmings": Trimming,
        "rankings": lambda twins, tests: Ranking(twins, tuple(map(Condition.read, tests))),
        "epithets": lambda word, tests: Epithet(word, tuple(map(Condition.read, tests))),
        "formulas": Formula,
    }
    rules = {
        name: tuple(kinds[name](**rule) for rule in found) for name, found in frozen(saved["rules"]).items()
    }
    return Ontology(
        Settings(**frozen(saved["settings"])),
        Style(**frozen(saved["style"])),
        fields,
        saved["subject"],
        tuple(saved["row_types"]),
        Rules(**rules),
        tuple(statements),
        saved["head"],
        tuple(saved["verbs"]),
        tuple(saved["roles"]),
        tuple(saved["nationalities"]),
        {name: Condition.read(when) for name, when in frozen(saved["occasions"]).items()},
        saved["written_on"],
        Inflections.read(frozen(saved["inflections"])),
    )


def write_reader(folder: Path, reader: Reader) -> None:
    write_json(folder / READER, {"cues": reader.cues, "classifiers": reader.classifiers})


def read_reader(folder: Path, ontology: Ontology) -> Reader:
    saved = read_json(folder / READER)
    classifiers = {question: Classifier(**frozen(c)) for question, c in saved["classifiers"].items()}
    return Reader(classifiers, Cues(**frozen(saved["cues"])), ontology.language)


def _read_lexicon(folder: Path) -> Lexicon:
    saved = frozen(read_json(folder / LEXICON))
    reference, tense = saved["reference"], saved["tense"]
    pronouns = {word: when and Condition.read(when) for word, when in reference["pronouns"].items()}
    for table in ("conditions", "times"):
        saved[table] = {name: Condition.read(when) for name, when in saved[table].items()}
    saved["reference"] = Reference(pronouns, reference["animacy"])
    saved["tense"] = Tense(**tense | {"ended": tuple(Condition.read(when) for when in tense["ended"])})
    return Lexicon(**saved)


def write_entities(folder: Path, counts: Counts, language: Language) -> None:
    """A row's value that was seen once only teaches about others."""
    found = entities(counts.get(VOTES, {}))
    kept = [
        each
        for each in found
        if each.votes.keys() - {ARTICLE, COUNTED} or any(sum(own.values()) > 1 for own in each.votes.values())
    ]
    write_json(folder / ENTITIES, {"known": kept, "cues": generalise(found, language)})


def _read_entities(folder: Path, ontology: Ontology) -> Entities:
    saved = read_json(folder / ENTITIES)
    known = (Entity(Term(**each["term"]), tuple(each["features"]), each["votes"]) for each in saved["known"])
    return Entities(known, saved["cues"], ontology.language)
