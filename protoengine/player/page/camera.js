// Which part of a board is on show, and how large.

const LARGEST_SQUARE = 128;
const AXES = 22;
const SURROUND = 3;

export class Camera {
  constructor(grid) {
    this.grid = grid;
    this.whole = this.box = grid.around(grid.shape === "square" ? [1, grid.size] : grid.all());
    this.hasAxes = grid.shape === "square" && grid.size > 9;
    this.canZoom = grid.shape === "square" && Math.max(grid.width, grid.height) > 16;
  }

  // The box moves only when the squares in use come near its edge or leave much of it empty.
  follow(squares) {
    const used = squares && this.grid.around(squares);
    if (!used) {
      this.box = this.whole;
      return;
    }
    const [least, most] = [this.grown(used, SURROUND - 1), this.grown(used, 2 * SURROUND)];
    if (!holds(this.box, least) || !holds(most, this.box)) this.box = this.grown(used, SURROUND);
  }

  grown(box, by) {
    return {
      left: Math.max(this.whole.left, box.left - by),
      top: Math.max(this.whole.top, box.top - by),
      right: Math.min(this.whole.right, box.right + by),
      bottom: Math.min(this.whole.bottom, box.bottom + by),
    };
  }

  // In units, with room for the squares on the edge.
  get size() {
    const edge = { square: 1, hex: 1.2, graph: 3.6 * this.grid.radius }[this.grid.shape];
    return [this.box.right - this.box.left + edge, this.box.bottom - this.box.top + edge];
  }

  fit(width, height) {
    const margin = this.hasAxes ? AXES : 0;
    const [across, down] = this.size;
    const scale = Math.min((width - margin - 4) / across, (height - margin - 4) / down, LARGEST_SQUARE);
    this.scale = scale > 6 ? Math.floor(scale) : Math.max(scale, 0.01);
    this.origin = [
      Math.round((width + margin) / 2) - (this.scale * (this.box.left + this.box.right)) / 2,
      Math.round((height + margin) / 2) - (this.scale * (this.box.top + this.box.bottom)) / 2,
    ];
  }

  pixel([x, y]) {
    return [this.origin[0] + x * this.scale, this.origin[1] + y * this.scale];
  }

  squareAt([x, y]) {
    const square = this.grid.at((x - this.origin[0]) / this.scale, (y - this.origin[1]) / this.scale);
    return square && this.shows(square) ? square : 0;
  }

  shows(square) {
    if (this.box === this.whole) return true;
    const [x, y] = this.grid.center(square);
    return holds(this.box, { left: x, right: x, top: y, bottom: y });
  }
}

const holds = (outer, inner) =>
  outer.left <= inner.left && outer.top <= inner.top && outer.right >= inner.right && outer.bottom >= inner.bottom;
