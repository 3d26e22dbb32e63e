// Draws one board on a canvas. Every signal has a shape as well as a color.

const BLANK = "#f3f5f8";
const LINE = "#d5dbe3";
const ACCENT = "#2557c7";
const REFUSED = "#b3261e";
const FONT = '"Segoe UI", "Helvetica Neue", system-ui, sans-serif';
const SMALLEST_GLYPH = 9;

export function inkOn(color) {
  const [red, green, blue] = [1, 3, 5].map((at) => (parseInt(color.slice(at, at + 2), 16) / 255) ** 2.2);
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.27 ? "#17202b" : "#ffffff";
}

export class Painter {
  // `camera` has `scale` in pixels to the unit, `box` in units, and `pixel(point)`.
  constructor(context, grid, camera) {
    Object.assign(this, { context, grid, camera });
    this.radius = grid.radius * camera.scale;
    this.gap = this.radius < 3 ? 0 : this.radius < 9 ? 0.5 : Math.min(2.5, this.radius / 18 + 0.25);
    // Small squares are too many to draw one by one, so the blank ones are drawn as a ruled sheet.
    this.isFine = grid.shape === "square" && this.radius < 9;
    context.textAlign = "center";
    context.textBaseline = "middle";
  }

  middle(square) {
    return this.camera.pixel(this.grid.center(square));
  }

  board({ looks, squares }) {
    if (this.grid.shape === "graph") this.links();
    if (this.isFine) this.sheet();
    if (this.camera.hasAxes) this.axes();
    squares.forEach((look, index) => {
      if ((look || !this.isFine) && this.camera.shows(index + 1)) this.square(index + 1, ...looks[look]);
    });
  }

  outline(square, inset) {
    const { context } = this;
    const [x, y] = this.middle(square);
    const radius = Math.max(0.5, this.radius - inset);
    context.beginPath();
    if (this.grid.shape === "graph") context.arc(x, y, radius, 0, 2 * Math.PI);
    else if (this.grid.shape === "square") {
      context.roundRect(x - radius, y - radius, 2 * radius, 2 * radius, this.isFine ? 0 : radius / 6);
    } else {
      for (let corner = 0; corner < 6; corner++) {
        const angle = (corner * Math.PI) / 3;
        context.lineTo(x + 1.1547 * radius * Math.sin(angle), y + 1.1547 * radius * Math.cos(angle));
      }
      context.closePath();
    }
  }

  square(square, glyph, color) {
    const { context } = this;
    const [x, y] = this.middle(square);
    const isTiny = 2 * this.radius < SMALLEST_GLYPH;
    const fill = color || (isTiny && glyph ? "#566372" : BLANK);
    context.fillStyle = fill;
    if (this.isFine) {
      const half = this.radius - this.gap;
      context.fillRect(x - half, y - half, 2 * half, 2 * half);
    } else {
      this.outline(square, this.gap);
      context.fill();
      this.stroke(color ? "#17202b22" : LINE, 1);
    }
    if (!glyph || isTiny) return;
    const size = this.radius * Math.min(1.15, 2.5 / ([...glyph].length + 0.7));
    context.font = `600 ${Math.max(7, size)}px ${FONT}`;
    context.fillStyle = inkOn(fill);
    context.fillText(glyph, x, y + size * 0.05, 1.8 * this.radius);
  }

  stroke(color, width, dashes = []) {
    Object.assign(this.context, { strokeStyle: color, lineWidth: width }).setLineDash(dashes);
    this.context.stroke();
  }

  sheet() {
    const { context, camera } = this;
    const [left, top] = camera.pixel([camera.box.left - 0.5, camera.box.top - 0.5]);
    const [right, bottom] = camera.pixel([camera.box.right + 0.5, camera.box.bottom + 0.5]);
    context.fillStyle = BLANK;
    context.fillRect(left, top, right - left, bottom - top);
    if (camera.scale < 4) return;
    context.fillStyle = "#e3e8ee";
    for (let x = left; x < right + 1; x += camera.scale) context.fillRect(x - 0.5, top, 1, bottom - top);
    for (let y = top; y < bottom + 1; y += camera.scale) context.fillRect(left, y - 0.5, right - left, 1);
  }

  axes() {
    const { context, camera } = this;
    const { left, top, right, bottom } = camera.box;
    const every = [1, 2, 5, 10, 20, 50, 100].find((step) => step * camera.scale >= 19) ?? 200;
    const [x0, y0] = camera.pixel([left - 0.5, top - 0.5]);
    context.font = `10px ${FONT}`;
    context.fillStyle = "#66727f";
    for (let x = left; x <= right; x++) if (x % every === 0) context.fillText(x, camera.pixel([x, 0])[0], y0 - 8);
    for (let y = top; y <= bottom; y++) if (y % every === 0) context.fillText(y, x0 - 11, camera.pixel([0, y])[1]);
  }

  links() {
    const { context, grid } = this;
    context.beginPath();
    for (const from of grid.all()) {
      for (const to of grid.links[from - 1].filter((other) => other > from)) {
        context.moveTo(...this.middle(from));
        context.quadraticCurveTo(...this.bend(from, to), ...this.middle(to));
      }
    }
    this.stroke("#a9b3bf", Math.max(1.5, this.radius / 9));
  }

  // A link that would run through another station bows around it.
  bend(from, to) {
    const [[ax, ay], [bx, by]] = [this.middle(from), this.middle(to)];
    const length = Math.hypot(bx - ax, by - ay);
    const [ux, uy] = [(bx - ax) / length, (by - ay) / length];
    const isBlocked = [...this.grid.all()].some((other) => {
      const [x, y] = this.middle(other);
      const along = (x - ax) * ux + (y - ay) * uy;
      return along > 1 && along < length - 1 && Math.abs((x - ax) * uy - (y - ay) * ux) < this.radius;
    });
    const bow = isBlocked ? 3.4 * this.radius : 0;
    return [(ax + bx) / 2 - uy * bow, (ay + by) / 2 + ux * bow];
  }

  // `legal` can be played now, and `turnable` after rotating.
  choices({ legal, turnable }) {
    const isCrowded = legal.size > 24 && legal.size > this.grid.size / 2;
    const inset = this.gap + Math.min(3, this.radius / 8);
    for (const square of turnable) {
      this.outline(square, inset);
      this.stroke(`${ACCENT}70`, 1, [3, 3]);
    }
    for (const square of legal) {
      this.outline(square, inset);
      this.stroke(isCrowded ? `${ACCENT}45` : `${ACCENT}c0`, isCrowded ? 1 : 2);
    }
  }

  ghost(square, glyph, color) {
    this.context.globalAlpha = 0.7;
    this.square(square, glyph, color);
    this.context.globalAlpha = 1;
  }

  picked(square) {
    this.outline(square, 1);
    this.stroke("#17202b", Math.min(4, this.radius / 3));
  }

  pointer(square, { isRefused, step }) {
    const { context } = this;
    const color = isRefused ? REFUSED : ACCENT;
    this.outline(square, this.gap);
    this.stroke(color, Math.min(3, this.radius / 2), isRefused ? [5, 4] : []);
    if (!step) return;
    const [x, y] = this.middle(square);
    const [dx, dy] = this.grid.place(step).map((part) => part * this.radius);
    context.beginPath();
    context.moveTo(x + 1.38 * dx, y + 1.38 * dy);
    context.lineTo(x + dx - 0.34 * dy, y + dy + 0.34 * dx);
    context.lineTo(x + dx + 0.34 * dy, y + dy - 0.34 * dx);
    context.fillStyle = color;
    context.fill();
  }
}
