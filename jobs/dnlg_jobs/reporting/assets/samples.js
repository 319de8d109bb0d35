// The samples: where each stretch of a text came from.

const ofTrees = document.body.dataset.kind === "trees";
const named = (text) => element("b", element("bdi", text));

function jumpTo(id) {
  if (!jumps.has(id)) return [];
  const button = Object.assign(element("button", "Find it under Wording"), { type: "button", className: "link" });
  button.addEventListener("click", jumps.get(id));
  return [" ", button];
}

function describeEntry(id) {
  const what = id.startsWith("u-") ? "Your own entry " : "Your rewriting of ";
  return [element("p", what, element("b", element("code", id)), ", from the wording file.", ...jumpTo(id))];
}

function describeFragment(id) {
  const [count, rows] = data.fragments[id] ?? [0, []];
  const seen = count ? `, seen ${count === 1 ? "once" : `${count.toLocaleString("en")} times`} in training` : "";
  const cited = element("dl");
  cited.className = "pairs";
  for (const [name, text] of rows.map((at) => data.rows[at])) {
    cited.append(element("dt", element("bdi", name)), element("dd", element("bdi", text)));
  }
  const flag = element("code", `--ban ${id}`);
  const ban = element("p", "To stop using it, generate with ", flag, ". No retraining is needed.", ...jumpTo(id));
  ban.className = "quiet";
  const heading = element("p", "Learned fragment ", element("b", element("code", id)), seen, rows.length ? ", as in:" : ".");
  return rows.length ? [heading, cited, ban] : [heading, ban];
}

const SUPPORTS = {
  constant: "Nearly every training text says this, so it is taken to be true of every row.",
  act: "Performs the dialogue act.",
  grammar: "Grammar: these words claim nothing.",
  common: "Nothing in this row supports these words. They are common in the corpus, which --support common accepts.",
};

function describe(span) {
  const { field, fragment, support } = span.dataset;
  const is = (origin) => span.classList.contains(origin);
  if (ofTrees) {
    return is("value")
      ? [element("p", "Says the node ", named(field || span.textContent), " of the input tree.")]
      : [element("p", "Inserted by the generator: the input tree has no node for it.")];
  }
  // A value in the user's sentence has its entry's id, which for a rewriting is also a learned fragment's.
  const isOwn = fragment?.startsWith("u-") || all(".user", span.parentElement).some((each) => each.dataset.fragment === fragment);
  const source = fragment ? (isOwn ? describeEntry : describeFragment)(fragment) : [];
  const [kind, reason] = (support ?? "").split(/: (.*)/);
  if (kind === "computed") return [element("p", "Computed as ", element("code", reason), "."), ...source];
  const because = reason?.startsWith("because ") ? [element("p", "Written ", reason, ".")] : [];
  if (is("value")) return [element("p", "The value of the field ", named(field ?? ""), " in this row."), ...because, ...source];
  if (is("fallback")) {
    const of = field ? ["the field ", named(field)] : ["a field"];
    return [element("p", "Plain wording, made from the name of ", ...of, ". To improve it, train on a few texts that say it.")];
  }
  const says = field ? [element("p", "Says the field ", named(field), ".")] : [];
  says.push(...because, ...(SUPPORTS[kind] ? [element("p", SUPPORTS[kind])] : []));
  if (fragment) return [...says, ...source];
  return [...says, element("p", "Wording that belongs to no one fragment. To avoid a phrase, generate with ", element("code", "--ban PHRASE"), ".")];
}

function select(card, chosen) {
  const key = ofTrees ? chosen?.dataset.field : chosen?.dataset.fragment;
  for (const span of all(".span", card)) {
    span.ariaCurrent = span === chosen ? "true" : null;
    span.classList.toggle("kin", Boolean(key) && span.dataset.fragment === key);
    if (chosen) span.tabIndex = span === chosen ? 0 : -1;
  }
  for (const box of all("[data-key]", card)) box.classList.toggle("lit", Boolean(key) && box.dataset.key === key);
  card.querySelector(".source").replaceChildren(...(chosen ? describe(chosen) : []));
}

// A text is one stop for Tab, or a page would have a thousand.
function listen(card) {
  const spans = all(".span", card);
  const forward = card.querySelector(".text").matches(":dir(rtl)") ? -1 : 1;
  spans.forEach((span, at) => {
    span.tabIndex = at ? -1 : 0;
    span.setAttribute("role", "button");
    for (const event of ["focus", "click"]) span.addEventListener(event, () => select(card, span));
    span.addEventListener("keydown", (event) => {
      const moves = { ArrowRight: at + forward, ArrowLeft: at - forward, Home: 0, End: spans.length - 1 };
      if (event.altKey || event.metaKey) return;
      if (event.key in moves) spans[moves[event.key]]?.focus();
      else if (event.key === "Escape") select(card, null);
      else if (event.key === "Enter" || event.key === " ") select(card, span);
      else return;
      event.preventDefault();
    });
  });
}

function contentOf(card) {
  const fragments = all("[data-fragment]", card).map((span) => span.dataset.fragment);
  return searchable(...all("h3, .text, .facts dd", card).map((part) => part.textContent), ...fragments);
}

const samples = all(".sample"), contents = samples.map(contentOf);
all(".tree").forEach((holder, at) => drawTree(holder, data.trees[at]));
samples.forEach(listen);
if (samples.length) filterable(document.getElementById("samples"), samples, (at) => contents[at]);
