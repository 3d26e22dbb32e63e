// Making moves by pointing: turns what happens on the boards and the move bar into drafts and commands.

import { Draft } from "./draft.js";
import { report, warn } from "./hint.js";
import { latestOnly, pause, send, shown } from "./link.js";
import { recall, remember } from "./memory.js";
import { hold, running } from "./transport.js";

const NO_PREVIEW = { repaints: [], refusal: "" };

export class Hand {
  constructor(onChange) {
    this.onChange = onChange;
    this.refreshOffers = latestOnly(() => this.fetchOffers());
    this.preview = latestOnly((codes) => this.fetchPreview(codes));
    this.flush = latestOnly(() => this.sendStroke());
  }

  newGame(game) {
    const kept = recall("draft", {});
    this.drafts = game.actions.map(
      (action) => new Draft(action, action.name === kept.name ? kept.picked : []),
    );
    this.drafts.forEach((draft) => draft.clear());
    const tools = this.drafts.filter((draft) => draft.roles.length);
    this.draft = tools.find((draft) => draft.action.name === kept.name) ?? tools[0];
    this.pointed = this.stroke = null;
    this.previewed = NO_PREVIEW;
  }

  newFrame(frame) {
    if (frame.turn !== this.turn && (!running || frame.player !== this.seat)) this.draft?.clear();
    if (this.stroke && frame.player !== this.stroke.seat) this.release();
    // One seat's choices are none of the next one's business.
    if (frame.player !== (this.seat ?? frame.player) || !frame.mayMove)
      this.drafts.forEach((draft) => draft.forget());
    [this.turn, this.seat] = [frame.turn, frame.player];
    this.previewed = NO_PREVIEW;
    if (frame.mayMove) this.refreshOffers();
    else warn();
    this.onChange();
  }

  // Listing moves gets at most a tenth of a running game's time.
  async fetchOffers() {
    const started = performance.now();
    const { offers } = await send({ do: "offers" });
    if (!offers) return;
    const canPlay = (offer) => offer.moves?.length !== 0;
    const mustMove = !shown.game.actions.some(({ name }, n) => name === "wait" && canPlay(offers[n]));
    const wasOpen = this.draft?.offer.moves?.length > 0;
    this.drafts.forEach((draft, n) => draft.receive(offers[n], mustMove));
    if (this.draft && !canPlay(this.draft.offer)) {
      // Where waiting is allowed, only the first action is taken up unasked: another might undo things.
      const tools = this.drafts.filter((draft) => draft.roles.length);
      const others = mustMove ? tools : tools.slice(0, wasOpen ? 1 : 0);
      this.draft = others.find((draft) => canPlay(draft.offer)) ?? this.draft;
    }
    this.changed();
    if (running) await pause(Math.min(1000, 9 * (performance.now() - started)));
  }

  changed() {
    if (this.draft && shown.game.seats.length === 1) {
      remember("draft", { name: this.draft.action.name, picked: this.draft.picked });
    }
    this.aim(this.pointed && this.codesAt(this.pointed.board, this.pointed.square));
  }

  aim(codes) {
    this.aimed = shown.frame.mayMove && codes && !this.stroke ? this.draft.completed(codes) : null;
    if (this.aimed) this.preview(this.aimed);
    else {
      this.previewed = NO_PREVIEW;
      warn();
    }
    this.onChange();
  }

  async fetchPreview(codes) {
    if (!shown.traced) return;
    const answer = await send({ do: "preview", name: this.draft.action.name, moves: [codes] });
    if (codes !== this.aimed) return;
    // The square that was just played is bound to be refused now, which is no news.
    this.previewed = this.pointed?.wasPlayed ? NO_PREVIEW : { ...NO_PREVIEW, ...answer };
    warn(this.previewed.refusal);
    this.onChange();
  }

  codesAt(board, square) {
    return this.draft?.withSquare(board.index, square, (other) => board.grid.point(other)[0]);
  }

  point(board, square) {
    this.pointed = square ? { board, square } : null;
    this.changed();
  }

  // A finger cannot hover, so where there is something to rotate its first tap only previews.
  choose(board, square, wasSeen) {
    if (!this.draft || (!wasSeen && this.draft.direction >= 0)) return;
    const isPicked = this.draft.squares.some((place) => this.draft.picked[place] === square);
    if (isPicked && !this.draft.options(this.draft.nextSquare)?.has(square)) return this.cancel();
    const codes = this.codesAt(board, square);
    if (codes) this.advance(codes);
  }

