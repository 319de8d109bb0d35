// Search, filters and sources. Strings become text nodes only, never markup.

const data = JSON.parse(document.getElementById("data").textContent);
const ofTrees = document.body.dataset.kind === "trees";
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

function element(name, ...children) {
  const made = document.createElement(name);
  made.append(...children);
  return made;
}

const named = (text) => element("b", element("bdi", text));

function describeFragment(id) {
  const [count, rows] = data.fragments[id] ?? [0, []];
  const seen = count ? `, seen ${count === 1 ? "once" : `${count.toLocaleString("en")} times`} in training` : "";
  const cited = element("dl");
  cited.className = "pairs";
  for (const [name, text] of rows.map((at) => data.rows[at])) {
    cited.append(element("dt", element("bdi", name)), element("dd", element("bdi", text)));
  }
  const flag = element("code", `--ban ${id}`);
  const ban = element("p", "To stop using it, generate with ", flag, ". No retraining is needed.");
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
  const learned = fragment ? describeFragment(fragment) : [];
  const [kind, reason] = (support ?? "").split(/: (.*)/);
  if (kind === "computed") return [element("p", "Computed as ", element("code", reason), "."), ...learned];
  const because = reason?.startsWith("because ") ? [element("p", "Written ", reason, ".")] : [];
  if (is("value")) return [element("p", "The value of the field ", named(field ?? ""), " in this row."), ...because, ...learned];
  if (is("fallback")) {
    const of = field ? ["the field ", named(field)] : ["a field"];
    return [element("p", "Plain wording, made from the name of ", ...of, ". To improve it, train on a few texts that say it.")];
  }
  const says = field ? [element("p", "Says the field ", named(field), ".")] : [];
  says.push(...because, ...(SUPPORTS[kind] ? [element("p", SUPPORTS[kind])] : []));
  if (fragment) return [...says, ...learned];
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

function filterable(cards) {
  const search = document.getElementById("search"), buttons = all(".filters button");
  const fold = (text) => text.normalize("NFKD").replace(/\p{Diacritic}/gu, "").toLowerCase();
  const contents = cards.map((card) => {
    const fragments = all("[data-fragment]", card).map((span) => span.dataset.fragment);
    return fold([...all("h3, .text, .facts dd", card).map((part) => part.textContent), ...fragments].join("\n"));
  });
  let status = "";
  const update = () => {
    const words = fold(search.value).split(/\s+/);
    cards.forEach((card, at) => {
      card.hidden = (status && card.dataset.status !== status) || !words.every((word) => contents[at].includes(word));
    });
    const shown = cards.filter((card) => !card.hidden).length;
    document.getElementById("shown").textContent = `${shown} of ${cards.length} shown`;
    document.getElementById("nothing").hidden = shown > 0;
  };
  search.addEventListener("input", update);
  for (const button of buttons) {
    button.addEventListener("click", () => {
      status = button.value;
      for (const other of buttons) other.setAttribute("aria-pressed", other === button);
      update();
    });
  }
  update();
}

all(".tree").forEach((holder, at) => drawTree(holder, data.trees[at]));
all(".sample").forEach(listen);
if (all(".sample").length) filterable(all(".sample"));
