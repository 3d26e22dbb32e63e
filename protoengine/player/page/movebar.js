// The actions, and the chips for the arguments that are not squares.

import { byId, el, redraw, spaced, titled } from "./dom.js";
import { NO_OFFER } from "./draft.js";
import { advise } from "./hint.js";
import { shown } from "./link.js";

export function showMoveBar(hand) {
  const { mayMove } = shown.frame;
  const actions = hand.drafts.map((draft) => ({
    ...draft.action,
    isTool: draft.roles.length > 0,
    isChosen: draft === hand.draft,
    isIdle: draft.offer.moves?.length === 0,
  }));
  redraw(byId("actions"), [actions, mayMove], () =>
    actions.map((action, n) =>
      el(
        "button",
        {
          className: `${action.isTool ? "tool" : "act"}${action.isIdle ? " idle" : ""}`,
          title: `${action.about || titled(action.name)} (${n + 1})`,
          ariaPressed: action.isTool ? String(action.isChosen) : null,
          disabled: !mayMove,
          onclick: () => hand.take(hand.drafts[n]),
        },
        titled(action.name),
      ),
    ),
  );
  const rows = hand.draft ? argumentRows(hand.draft) : [];
  const isWaiting = hand.draft?.offer === NO_OFFER;
  // The bar keeps its height between seats, so the board does not jump, but not the last seat's chips.
  const box = byId("arguments");
  box.style.minHeight = isWaiting ? `${box.offsetHeight}px` : "";
  redraw(box, isWaiting ? [] : rows, (shownRows) => shownRows.map((row) => argumentRow(hand, row)));
  advise(mayMove ? advice(hand) : "");
}

function argumentRows(draft) {
  return draft.action.arguments.flatMap(({ name, role, family }, place) => {
    if (role === "square") return [];
    const isHeld = draft.isHeld(place);
    const possible =
      role === "direction"
        ? null
        : draft.options(place, isHeld ? draft.picked.slice(0, place) : draft.picked);
    const chips = draft.offer.chips[place]?.map(([code, label]) => [
      code,
      label,
      possible?.has(code) ?? true,
    ]);
    return [{ name, role, family, place, chips, picked: draft.picked[place] }];
  });
}

function argumentRow(hand, row) {
  const chip = ([code, label, isPossible]) =>
    el(
      "button",
      {
        className: isPossible ? "chip" : "chip idle",
        ariaPressed: String(code === row.picked),
        onclick: () => hand.pick(row.place, code),
        onpointerenter: () => hand.aim(hand.draft.picked.with(row.place, code)),
        onpointerleave: () => hand.changed(),
      },
      spaced(label),
    );
  const rotate =
    row.role === "direction" &&
    el("button", { className: "chip quiet", onclick: () => hand.rotate(1) }, "↻ Rotate");
  return el(
    "div",
    { className: "argument", role: "group", ariaLabel: titled(row.name) },
    el("span", { className: "label" }, titled(row.name)),
    el("div", { className: "row" }, row.chips ? row.chips.map(chip) : numberField(hand, row), rotate),
  );
}

// A decimal's code counts millionths.
function numberField(hand, { name, family, place, picked }) {
  const scale = family === "decimal" ? 1e6 : 1;
  const field = el("input", { type: "number", step: 1 / scale, required: true, ariaLabel: titled(name) });
  field.value = picked === null ? "" : picked / scale;
  const choose = () => field.reportValidity() && hand.pick(place, Math.round(field.valueAsNumber * scale));
  field.onkeydown = (event) => {
    if (event.key === "Enter") choose();
  };
  return [field, el("button", { className: "chip", onclick: choose }, "OK")];
}

function advice({ draft, drafts }) {
  if (!draft || draft.offer.moves?.length === 0) {
    const open = drafts.filter(({ offer }) => offer.moves?.length).map(({ action }) => spaced(action.name));
    if (open.join() === "wait") return "Step plays one turn, and Run keeps going.";
    return open.length ? `You can ${open.join(" or ")}.` : "";
  }
  const { about, arguments: parts } = draft.action;
  const next = draft.nextSquare ?? draft.picked.indexOf(null);
  if (!parts[next]) return about;
  const name = spaced(parts[next].name);
  const place = { square: "square", hex: "hex", graph: "station" }[
    shown.game.boards[parts[next].board]?.shape
  ];
  let words = place
    ? `Click a ${place}${draft.squares.length > 1 ? ` for “${name}”` : ""}`
    : `Choose ${parts.length > 1 ? `the ${name}` : "one"}`;
  if (draft.offer.landings.length) words += ", or click the board";
  if (draft.paints && shown.game.seats.length === 1) words += ", or drag across several";
  if (draft.direction >= 0) words += "; R or a right click rotates";
  return `${about ? `${about.replace(/\.$/, "")}. ` : ""}${words}.`;
}
