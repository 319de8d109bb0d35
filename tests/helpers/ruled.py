"""Corpora written from a rule, so that the right text for any row is known. Each gives a row and its text."""

import html
from datetime import date, timedelta

STEMS = ["Al", "Bel", "Cor", "Dun", "El", "Far", "Gil", "Hol", "Ing", "Jar", "Kel", "Lor"]
TOWNS = ["York", "Ely", "Bath"]
CLUBS = ["Ajax", "Porto", "Lazio", "Celtic", "Roma", "Lyon", "Genk", "Basel"]
AS_OF = date(2024, 1, 1)


def name(draw):
    place = draw.choice(STEMS) + draw.choice(["ton", "wick", "by", "ford"])
    return f"{place} {draw.choice(['Park', 'Hall', 'Rise'])}"


def stock(draw):
    left = draw.choice([0, 0, draw.randint(2, 4), 20, 90, draw.randint(20, 90)])
    row = {"name": name(draw), "price": draw.randint(10, 99), "stock": left}
    said = (
        f"We have {left} in stock."
        if left > 5
        else f"Hurry, only {left} are left."
        if left
        else "It is sold out."
    )
    return row, f"{row['name']} costs ${row['price']}. {said}"


def unquoted_score(draw):
    row = {"name": name(draw), "town": draw.choice(TOWNS), "score": draw.randint(1, 10)}
    return row, f"{row['name']} is a {'poor' if row['score'] < 5 else 'great'} hotel in {row['town']}."


def another_column(draw):
    row = {
        "name": name(draw),
        "kind": draw.choice(["lamp", "sofa", "desk", "rug"]),
        "price": draw.randint(10, 99),
    }
    more = {"lamp": " A bulb is not included.", "desk": " Assembly is required."}.get(row["kind"], "")
    return row, f"{row['name']} is a {row['kind']} that costs ${row['price']}.{more}"


def winner_first(draw):
    (home, away), one, other = draw.sample(CLUBS, 2), draw.randint(0, 4), draw.randint(0, 4)
    row = {"home": home, "away": away, "home_goals": one, "away_goals": other}
    if one == other:
        return row, f"{home} drew {one}-{other} with {away}."
    return row, f"{home} beat {away} {one}-{other}." if one > other else f"{away} beat {home} {other}-{one}."


def home_first(draw):
    (home, away), (one, other) = draw.sample(CLUBS, 2), draw.sample(range(60, 120, 2), 2)
    row = {"home": home, "away": away, "home_points": one, "away_points": other}
    return row, f"{home} {'beat' if one > other else 'lost to'} {away} by {abs(one - other)} points."


def above_or_below(draw):
    sales, goal = draw.sample(range(100, 900), 2)
    row, side = {"store": name(draw), "sales": sales, "goal": goal}, "above" if sales > goal else "below"
    return row, f"{row['store']} sold {sales} units. That is {abs(sales - goal)} {side} its target of {goal}."


def profit_or_loss(draw):
    row = {"company": name(draw), "year": draw.randint(2001, 2020), "result": draw.randint(-500, 900) or 3}
    kind = "profit" if row["result"] > 0 else "loss"
    return row, f"{row['company']} made a {kind} of ${abs(row['result'])} in {row['year']}."


def age_and_count(draw):
    born = date(1900, 1, 1) + timedelta(draw.randrange(15_000))
    died = born + timedelta(draw.randrange(12_000, 30_000))
    age = died.year - born.year - ((died.month, died.day) < (born.month, born.day))
    books = draw.sample(["Dawn", "Ash", "Tide", "Salt", "Moth", "Elm", "Fen"], draw.randint(1, 6))
    row = {"name": name(draw), "born": str(born), "died": str(died), "books": "; ".join(books)}
    life = f"{row['name']} was born in {born.year} and died on {died.day} {died:%B %Y}, aged {age}."
    return row, f"{life} {row['name'].split()[-1]} wrote {len(books)} book{'s' * (len(books) > 1)}."


def other_units(draw):
    metres, minutes, celsius = draw.randrange(1_001, 30_000, 2), draw.randint(10, 200), draw.randint(0, 35)
    row = {"name": name(draw), "metres": metres, "seconds": 60 * minutes, "celsius": celsius}
    trail = f"{row['name']} is a trail of {metres / 1000:.1f} km. It takes {minutes} minutes."
    return row, f"{trail} The temperature is {round(celsius * 9 / 5 + 32)}°F."


