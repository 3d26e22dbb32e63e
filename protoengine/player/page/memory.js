// The page's own choices, such as its speed, which outlast a reload. The match is kept by the server.

export const recall = (name, otherwise) => JSON.parse(sessionStorage.getItem(name)) ?? otherwise;

export function remember(name, value) {
  sessionStorage.setItem(name, JSON.stringify(value));
}
