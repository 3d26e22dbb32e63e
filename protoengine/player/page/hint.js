// The line under the move bar: what to do next, or why something was refused.

import { byId, el, redraw } from "./dom.js";

const REFUSAL_MILLISECONDS = 6000;
const lines = { refusal: "", warning: "", advice: "" };
let timer;

function draw() {
  redraw(byId("hint"), lines, ({ refusal, warning, advice }) => {
    if (refusal) return el("span", { className: "refusal" }, `✕ ${refusal}`);
    return warning ? el("span", { className: "warning" }, `✕ ${warning}`) : advice;
  });
}

export function advise(advice) {
  lines.advice = advice;
  draw();
}

// About the move being pointed at, which has not been tried.
export function warn(warning = "") {
  lines.warning = warning;
  draw();
}

export function report({ refusal = "", isError }) {
  lines.refusal = refusal;
  clearTimeout(timer);
  if (refusal && !isError) timer = setTimeout(() => report({}), REFUSAL_MILLISECONDS);
  draw();
}
