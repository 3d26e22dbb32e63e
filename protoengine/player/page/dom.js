// Building the page. Text only ever goes in as text, never as markup.

export const byId = (id) => document.getElementById(id);

export function el(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...present(children));
  return element;
}

const present = (children) => children.flat(Infinity).filter(Boolean);
const drawn = new WeakMap();

// Leaves the container alone while `data` is the same, so that a running game does not swallow clicks.
export function redraw(container, data, build) {
  const text = JSON.stringify(data);
  if (drawn.get(container) === text) return;
  drawn.set(container, text);
  const controls = () => [...container.querySelectorAll("button, input, select")];
  const focused = controls().indexOf(document.activeElement);
  container.replaceChildren(...present([build(data)]));
  controls()[focused]?.focus({ preventScroll: true });
}

export function svgEl(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

export const spaced = (name) => name.replaceAll("_", " ");
export const titled = (name) => spaced(name).replace(/^./, (first) => first.toUpperCase());