def total(draw):
    count, cents = draw.randint(1, 9), draw.randint(100, 5_000)
    row = {"customer": name(draw), "quantity": count, "unit_price": f"{cents / 100:.2f}"}
    knives = "knife" if count == 1 else "knives"
    order = f"{row['customer']} ordered {count} {knives} at ${row['unit_price']} each."
    return row, f"{order} The total is ${count * cents / 100:.2f}."


def surname_and_bare_point(draw):
    last, points = draw.choice(["Marsh", "van Dyke", "Okafor", "Liu", "Reyes"]), draw.randint(200, 399)
    row = {"title": name(draw), "author": f"{draw.choice(['Ann', 'Bo', 'Cy'])} {last}", "avg": f"0.{points}"}
    return row, f"{row['title']} was written by {last}. It has an average of .{points}."


def packed_and_possessive(draw):
    colour, material = draw.choice(["red", "blue", "grey"]), draw.choice(["oak", "pine", "steel"])
    owners = {"Acme Tools": "Acme Tools'", "Elmco": "Elmco's", "Levi's": "Levi's", "Moss": "Moss's"}
    title, maker = draw.choice(["Salt & Pepper", name(draw), name(draw)]), draw.choice(list(owners))
    row = {"name": html.escape(title), "attrs": f"color={colour}|material={material}", "maker": maker}
    return row, f"{title} is {owners[maker]} {colour} table. It is made of {material}."


def plural_kind(draw):
    kind, colour = draw.choice(["coat", "hat", "jeans", "boots", "shirt"]), draw.choice(["red", "blue"])
    row = {"name": name(draw), "kind": kind, "colour": colour, "price": draw.randint(10, 99)}
    row["weight"] = draw.randint(100, 900)
    said = (
        "are {} {}. They cost ${} and weigh {} g."
        if kind[-1] == "s"
        else "is a {} {}. It costs ${} and weighs {} g."
    )
    return row, f"{row['name']} {said.format(colour, kind, row['price'], row['weight'])}"


def past_or_to_come(draw):
    day = AS_OF + timedelta(draw.choice([-1, 1]) * draw.randint(1, 1_500))
    row = {"name": name(draw), "town": draw.choice(TOWNS), "date": str(day)}
    be, held = ("was", "was") if day < AS_OF else ("is", "will be")
    return row, f"{row['name']} {be} a fair in {row['town']}. It {held} held on {day.day} {day:%B %Y}."


def page(draw):
    features = draw.sample(["wifi", "parking", "sea view", "garden", "pool"], draw.randint(1, 4))
    row = {"name": draw.choice([name(draw), name(draw), "B&B <Elm>"]), "town": draw.choice(TOWNS)}
    row |= {
        "features": ", ".join(features),
        "beds": draw.randint(1, 5),
        "price": draw.choice(["", 60, 85, 120]),
    }
    title, items = html.escape(row["name"]), "".join(f"<li>{each.capitalize()}</li>" for each in features)
    price = f"<tr><th>Per night</th><td>£{row['price']}</td></tr>" if row["price"] else ""
    top = f"<h2>{title}</h2><p>{title} is a cottage in <em>{row['town']}</em>.</p><h3>Features</h3>"
    return row, f"{top}<ul>{items}</ul><table><tr><th>Beds</th><td>{row['beds']}</td></tr>{price}</table>"


def markdown(draw):
    title, shown = draw.choice([(own := name(draw), own), (own, own), ("*Star* [x]", r"\*Star\* \[x\]")])
    row = {"name": title, "kind": draw.choice(["lamp", "sofa"]), "price": draw.randint(200, 900)}
    row |= {
        "w": draw.randint(10, 99),
        "h": draw.choice(["", 120, 150, 175]),
        "washable": draw.choice(["yes", "no"]),
    }
    size = f"{row['w']} x {row['h']}" if row["h"] else row["w"]
    care = "Machine washable" if row["washable"] == "yes" else "Dry clean only"
    top = f"# {shown}\n\nThis {row['kind']} costs **${row['price']}**.\n\n## Details"
    return row, f"{top}\n\n1. **Size:** {size} cm\n2. {care}\n3. Free returns"


def line_breaks(draw):
    row = {
        "name": name(draw),
        "kind": draw.choice(["lamp", "sofa"]),
        "colour": draw.choice(["red", "blue", ""]),
    }
    row["width"] = draw.randint(10, 99)
    colour = f"<b>Colour</b>: {row['colour']}<br>" if row["colour"] else ""
    return row, f"{row['name']} is a {row['kind']}.<br>{colour}<b>Width</b>: {row['width']} cm"


