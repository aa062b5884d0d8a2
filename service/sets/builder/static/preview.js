// Shows a variant of the question in the editor's form as it is typed, and marks sample answers to it.

import { Sheet, fragment } from "../attempts/sheet.js";
import { request } from "../request.js";

const PAUSE_MS = 350;
const MOST_ROWS = 24;
const [editor, pane, body, fault] = ["editor", "preview", "preview-body", "preview-fault"].map((id) => document.getElementById(id));
let sheet, pause, latest;

// Nothing is stored, so there is no variant whose typed text the server could read back.
class TrialSheet extends Sheet {
  preview() {}
}

function reveal(box) {
  box.closest("details")?.setAttribute("open", "");
  box.focus();
}

function show(html) {
  const open = [...body.querySelectorAll("details[open][id]")].map((details) => details.id);
  body.replaceChildren(fragment(html));
  for (const id of open) document.getElementById(id).open = true;
  sheet = new TrialSheet(body.querySelector(".sheet"));
}

async function refresh(answers = {}, check = false) {
  clearTimeout(pause);
  const form = new FormData(editor);
  form.set("seed", pane.dataset.seed);
  form.set("check", check);
  // A preview stores nothing, so it cannot conflict with what is stored.
  form.delete("form_shown");
  for (const [part, text] of Object.entries(answers)) form.set(`answers.${part}`, text);
  const mine = request("POST", pane.dataset.url, undefined, { body: form, headers: { Accept: "application/json" } });
  latest = mine;
  const { ok, data } = await mine.catch(() => ({ ok: false, data: { error: fault.dataset.unreachable } }));
  if (mine !== latest) return;
  fault.hidden = ok;
  if (ok) show(data.html);
  else fault.replaceChildren(data.html ? fragment(data.html) : data.error);
}

async function mark() {
  await refresh(sheet.answers);
  body.querySelector(".outcome").focus();
}

// A typed answer to the instructor's own question stays, so that its mark follows each change to the key or the rubric.
function lastingAnswers() {
  return pane.dataset.topic === "own" && sheet?.form.querySelector(".form-control") ? sheet.answers : {};
}

editor.addEventListener("input", ({ target }) => {
  if (["points", "reword"].includes(target.name)) return;
  clearTimeout(pause);
  pause = setTimeout(() => refresh(lastingAnswers()), PAUSE_MS);
});

document.getElementById("reroll").addEventListener("click", () => {
  pane.dataset.seed++;
  refresh();
});

document.getElementById("check")?.addEventListener("click", () => refresh({}, true));

fault.addEventListener("click", ({ target }) => {
  if (!target.matches("[data-box]")) return;
  const { box, line, column } = target.dataset;
  const input = editor.elements[box];
  const lines = input.value.split("\n");
  const before = [...lines.slice(0, line - 1), [...lines[line - 1]].slice(0, column - 1).join("")].join("\n");
  reveal(input);
  input.setSelectionRange(before.length, before.length);
});

body.addEventListener("submit", (event) => {
  event.preventDefault();
  mark();
});

body.addEventListener("click", ({ target }) => {
  if (!target.matches("[data-fill]")) return;
  for (const [part, text] of Object.entries(JSON.parse(sheet.form.dataset.key))) sheet.fill(part, text);
});

body.addEventListener("click", ({ target }) => {
  if (!target.matches("[data-given]")) return;
  const box = editor.elements["options.given"];
  // What is there already may be an edit that the preview has not caught up with.
  if (!box.value.trim()) box.value = target.dataset.given;
  box.rows = Math.min(box.value.split("\n").length, MOST_ROWS);
  reveal(box);
});

refresh();
