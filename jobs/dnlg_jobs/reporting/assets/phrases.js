// The list of phrases. A download is the file's own pieces, with the changed values in their holes.

// Returns, by a phrase's id, a way to go to it.
function review(section, { phrases, pieces, fields, estimated_from }) {
  const part = (name) => section.querySelector(`.${name}`);
  const items = phrases.map((phrase) => ({ phrase, say: phrase.say, use: phrase.use, card: cardOf(phrase) }));
  const isEdited = (item) => item.say !== item.phrase.say;
  const approvable = () => items.filter(({ card, phrase }) => !card.hidden && card.dataset.status === "unread" && phrase.holes.use);
  const choices = (item) => JSON.stringify([item.say, item.use]);
  const unsaved = () => items.filter((item) => choices(item) !== item.saved).length;

  function cardOf(phrase) {
    const card = section.querySelector("template").content.firstElementChild.cloneNode(true);
    const fill = (name, text) => {
      card.querySelector(`.${name} bdi`).textContent = text;
      card.querySelector(`.${name}`).hidden = !text;
    };
    const rows = phrase.rows ? `${estimated_from ? "≈ " : ""}${counted(phrase.rows, "row")}` : "not in these rows";
    card.id = `phrase-${phrase.id}`;
    fill("rows", phrase.rows === null ? "" : rows);
    fill("id", phrase.id);
    fill("condition", phrase.condition);
    fill("example", phrase.example);
    fill("was", phrase.say);
    card.querySelector("textarea").ariaLabel = `Wording of ${phrase.id}`;
    card.querySelector("textarea").setAttribute("aria-describedby", (card.querySelector(".problem").id = `problem-${phrase.id}`));
    card.querySelector(".verdict").ariaLabel = phrase.say || phrase.id;
    card.querySelector("textarea").readOnly = !phrase.holes.say;
    card.querySelector(".verdict").hidden = !phrase.holes.use;
    card.querySelector(".locked").hidden = Boolean(phrase.holes.use) || !pieces.length;
    return card;
  }

  function statusOf({ phrase, say, use }) {
    if (use === "no") return "banned";
    if (rewrites(say, phrase.listed)) return "rewritten";
    return use === "approved" || phrase.own ? "approved" : "unread";
  }

  // A card that leaves the filter stays until the filter changes, so that the reader keeps their place.
  function draw(item) {
    const { card, phrase, say, use } = item, status = statusOf(item);
    const box = card.querySelector("textarea"), badge = card.querySelector(".state");
    item.problem = isEdited(item) ? problemWith(say, phrase, fields) : "";
    item.content = searchable(say, phrase.listed, phrase.id, phrase.condition, phrase.example);
    card.dataset.status = status;
    box.parentElement.dataset.say = say;
    if (box.value !== say) box.value = say;
    box.ariaInvalid = Boolean(item.problem);
    badge.textContent = phrase.own && status === "approved" ? "your own" : status;
    card.querySelector(".needed").hidden = !(phrase.needed && status === "unread");
    card.querySelector(".problem").textContent = item.problem;
    card.querySelector(".was").hidden = !isEdited(item);
    card.querySelector("[value=approved]").hidden = phrase.own;
    for (const button of all(".verdict button", card)) button.ariaPressed = button.value === use;
  }

  function summarise() {
    const unread = items.filter(({ card }) => card.dataset.status === "unread").length;
    part("left").textContent = unread ? `${unread.toLocaleString("en")} left to read` : "Nothing left to read";
    if (!pieces.length) return;
    const mistakes = items.filter((item) => item.problem).length;
    part("approve-all").disabled = !approvable().length;
    part("unsaved").textContent = unsaved() ? `${counted(unsaved(), "change")} to download` : "";
    part("mistakes").textContent = mistakes ? `${counted(mistakes, "mistake")} to mend` : "";
    part("mistakes").hidden = !mistakes;
  }

  function change(changed, values) {
    for (const item of changed) draw(Object.assign(item, values));
    summarise();
  }

  function goTo({ card }) {
    if (card.hidden) showAll();
    card.scrollIntoView({ block: "center" });
    card.querySelector("textarea").focus({ preventScroll: true });
  }

  function download() {
    const text = [...pieces];
    const put = ([at, before], value) => (text[at] = before + value);
    for (const item of items) {
      if (isEdited(item)) put(item.phrase.holes.say, quoted(item.say));
      if (item.use !== item.phrase.use) put(item.phrase.holes.use, item.use);
    }
    const href = URL.createObjectURL(new Blob([text.join("")], { type: "application/yaml" }));
    Object.assign(element("a"), { href, download: "wording.yaml" }).click();
    for (const item of items) item.saved = choices(item);
    summarise();
  }

  for (const item of items) {
    const { card, phrase } = item, box = card.querySelector("textarea");
    item.saved = choices(item);
    box.addEventListener("input", () => change([item], { say: box.value }));
    box.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && !event.isComposing) event.preventDefault(); // a `say` is one line
    });
    card.querySelector(".undo").addEventListener("click", () => {
      change([item], { say: phrase.say });
      box.focus();
    });
    for (const button of all(".verdict button", card)) {
      button.addEventListener("click", () => change([item], { use: item.use === button.value ? "yes" : button.value }));
    }
    draw(item);
  }
  const cards = items.map((item) => item.card);
  part("phrases").append(...cards);
  const showAll = filterable(section, cards, (at) => items[at].content, summarise);
  if (pieces.length) {
    part("approve-all").addEventListener("click", () => change(approvable(), { use: "approved" }));
    part("mistakes").addEventListener("click", () => goTo(items.find((item) => item.problem)));
    part("download").addEventListener("click", download);
    // The buttons are past every phrase, which is too far for Tab.
    part("phrases").addEventListener("keydown", (event) => {
      if (event.key === "Escape" && !event.isComposing) part("download").focus();
    });
    addEventListener("beforeunload", (event) => unsaved() && event.preventDefault());
  }
  return new Map(items.map((item) => [item.phrase.id, () => goTo(item)]));
}

const jumps = data.review?.phrases.length ? review(document.getElementById("wording"), data.review) : new Map();