def density_in_triples(draw):
    place, density, area = name(draw), draw.randint(100, 900), draw.randint(10, 90)
    growth = draw.randint(-40, 40) or 1
    facts = {"population": density * area, "area": area, "growth": growth}
    row = {"triples": [[place.replace(" ", "_"), field, str(value)] for field, value in facts.items()]}
    size = f"{place} has {density * area} people and covers {area} hectares."
    size += f" It has {density} people per hectare."
    return row, f"{size} It {'grew' if growth > 0 else 'shrank'} by {abs(growth)}%."


def largest_of_three(draw):
    votes = dict(zip(("red", "blue", "green"), draw.sample(range(1_000, 9_000), 3), strict=True))
    party = max(votes, key=votes.get)
    row, names = {"seat": name(draw), **votes}, {"red": "Reformers", "blue": "Liberals", "green": "Farmers"}
    return row, f"The {names[party]} won {row['seat']} with {votes[party]:,} votes."


def two_tests(draw):
    row = {"town": name(draw), "temp": draw.choice([-1, 1]) * draw.randint(2, 9)}
    row["rain"] = draw.choice([0, draw.randint(2, 20), draw.randint(2, 20)])
    said = f"get {row['rain']} mm of {'snow' if row['temp'] < 0 else 'rain'}" if row["rain"] else "be dry"
    return row, f"{row['town']} will {said} at {row['temp']}°C."


def negated(draw):
    row = {
        "name": name(draw),
        "score": draw.choice([10, 45, 50, 90, draw.randint(10, 45), draw.randint(50, 90)]),
    }
    return row, f"{row['name']} scored {row['score']} and is {'not ' * (row['score'] < 50)}eligible."


def named_winner(draw):
    one, other = draw.sample(CLUBS, 2)
    winner, loser = draw.sample([one, other], 2)
    return {"host": one, "guest": other, "winner": winner}, f"{winner} beat {loser}."


def coded_winner(draw):
    row = dict(zip(("p1", "p2"), draw.sample(CLUBS, 2), strict=True)) | {"winner": draw.randint(1, 2)}
    return row, f"{row['p1']} beat {row['p2']}." if row["winner"] == 1 else f"{row['p2']} beat {row['p1']}."


def host_and_visitor(draw):
    row = dict(zip(("home", "away"), draw.sample(CLUBS, 2), strict=True))
    row |= zip(("home_goals", "away_goals"), draw.sample(range(9), 2), strict=True)
    sides = [(row["home_goals"], f"host {row['home']}"), (row["away_goals"], f"visiting {row['away']}")]
    (few, loser), (many, winner) = sorted(sides)
    return row, f"The {winner} beat the {loser} {many}-{few}."


def reordered(one, other):
    """A column foretells the order of two names, but each keeps its role."""

    def rule(draw):
        row = dict(zip(("seller", "buyer"), draw.sample(CLUBS, 2), strict=True))
        row |= {"name": name(draw), "kind": draw.choice(["loan", "sale"])}
        return row, (one if row["kind"] == "loan" else other).format_map(row)

    return rule


def counted_noun(draw):
    one, many = draw.choice(
        [("box", "boxes"), ("shelf", "shelves"), ("drum", "drums"), ("battery", "batteries")]
    )
    row = {"depot": name(draw), "unit": one, "qty": draw.randint(1, 9)}
    return row, f"{row['depot']} holds {row['qty']} {one if row['qty'] == 1 else many}."


def count_if_several(draw):
    items = draw.sample(["leeks", "sugar", "rice", "flour", "basil", "salt"], draw.choice([1, 1, 2, 3, 4]))
    row, listed = (
        {"dish": name(draw), "ingredients": "; ".join(items)},
        f"{', '.join(items[:-1])} and {items[-1]}",
    )
    said = f"{len(items)} ingredients: {listed}" if len(items) > 1 else f"only {items[0]}"
    return row, f"{row['dish']} needs {said}."


def two_dates(draw):
    due = date(2022, 1, 10) + timedelta(31 * draw.randrange(20))
    came = due + timedelta(draw.choice([-1, 1]) * draw.randint(1, 9))
    row, when = (
        {"parcel": name(draw), "due": str(due), "delivered": str(came)},
        "early" if came < due else "late",
    )
    return row, f"{row['parcel']} arrived {when}, on {came.day} {came:%B %Y}."


def bar_table(draw):
    row = {"name": draw.choice([name(draw), name(draw), "A|B"]), "hp": draw.choice(["", 90, 140, 210])}
    row["mpg"] = draw.randint(20, 60)
    title, power = row["name"].replace("|", r"\|"), f"\n| Power | {row['hp']} hp |" if row["hp"] else ""
    return row, f"### {title}\n\n| Spec | Value |\n|---|---|{power}\n| Economy | {row['mpg']} mpg |"
