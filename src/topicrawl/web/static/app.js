// Comforts only: every screen works without them.
"use strict";

const LIVE_MILLISECONDS = 1500;
const PATIENCE_MILLISECONDS = 15000;
const BASE = document.body.dataset.base;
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
  if (form.ariaBusy === "true") return;
  const body = new URLSearchParams(new FormData(form, event.submitter));
  form.ariaBusy = "true";
  let answer = await post(form.action, body);
  if (answer.question && confirm(answer.question)) {
    body.set("confirmed", "yes");
    answer = await post(form.action, body);
  }
  if (answer.place) return goTo(new URL(answer.place, location), event.submitter);
  form.ariaBusy = "false";
  form.querySelector(".error")?.remove();
  if (!answer.error) return;
  form.append(alertOf(answer.error));
  form.lastChild.scrollIntoView({ block: "nearest" });
});

async function post(address, body) {
  try {
    return await (await fetch(address, { method: "POST", body, headers: { Accept: "application/json" } })).json();
  } catch {
    return { error: document.body.dataset.lost };
  }
}

function alertOf(text, className = "error") {
  return Object.assign(document.createElement("p"), { className, role: "alert", textContent: text });
}

// Focus returns to the button that was pressed, wherever its result has moved to, or else to the one in its place.
function goTo(place, submitter) {
  if (place.pathname + place.search !== location.pathname + location.search) return location.assign(place);
  sessionStorage.setItem(FOCUS, JSON.stringify([submitter?.dataset.focus, submitters().indexOf(submitter)]));
  location.reload();
}

const [focusName, focusPlace] = JSON.parse(sessionStorage.getItem(FOCUS) ?? "[]");
sessionStorage.removeItem(FOCUS);
const pressed = submitters().find((button) => focusName && button.dataset.focus === focusName) ?? submitters()[focusPlace];
addEventListener("pageshow", (event) => {
  if (event.persisted && "private" in document.body.dataset) {
    document.body.hidden = true;
    return location.reload();
  }
  document.querySelectorAll("[aria-busy]").forEach((form) => (form.ariaBusy = "false"));
  pressed?.focus();
});

function showLocalTimes(within) {
  for (const time of within.querySelectorAll("time[datetime]")) {
    time.textContent = new Date(time.dateTime).toLocaleString(document.documentElement.lang, { dateStyle: "medium", timeStyle: "short" });
  }
}
showLocalTimes(document);

// The answer, or null if the server is lost, which is then shown in the place of all that says that it is running.
async function look(address) {
  const response = await fetch(address, { signal: AbortSignal.timeout(PATIENCE_MILLISECONDS) }).catch(() => null);
  const text = response && response.status < 500 ? await response.text().catch(() => null) : null;
  document.body.toggleAttribute("data-is-lost", text === null);
  if (text !== null) document.querySelector(".lost")?.remove();
  else if (!document.querySelector(".lost")) document.body.prepend(alertOf(document.body.dataset.lost, "error lost"));
  return text;
}

const parsed = (html) => new DOMParser().parseFromString(html, "text/html");

// The server sees the clicks that open the reader. Those that leave for the page's own site are told to it.
for (const kind of ["click", "auxclick"]) {
  addEventListener(kind, (event) => {
    const link = event.target.closest(".hits a[rel]");
    const search = link?.closest(".hits").dataset.search;
    if (!search || event.button > 1) return;
    const body = JSON.stringify({ search_id: search, url: link.closest("[data-url]").dataset.url });
    fetch(`${BASE}/api/clicks`, { method: "POST", body, keepalive: true, headers: { "Content-Type": "application/json" } });
  });
}

// The slider shows what would change while it is moved. It may have been moved before this script came.
const slider = document.querySelector("[data-preview] [type=range]");
let latestPreview = 0;
slider?.addEventListener("input", showPreview);
if (slider && slider.valueAsNumber !== Number(slider.defaultValue)) showPreview();

async function showPreview() {
  const form = slider.form;
  const number = ++latestPreview;
  await new Promise((resolve) => setTimeout(resolve, 80));
  const html = number === latestPreview && (await look(`${form.action}?${new URLSearchParams(new FormData(form))}`));
  const fresh = html && number === latestPreview && parsed(html).getElementById("preview");
  if (fresh) document.getElementById("preview").replaceChildren(...fresh.childNodes);
}

// The browser saves an export by itself. How far it has got is asked of the server.
document.getElementById("export")?.addEventListener("submit", (event) => {
  const form = event.target;
  const ticket = (form.ticket.value = Math.random().toString(36).slice(2));
  const [bar, words] = form.querySelector("[role=status]").children;
  bar.parentElement.hidden = false;
  (async function follow() {
    const text = await look(`${BASE}/api/export/progress?ticket=${ticket}`);
    if (text === null || form.ticket.value !== ticket) return;
    const { pages, total, is_over: isOver, is_whole: isWhole } = JSON.parse(text);
    bar.value = isWhole ? 1 : pages / (total || 1);
    words.textContent = isWhole ? form.dataset.done : isOver ? form.dataset.broken : `${pages} / ${total}`;
    if (!isOver) setTimeout(follow, 400);
  })();
});

// While a job runs, the live parts are fetched anew. When it enters another stage, the whole screen is.
async function watch(stage) {
  const html = !document.hidden && (await look(location.href));
  if (html) {
    const fresh = parsed(html);
    if (fresh.getElementById("live")?.dataset.live !== stage) return location.reload();
    showLocalTimes(fresh);
    for (const part of document.querySelectorAll("#live, #live-details")) {
      if (!part.contains(document.activeElement)) part.replaceWith(fresh.getElementById(part.id));
    }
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
