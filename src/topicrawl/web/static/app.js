// Comforts only: every screen works without them.
"use strict";

const LIVE_MILLISECONDS = 1500;
const FOCUS = "topicrawl-focus";
const submitters = () => [...document.querySelectorAll("main form[method=post] button")];

// "/" goes to the search box; j and k, or the arrows from a result, go through the results.
addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, textarea, select")) return;
  const links = [...document.querySelectorAll(".hits h2 a")];
  const at = links.findIndex((link) => link.closest("li").contains(event.target));
  const step = { j: 1, k: -1, ...(at >= 0 && { ArrowDown: 1, ArrowUp: -1 }) }[event.key];
  const next = event.key === "/" ? document.getElementById("q") : step && links[at + step];
  if (!next) return;
  event.preventDefault();
  next.focus();
  next.select?.();
});

// An action's error is shown in its form, so that nothing typed is lost.
addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  event.preventDefault();
  if (form.ariaBusy === "true" || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  const body = new URLSearchParams(new FormData(form, event.submitter));
  form.ariaBusy = "true";
  let message = "The server did not answer. Is it still running?";
  try {
    const response = await fetch(form.action, { method: "POST", body, redirect: "manual", headers: { Accept: "application/json" } });
    if (response.type === "opaqueredirect") return goBack(new URL(body.get("back") ?? "/", location), event.submitter);
    message = (await response.json()).error;
  } catch {
    // The message above stands.
  }
  form.ariaBusy = "false";
  form.querySelector(".error")?.remove();
  const note = Object.assign(document.createElement("p"), { className: "error", role: "alert", textContent: message });
  form.append(note);
  note.scrollIntoView({ block: "nearest" });
});

function goBack(place, submitter) {
  if (place.origin !== location.origin) return location.assign("/");
  if (place.pathname + place.search !== location.pathname + location.search) return location.assign(place);
  sessionStorage.setItem(FOCUS, submitters().indexOf(submitter));
  location.reload();
}

submitters()[sessionStorage.getItem(FOCUS)]?.focus({ preventScroll: true });
sessionStorage.removeItem(FOCUS);
addEventListener("pageshow", () => document.querySelectorAll("[aria-busy]").forEach((form) => (form.ariaBusy = "false")));

// The server sees the clicks that open the reader. Those that leave for the page's own site are told to it.
for (const kind of ["click", "auxclick"]) {
  addEventListener(kind, (event) => {
    const link = event.target.closest(".hits a[rel]");
    const search = link?.closest(".hits").dataset.search;
    if (!search || event.button > 1) return;
    const body = JSON.stringify({ search_id: search, url: link.closest("li").dataset.url });
    fetch("/api/clicks", { method: "POST", body, keepalive: true, headers: { "Content-Type": "application/json" } });
  });
}

// While a job runs, the live parts are fetched anew. When it enters another stage, the whole screen is.
async function watch(stage) {
  try {
    if (!document.hidden) {
      const response = await fetch(location.href);
      const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
      if (fresh.getElementById("live")?.dataset.live !== stage) return location.reload();
      for (const part of document.querySelectorAll("#live, #live-details")) {
        if (!part.contains(document.activeElement)) part.replaceWith(fresh.getElementById(part.id));
      }
    }
  } catch {
    // The server may be back by the next time.
  }
  setTimeout(watch, LIVE_MILLISECONDS, stage);
}

const stage = document.getElementById("live")?.dataset.live;
if (stage) setTimeout(watch, LIVE_MILLISECONDS, stage);

// A click gives a block the chosen label.
const blocks = [...document.querySelectorAll(".block")];
let lastClicked = 0;
blocks.forEach((block, place) => {
  block.addEventListener("change", (event) => (block.dataset.label = event.target.value));
  block.addEventListener("click", (event) => {
    if (event.target.closest("select")) return;
    const label = document.querySelector("[name=brush]:checked").value;
    const from = event.shiftKey ? lastClicked : place;
    for (const own of blocks.slice(Math.min(from, place), Math.max(from, place) + 1)) {
      own.querySelector("select").value = own.dataset.label = label;
    }
    lastClicked = place;
  });
});
