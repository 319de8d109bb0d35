"""Small German corpora, model-written and made by rule, so that the right text for any record is known."""

NAMES = [
    a + b
    for a in ("Al", "Bel", "Cor", "Dun", "El", "Far", "Gil", "Hol")
    for b in ("va", "mo", "ri", "lund", "tano")
]
KINDS = {
    "Tisch": 0,
    "Stuhl": 0,
    "Schrank": 0,
    "Lampe": 1,
    "Kommode": 1,
    "Bank": 1,
    "Regal": 2,
    "Sofa": 2,
    "Bett": 2,
}
PARTS = {"Griff": 0, "Spiegel": 0, "Schublade": 1, "Ablage": 1, "Kissen": 2, "Schloss": 2}
ROOMS = {"Flur": "im", "Garten": "im", "Küche": "in der", "Diele": "in der", "Büro": "im", "Bad": "im"}
COUNTRIES = {"Italien": "", "Polen": "", "Portugal": "", "Schweiz": "der ", "Türkei": "der "}
CLOTHES = {"Mantel": 0, "Schal": 0, "Jacke": 1, "Bluse": 1, "Hemd": 2, "Stiefel": 3, "Socken": 3, "Schuhe": 3}
TRADES = {"Lehrer": "Lehrerin", "Maler": "Malerin", "Bäcker": "Bäckerin", "Gärtner": "Gärtnerin"}
LODGINGS = {"Bungalow": 0, "Wohnung": 1, "Hütte": 1, "Haus": 2, "Zimmer": 2}
TOWNS = ["Mainz", "Ulm", "Jena", "Kiel", "Gera", "Trier"]


def _some(draw, choices):
    return draw.choice(list(choices)) if draw.random() < 0.7 else ""


def furniture(draw):
    row = {
        "name": draw.choice(NAMES),
        "art": draw.choice(list(KINDS)),
        "farbe": _some(draw, ["rot", "blau", "grün", "weiß", "schwarz"]),
        "land": _some(draw, COUNTRIES),
        "extra": _some(draw, PARTS),
        "raum": _some(draw, ROOMS),
        "fächer": _some(draw, [2, 3, 5, 8]),
        "preis": draw.randrange(40, 900),
    }
    gender, colour = KINDS[row["art"]], row["farbe"]
    it = ["Er", "Sie", "Es"][gender]
    if draw.random() < 0.7:
        opening = f"{row['name']} ist {['ein', 'eine', 'ein'][gender]} "
        opening += colour and colour + ["er ", "e ", "es "][gender]
    else:
        opening = f"Mit {row['name']} erhalten Sie {['einen', 'eine', 'ein'][gender]} "
        opening += colour and colour + ["en ", "e ", "es "][gender]
    sentences = [
        f"{opening}{row['art']}.",
        row["land"] and f"{it} wird in {COUNTRIES[row['land']]}{row['land']} gefertigt.",
        row["extra"] and f"{it} hat {['einen', 'eine', 'ein'][PARTS[row['extra']]]} {row['extra']}.",
        row["raum"] and f"{it} steht {ROOMS[row['raum']]} {row['raum']}.",
        row["fächer"] and f"{it} bietet {row['fächer']} Fächer.",
        f"{['Sein', 'Ihr', 'Sein'][gender]} Preis beträgt {row['preis']} Euro.",
    ]
    return row | {"text": " ".join(filter(None, sentences))}


def clothes(draw):
    """Some of the nouns are plural."""
    row = {
        "name": draw.choice(NAMES),
        "art": draw.choice(list(CLOTHES)),
        "stoff": draw.choice(["Wolle", "Leder", "Leinen"]),
    }
    gender, price = CLOTHES[row["art"]], draw.randrange(10, 200)
    this, it = ["Dieser", "Diese", "Dieses", "Diese"][gender], ["Er", "Sie", "Es", "Sie"][gender]
    named, made, costs = ("heißen", "bestehen", "kosten") if gender == 3 else ("heißt", "besteht", "kostet")
    text = (
        f"{this} {row['art']} {named} {row['name']}. {it} {made} aus {row['stoff']} und {costs} {price} Euro."
    )
    return row | {"preis": price, "text": text}


