// What the samples and the phrases share. Strings become text nodes only, never markup.

const data = JSON.parse(document.getElementById("data").textContent);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const searchable = (...texts) => texts.join("\n").normalize("NFKD").replace(/\p{Diacritic}/gu, "").toLowerCase();

function element(name, ...children) {
  const made = document.createElement(name);
  made.append(...children);
  return made;
}

// Hides the cards that a section's search and filters do not match, and returns a way to show them all again.
function filterable(section, cards, contentOf, changed = () => {}) {
  const search = section.querySelector("[type=search]"), buttons = all(".filters button", section);
  let status = "";
  const update = () => {
    const words = searchable(search.value).split(/\s+/);
    for (const button of buttons) button.setAttribute("aria-pressed", button.value === status);
    cards.forEach((card, at) => {
      const content = contentOf(at);
      card.hidden = (status && card.dataset.status !== status) || !words.every((word) => content.includes(word));
    });
    const shown = cards.filter((card) => !card.hidden).length;
    section.querySelector(".shown").textContent = `${shown.toLocaleString("en")} of ${cards.length.toLocaleString("en")} shown`;
    section.querySelector(".nothing").hidden = shown > 0;
    changed();
  };
  search.addEventListener("input", update);
  for (const button of buttons) {
    button.addEventListener("click", () => {
      status = button.value;
      update();
    });
  }
  update();
  return () => {
    search.value = status = "";
    update();
  };
}
