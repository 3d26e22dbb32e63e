// Saving the match as a workbook or a turn log.

import { byId, el } from "./dom.js";
import { report } from "./hint.js";
import { setRunning } from "./transport.js";

async function download(button) {
  setRunning(false);
  button.disabled = true;
  button.ariaBusy = "true";
  const response = await fetch(`api/${button.id}`, { method: "POST" }).catch(() => null);
  if (response?.ok) {
    const name = decodeURIComponent(response.headers.get("content-disposition").split("''")[1]);
    const href = URL.createObjectURL(await response.blob());
    el("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } else if (response) report({ refusal: await response.text(), isError: true });
  button.disabled = false;
  button.ariaBusy = null;
}

export function startDownloads() {
  for (const button of [byId("workbook"), byId("log")]) button.onclick = () => download(button);
}