  pick(place, code) {
    if (!this.draft.isHeld(place)) return this.advance(this.draft.picked.with(place, code));
    this.draft.picked[place] = code;
    report({});
    this.changed();
  }

  async advance(codes) {
    const { draft } = this;
    if (!shown.frame.mayMove) return;
    const move = draft.completed(codes);
    this.attempt = codes;
    if (move) return this.play(draft, move);
    if (draft.matching(codes)?.length === 0) {
      // The list may be a turn behind, so the server has the last word.
      const answer = await send({ do: "why_not", name: draft.action.name, begun: codes });
      if (codes !== this.attempt) return;
      if (answer.refusal !== "") return report(answer);
    }
    draft.picked = codes;
    report({});
    this.changed();
  }

  async play(draft, ...moves) {
    const { pointed } = this;
    const answer = await send({ do: "move", seat: this.seat, name: draft.action.name, moves });
    if (!answer.refusal) {
      draft.clear();
      if (pointed) pointed.wasPlayed = true;
    }
    report(answer);
    this.changed();
  }

  // An action with no arguments is played at once.
  take(draft) {
    if (!draft || !shown.frame.mayMove) return;
    if (!draft.roles.length) return this.play(draft, []);
    this.cancel();
    this.draft = draft;
    this.changed();
  }

  cancel() {
    this.draft?.clear();
    report({});
    this.changed();
  }

  rotate(by) {
    if (!(this.draft?.direction >= 0)) return false;
    this.draft.rotate(by);
    if (this.pointed) this.pointed.wasPlayed = false;
    report({});
    this.changed();
    return true;
  }

  press(board, square) {
    const codes = shown.frame.mayMove && this.draft?.paints && this.codesAt(board, square);
    if (!codes) return false;
    const onMarked = Boolean(board.look(square)[0]);
    this.stroke = { seat: this.seat, onMarked, seen: new Set([square]), waiting: [] };
    hold(true);
    this.play(this.draft, codes);
    return true;
  }

  // A stroke that began on an empty square passes over marked ones, and the other way round.
  drag(board, squares) {
    const { stroke } = this;
    for (const square of stroke ? squares : []) {
      if (!stroke.seen.has(square) && Boolean(board.look(square)[0]) === stroke.onMarked) {
        stroke.waiting.push(this.codesAt(board, square));
      }
      stroke.seen.add(square);
    }
    this.flush();
  }

  async sendStroke() {
    const moves = this.stroke?.waiting.splice(0);
    if (moves?.length)
      await send({ do: "move", seat: this.stroke.seat, name: this.draft.action.name, moves });
  }

  release() {
    this.sendStroke();
    this.stroke = null;
    hold(false);
  }

  overlay(board) {
    const { draft } = this;
    const nothing = { legal: [], turnable: [], picked: [], repaints: [], paints: false };
    if (!draft || !shown.frame.mayMove) return nothing;
    const isHere = (place) => draft.action.arguments[place]?.board === board;
    const options = (codes) =>
      (isHere(draft.nextSquare) && draft.options(draft.nextSquare, codes)) || new Set();
    const landings = draft.offer.landings.flatMap(([where, square]) => (where === board ? [square] : []));
    const legal = new Set([...options(draft.picked), ...landings]);
    const isPointed =
      this.pointed?.board.index === board && this.codesAt(this.pointed.board, this.pointed.square);
    return {
      // Where every square is legal, saying so would only hide the board.
      legal: legal.size === shown.game.boards[board].size ? [] : legal,
      turnable: [...options(draft.without(draft.direction))].filter((square) => !legal.has(square)),
      picked: draft.squares
        .filter(isHere)
        .map((place) => draft.picked[place])
        .filter(Boolean),
      repaints: this.previewed.repaints.filter(([where]) => where === board),
      pointed: isPointed ? this.pointed.square : 0,
      isRefused: Boolean(this.previewed.refusal),
      step: draft.action.arguments[draft.direction]?.steps[draft.picked[draft.direction] - 1],
      paints: draft.paints && shown.game.seats.length === 1,
    };
  }
}
