// What dnlg will make of a `say`, so that a mistake shows while it is typed.

const PART = /\{\{|\}\}|\{([^{}]*)\}|[{}]/g;
const UNPRINTABLE = /[\0-\x08\x0e-\x1f\p{Surrogate}⟦⟧⟪⟫]/u;
const NOT_FOR_YAML = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;

const letters = (say) => say.trim().replace(/^./u, (first) => first.toLowerCase()).replace(/\.$/, "").replace(/\s/g, "");
const rewrites = (say, listed) => Boolean(say.trim()) && letters(say) !== letters(listed);
const slotsIn = (say) => [...say.matchAll(PART)].map((part) => part[1]?.trim()).filter(Boolean);
const fieldKey = (name) => name.normalize("NFC").replace(/(@\d+)?(#\d+)?$/, "").replace(/[\s_.-]/g, "").toLowerCase();

// A JSON string is a YAML one, but for a few characters.
function quoted(say) {
  return JSON.stringify(say).replace(NOT_FOR_YAML, (each) => `\\u${each.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

function problemWith(say, phrase, fields) {
  const stray = [...say.matchAll(PART)].find((part) => !["{{", "}}"].includes(part[0]) && !part[1]?.trim());
  if (stray) return `Stray ${stray[0]}. Write a slot as {field}, and a brace itself twice.`;
  if (UNPRINTABLE.test(say)) return "It has a character that no text can hold.";
  if (!say.trim()) return "It is empty. To do without the phrase, undo this and ban it.";
  if (phrase.needs_slot && !slotsIn(say).length) return "It needs a {field}, since its entry has no condition.";
  const known = new Set([...fields, ...slotsIn(phrase.listed)].map(fieldKey));
  const unknown = fields.length && slotsIn(say).find((slot) => !known.has(fieldKey(slot)));
  if (!unknown) return "";
  const alike = fields.filter((name) => fieldKey(name).startsWith(fieldKey(unknown).slice(0, 2)));
  const offered = (alike.length ? alike : fields).map((name) => `{${name}}`);
  return `{${unknown}} names no field. Try ${offered.slice(0, 12).join(", ")}${offered.length > 12 ? ", …" : "."}`;
}