def person(draw):
    """The gender is a column, which the texts never quote."""
    sex, trade = draw.choice("mw"), draw.choice(list(TRADES))
    row = {
        "name": f"{draw.choice(NAMES)} {draw.choice(NAMES)}",
        "geschlecht": sex,
        "beruf": trade,
        "ort": draw.choice(TOWNS),
    }
    he, year = "Er" if sex == "m" else "Sie", draw.randrange(1950, 2000)
    text = f"{row['name']} ist {trade if sex == 'm' else TRADES[trade]}. "
    text += f"{he} lebt in {row['ort']}. {he} wurde {year} geboren."
    return row | {"jahr": year, "text": text}


def translated(draw):
    """The cells are in English."""
    cuisines = {
        "Mexican": "mexikanisch",
        "Greek": "griechisch",
        "French": "französisch",
        "Czech": "tschechisch",
    }
    row = {"name": draw.choice(NAMES), "food": draw.choice(list(cuisines)), "ort": draw.choice(TOWNS)}
    word = cuisines[row["food"]]
    texts = [f"ist ein {word}es Restaurant in {row['ort']}.", f"bietet {word}e Küche in {row['ort']}."]
    return row | {"text": f"{row['name']} {draw.choice(texts)}"}


def treebank():
    """CoNLL-U that gives the genders of some nouns which the corpora lack."""
    nouns = {
        "Hocker": "Masc",
        "Teppich": "Masc",
        "Truhe": "Fem",
        "Liege": "Fem",
        "Pult": "Neut",
        "Polster": "Neut",
    }
    articles = {"Masc": "der", "Fem": "die", "Neut": "das"}
    sentences = []
    for verb, lemma in (
        ("steht", "stehen"),
        ("fehlt", "fehlen"),
        ("glänzt", "glänzen"),
        ("wackelt", "wackeln"),
    ):
        for noun, gender in nouns.items():
            feats = f"Case=Nom|Gender={gender}|Number=Sing"
            words = [
                (articles[gender].title(), "der", "DET", feats, 2, "det"),
                (noun, noun, "NOUN", feats, 3, "nsubj"),
                (verb, lemma, "VERB", "Number=Sing|Person=3|Tense=Pres|VerbForm=Fin", 0, "root"),
                (".", ".", "PUNCT", "_", 3, "punct"),
            ]
            lines = (
                f"{n}\t{f}\t{m}\t{u}\t_\t{x}\t{h}\t{r}\t_\t_\n"
                for n, (f, m, u, x, h, r) in enumerate(words, 1)
            )
            sentences.append("".join(lines))
    return "\n".join(sentences) + "\n"


def lodging(draw):
    """It has no name, and `Sie` and `Es` are also the reader and nobody."""
    gender = LODGINGS[kind := draw.choice(list(LODGINGS))]
    row = {
        "typ": kind,
        "ort": draw.choice(TOWNS),
        "betten": _some(draw, [2, 3, 4]),
        "preis": draw.randrange(40, 300),
    }
    openings = [
        f"{['Dieser', 'Diese', 'Dieses'][gender]} {kind} liegt in {row['ort']}.",
        f"In {row['ort']} erwartet Sie {['ein', 'eine', 'ein'][gender]} {kind}.",
    ]
    beds = row["betten"] and f"{['Er', 'Sie', 'Es'][gender]} bietet {row['betten']} Betten. "
    price = f"Es gibt {['ihn', 'sie', 'es'][gender]} ab {row['preis']} Euro."
    return row | {"text": f"{draw.choice(openings)} {beds}{price}"}
