// Brings each problem on the page to life, and submits it.
// What only some pages need, such as the clock or hints, is a script of its own that builds on this one.

import { request } from "../request.js";
import { Draft } from "./draft.js";
import { messages } from "./messages.js";
import { Sheet, fragment } from "./sheet.js";

export const drafts = new Map();
const examBar = document.getElementById("exam");

export function showState(area, state) {
  const label = area.querySelector(".save-state");
  label.textContent = state?.message ?? "";
  label.classList.toggle("failed", Boolean(state?.failed));
}

// Points at each unreadable answer among those `sent`, which are by problem, and says why nothing was taken.
export function showRefusal(notice, reply, sent, heading = "") {
  const say = (message, ...rest) => notice.show(`${heading} ${message}`.trim(), ...rest);
  const sheets = Object.keys(sent).map((id) => drafts.get(id).sheet);
  const error = reply ? reply.data.error.replace(/^answers: /, "") : messages.unreachable;
  if (!reply?.data.invalid) {
    const unchanged = () => sheets.every((sheet) => JSON.stringify(sheet.answers) === JSON.stringify(sent[sheet.id]));
    say(error, reply?.data.field === "answers" ? unchanged : undefined);
    return;
  }
  for (const { problem, part, feedback, place } of reply.data.invalid) {
    const { sheet } = drafts.get(String(problem));
    if (sheet.answers[part] === sent[problem][part]) sheet.refuse(part, feedback, place);
  }
  say(error, () => sheets.some((sheet) => sheet.unreadable));
  notice.review();
}

function showMarks(draft, { card, total }, submitted) {
  const { sheet } = draft;
  const fresh = fragment(card).querySelector(".problem");
  if (total !== null) document.getElementById("total").replaceChildren(fragment(total));
  draft.merge(JSON.parse(fresh.querySelector(".sheet").dataset.saved));
  draft.changed();
  if (fresh.querySelector("[data-editable]")) {
    sheet.showMarks(fresh, submitted);
    return sheet.card;
  }
  // That was the last attempt. The closed card lists anything that was typed while the request was out.
  sheet.editable = false;
  fresh.querySelector(".number").replaceWith(sheet.card.querySelector(".number"));
  sheet.card.replaceWith(fresh);
  start(fresh.querySelector(".sheet")).announce();
  return fresh;
}

// `unasked` is for a sheet that submits itself, having been checked box by box.
async function submit(draft, unasked) {
  const { sheet } = draft;
  // The focus goes to the result, unless the student has gone on meanwhile.
  const moved = new AbortController();
  for (const type of ["input", "focusin"]) addEventListener(type, () => moved.abort(), { signal: moved.signal });
  const point = (element) => unasked || moved.signal.aborted || element?.focus();
  sheet.notice.show(null);
  if (await draft.prepare()) {
    const { answers } = sheet;
    const body = { answers, version: draft.saved.version };
    const awaited = request("POST", `${sheet.form.dataset.url}/submissions`, body).catch(() => null);
    draft.carriedBy(awaited, answers);
    const reply = await awaited;
    if (reply?.ok) point(showMarks(draft, reply.data, answers).querySelector(".outcome"));
    else if (reply?.data.answers) draft.merge(reply.data);
    else {
      showRefusal(sheet.notice, reply, { [sheet.id]: answers });
      point(sheet.unreadable);
    }
  } else if (draft.state?.failed) {
    sheet.notice.show(`${messages.notSubmitted} ${draft.state.message}`, () => draft.state.failed, messages.notSubmitted);
  }
  moved.abort();
}

// If the list does not come, opening it again tries again.
async function listSubmissions(details, url) {
  const reply = await request("GET", `${url}/submissions`).catch(() => null);
  details.toggleAttribute("data-unlisted", !reply?.ok);
  details.lastElementChild.replaceChildren(reply?.ok ? fragment(reply.data.list) : (reply?.data.error ?? messages.unreachable));
}

function start(form) {
  const sheet = new Sheet(form);
  form.addEventListener("submit", (event) => event.preventDefault());
  if (!form.dataset.url) return sheet;
  const draft = new Draft(sheet);
  drafts.set(sheet.id, draft);
  // The server has added an uploaded page to the draft.
  form.addEventListener("stored", ({ detail }) => {
    draft.merge(detail);
    draft.changed();
  });
  if (examBar) return sheet;
  const opened = ({ target }) => target.matches("[data-unlisted][open]") && listSubmissions(target, form.dataset.url);
  sheet.card.addEventListener("toggle", opened, { capture: true });
  showState(form, draft.state);
  draft.addEventListener("state", () => {
    showState(form, draft.state);
    sheet.notice.review();
  });
  let busy = false;
  form.addEventListener("submit", async ({ submitter }) => {
    if (busy) return;
    busy = true;
    await submit(draft, !submitter);
    busy = false;
  });
  return sheet;
}

document.querySelectorAll(".sheet").forEach(start);

// A statement stays in view beside its boxes. One that is taller than the window first scrolls to its end.
const statements = new ResizeObserver((entries) => {
  for (const { target, contentRect } of entries) target.style.setProperty("--height", `${contentRect.height}px`);
});
document.querySelectorAll(".problem .statement").forEach((each) => statements.observe(each));

const saveAll = () => drafts.forEach((draft) => draft.save());
document.addEventListener("visibilitychange", () => document.hidden && saveAll());
addEventListener("online", saveAll);

// One problem a frame, so that typing goes on meanwhile. A page that opens further down needs them all at once.
function layOut([next, ...rest]) {
  next.toggleAttribute("data-laid-out", true);
  if (rest.length) requestAnimationFrame(() => setTimeout(layOut, 0, rest));
}
const opensAtTheTop = !location.hash && performance.getEntriesByType("navigation")[0]?.type === "navigate";
const cards = [...document.querySelectorAll("#paper > .problem")];
layOut([...(opensAtTheTop && cards.length > 1 ? cards : []), document.documentElement]);
