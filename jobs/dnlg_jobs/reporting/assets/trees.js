"use strict";
// Trees are laid out here, since only the browser knows how wide a word is in the reader's fonts.

const GAP = 8, PADDING = 7, LINE = 16, DROP = 40, WRAP = 170, SMALLEST = 0.8;
const ruler = document.createElement("canvas").getContext("2d");
const family = getComputedStyle(document.body).fontFamily;

function measure(text, size) {
  ruler.font = `${size}px ${family}`;
  return ruler.measureText(text).width;
}

function wrapped(text) {
  const lines = [];
  for (const word of text.split(" ")) {
    if (lines.length && measure(`${lines.at(-1)} ${word}`, 13) <= WRAP) lines.push(`${lines.pop()} ${word}`);
    else lines.push(word);
  }
  return lines;
}

function shape(name, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  made.append(...children);
  return made;
}

// Sets subtrees side by side, as close as their outlines allow. An outline has [left, right] for each level.
function pack(nodes) {
  const outline = [];
  for (const node of nodes) {
    const own = outlineOf(node);
    const needs = own.slice(0, outline.length).map(([left], level) => outline[level][1] + GAP - left);
    node.offset = Math.max(0, ...needs);
    own.forEach(([left, right], level) => {
      outline[level] = [outline[level]?.[0] ?? left + node.offset, right + node.offset];
    });
  }
  const middle = nodes.length && nodes.at(-1).offset / 2;
  for (const node of nodes) node.offset -= middle;
  return outline.map(([left, right]) => [left - middle, right - middle]);
}

function outlineOf(node) {
  const half = Math.max(node.width, measure(node.relation, 10.5)) / 2;
  return [[-half, half], ...pack(node.children)];
}

function drawNode(node) {
  const { x, y, width, height } = node;
  const box = shape("g", { "data-key": node.key }, shape("rect", { x: x - width / 2, y, width, height, rx: 6 }));
  node.lines.forEach((line, at) => box.append(shape("text", { x, y: y + LINE * (at + 1) + 1 }, line)));
  if (node.small) box.append(shape("text", { x, y: y + height - 6, class: "small" }, node.small));
  return box;
}

function drawEdge(parent, child) {
  const top = parent.y + parent.height, bend = child.y - DROP + 11;
  return shape("path", { d: `M${parent.x} ${top}V${bend}H${child.x}V${child.y}` });
}

// Each box is [the parent's position or -1, relation, label, small print, key].
function drawTree(holder, boxes) {
  const nodes = boxes.map(([parent, relation, label, small, key]) => {
    const lines = wrapped(label);
    const width = Math.max(measure(small, 10.5), ...lines.map((line) => measure(line, 13))) + 2 * PADDING;
    const height = LINE * lines.length + (small ? 21 : 8);
    return { parent, relation, label, lines, small, key, width, height, children: [] };
  });
  const roots = [];
  for (const node of nodes) (nodes[node.parent]?.children ?? roots).push(node);
  const edges = pack(roots).flat();
  const left = Math.min(...edges) - 2, width = Math.max(...edges) + 2 - left;

  let y = 2;
  for (let level = roots; level.length; level = level.flatMap((node) => node.children)) {
    for (const node of level) Object.assign(node, { x: (nodes[node.parent]?.x ?? 0) + node.offset, y });
    y += Math.max(...level.map((node) => node.height)) + DROP;
  }

  const hung = nodes.filter((node) => nodes[node.parent]);
  const spoken = (node) =>
    `${node.relation} ${node.label}${node.children.length ? ` (${node.children.map(spoken).join(",")})` : ""}`;
  const svg = shape(
    "svg",
    { viewBox: `${left} 0 ${width} ${y - DROP + 2}`, role: "img", "aria-label": roots.map(spoken).join(";") },
    ...hung.map((node) => drawEdge(nodes[node.parent], node)),
    ...hung.map((node) => shape("text", { x: node.x, y: node.y - 9, class: "relation" }, node.relation)),
    ...nodes.map(drawNode),
  );
  // A wide tree shrinks a little, and then scrolls.
  Object.assign(svg.style, { maxWidth: `${width}px`, minWidth: `${width * SMALLEST}px` });
  holder.append(svg);
}
