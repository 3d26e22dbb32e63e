// A move being put together, one argument at a time. It knows the legal moves, and nothing of the page.

// `moves` is null when they are not listed, being too many or not yet known.
export const NO_OFFER = { moves: null, chips: [], landings: [] };

export class Draft {
  constructor(action, picked = []) {
    this.action = action;
    this.roles = action.arguments.map(({ role }) => role);
    this.picked = this.roles.map((_, place) => picked[place] ?? null);
    this.squares = this.roles.flatMap((role, place) => (role === "square" ? [place] : []));
    this.direction = this.roles.indexOf("direction");
    this.offer = NO_OFFER;
  }

  forget() {
    this.offer = NO_OFFER;
    this.picked = this.picked.map((code, place) => (place === this.direction ? code : null));
  }

  // A direction, or a value that comes before a square, is held like a tool: it stays from move to move.
  isHeld(place) {
    return place === this.direction || (this.roles[place] !== "square" && place < this.squares.at(-1));
  }

  get nextSquare() {
    return this.squares.find((place) => this.picked[place] === null);
  }

  get paints() {
    const isReady = (code, place) => this.squares.includes(place) || (this.isHeld(place) && code !== null);
    return this.squares.length === 1 && this.direction < 0 && this.picked.every(isReady);
  }

  // `mustMove` swaps a held value that can no longer be played for one that can.
  receive(offer, mustMove) {
    this.offer = offer;
    this.picked.forEach((code, place) => {
      if (!this.isHeld(place)) return;
      const possible = this.options(place, this.picked.slice(0, place));
      const listed = offer.chips[place]?.map(([chip]) => chip) ?? [code];
      const isSpent = mustMove && place !== this.direction && possible?.size && !possible.has(code);
      if (isSpent || !listed.includes(code)) {
        this.picked[place] = listed.find((chip) => possible?.has(chip)) ?? listed[0] ?? null;
      }
    });
  }

  matching(codes) {
    return this.offer.moves?.filter((move) =>
      codes.every((code, place) => code === null || code === move[place]),
    );
  }

  // The values of one argument that fit the others; undefined if the moves are not listed.
  options(place, codes = this.picked) {
    const moves = this.matching(codes.map((code, other) => (other === place ? null : code)));
    return moves && new Set(moves.map((move) => move[place]));
  }

  without(place) {
    return place < 0 ? this.picked : this.picked.with(place, null);
  }

  // The whole move that `codes` stand for, if they leave no choice. Squares are never guessed.
  completed(codes) {
    if (!codes.includes(null)) return codes;
    if (!this.squares.length || this.squares.some((place) => codes[place] === null)) return null;
    const moves = this.matching(codes);
    return moves?.length === 1 ? moves[0] : null;
  }

  // The codes after a click on a square, or null if that board has no part in this move.
  withSquare(board, square, column) {
    if (!this.squares.length) return this.landing(board, square, column);
    const isOnBoard = (place) => this.action.arguments[place].board === board;
    const [first] = this.squares;
    const again = this.picked.map((code, place) => (this.isHeld(place) ? code : null)).with(first, square);
    if (this.nextSquare === undefined || !isOnBoard(this.nextSquare)) return isOnBoard(first) ? again : null;
    const onward = this.picked.with(this.nextSquare, square);
    const startsAgain = isOnBoard(first) && !this.matching(onward)?.length && this.matching(again)?.length;
    return startsAgain ? again : onward;
  }

  landing(board, square, column) {
    const { landings, moves } = this.offer;
    const found = (fits) => moves?.filter((_, n) => landings[n]?.[0] === board && fits(landings[n][1])) ?? [];
    const [exact] = found((other) => other === square);
    const inLine = found((other) => column(other) === column(square));
    const isOnePerColumn = new Set(landings.map(([, other]) => column(other))).size === landings.length;
    return (
      exact ?? (isOnePerColumn && this.action.arguments[0].family === "whole" ? inLine[0] : null) ?? null
    );
  }

  rotate(by) {
    const count = this.action.arguments[this.direction].steps.length;
    this.picked[this.direction] = (((this.picked[this.direction] ?? 1) - 1 + by + count) % count) + 1;
  }

  clear() {
    this.picked = this.picked.map((code, place) => (this.isHeld(place) ? code : null));
  }
}
