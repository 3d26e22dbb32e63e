// The flowchart beside the board, with the path that this turn took and what each box changed.

import { byId, el, redraw } from "./dom.js";
import { on, shown } from "./link.js";
import { recall, remember } from "./memory.js";

const NOTE_LETTER_WIDTH = 6.3;
const TALLEST_DETAILED = 760;
let lit;

const parse = (text) => new DOMParser().parseFromString(text, "image/svg+xml").documentElement;

function showChart() {
  const { charts, name } = shown.game;
  const isShort = Number(parse(charts.full).getAttribute("height")) <= TALLEST_DETAILED;
  byId("detailed").checked = recall("detailed", isShort);
  redraw(byId("chart"), charts[byId("detailed").checked ? "full" : "brief"], parse);
  byId("chart").ariaLabel = `Flowchart of ${name}`;
  lit = undefined;
}

function showPath({ path, turn }) {
  if (!path && lit === null) return;
  lit = path;
  const keys = new Set(path?.keys);
  const boxes = new Map(path?.boxes.map((box) => [String(box.id), box]));
  for (const part of byId("chart").querySelectorAll("[data-key]")) {
    const isLit = keys.has(part.dataset.key);
    part.classList.toggle("lit", isLit);
    // Arrows share stretches, and the lit one has to be on top.
    if (isLit && part.matches(".arrow")) part.parentNode.append(part);
    const note = part.querySelector(".note");
    if (!note) continue;
    note.textContent = isLit ? summary(boxes.get(part.dataset.box), part.querySelector(".outline")) : "";
    if (isLit) boxes.delete(part.dataset.box);
  }
  byId("chart").classList.toggle("traced", Boolean(path));
  redraw(byId("changes"), [path?.boxes, path && turn], () => changes(path, turn));
}

function summary(box, outline) {
  if (!box) return "";
  const room = outline.getAttribute("width") / NOTE_LETTER_WIDTH - 4;
  const total = box.changes.length + box.more;
  const opening = box.times > 1 ? `✓ ×${box.times}  ` : "✓ ";
  for (let count = box.changes.length; count > 0; count--) {
    const text = `${opening}${box.changes.slice(0, count).join(", ")}${count < total ? `, +${total - count}` : ""}`;
    if (text.length <= room) return text;
  }
  return total ? `${opening}${total} ${total > 1 ? "changes" : "change"}` : opening;
}

function changes(path, turn) {
  if (!path) return el("p", { className: "empty" }, "Stop, or slow down, to see the path that each turn takes.");
  const boxes = path.boxes.filter((box) => box.changes.length);
  const entry = ({ id, title, changes, more }) =>
    el(
      "div",
      { onpointerenter: () => byId("chart").querySelector(`[data-box="${id}"]`)?.classList.add("sought"), onpointerleave: unseek },
      el("dt", {}, title),
      el("dd", {}, changes.map((change) => el("span", {}, change)), more > 0 && el("em", {}, `and ${more} more`)),
    );
  return [
    el("h2", {}, turn ? `What turn ${turn} changed` : "What the setup changed"),
    boxes.length ? el("dl", {}, boxes.map(entry)) : el("p", { className: "empty" }, "Nothing that you can see"),
  ];
}

function unseek() {
  byId("chart").querySelector(".sought")?.classList.remove("sought");
}

export function startChart() {
  byId("detailed").onchange = (event) => {
    remember("detailed", event.target.checked);
    showChart();
    showPath(shown.frame);
  };
  on("game", showChart);
  on("frame", showPath);
}
