// The countdown, which follows the server's clock, and handing in.

import { request } from "../request.js";
import { messages } from "./messages.js";

const SYNC_MS = 30000;
const RETRY_MS = 3000;
const ENDING_SECONDS = 300;

function clockFace(seconds) {
  const pad = (count) => String(Math.floor(count)).padStart(2, "0");
  return `${Math.floor(seconds / 3600)}:${pad((seconds / 60) % 60)}:${pad(seconds % 60)}`;
}

export class Exam {
  constructor(bar, drafts, showState, showRefusal) {
    Object.assign(this, { bar, drafts, showRefusal });
    this.failure = document.getElementById("hand-in-failure");
    this.setClock(Number(bar.dataset.secondsLeft));
    for (const draft of drafts) {
      draft.sheet.previewAll();
      draft.addEventListener("clock", ({ detail }) => this.setClock(detail));
      draft.addEventListener("state", () => {
        const worst = drafts.find((each) => each.state?.failed) ?? drafts.find((each) => each.dirty) ?? draft;
        showState(bar, worst.state);
      });
    }
    setInterval(() => this.tick(), 250);
    setInterval(() => this.sync(), SYNC_MS);
    document.addEventListener("visibilitychange", () => document.hidden || this.sync());
    // It may have been handed in from a window beside this one.
    addEventListener("focus", () => this.sync());
    document.getElementById("hand-in").addEventListener("click", () => this.confirmAndHandIn());
    this.tick();
  }

  setClock(secondsLeft) {
    this.endsAt = Date.now() + secondsLeft * 1000;
  }

  async sync() {
    const reply = await request("GET", this.bar.dataset.clockUrl).catch(() => null);
    if (!reply?.ok) return undefined;
    // No clock any more: the instructor took the time limit away.
    if (reply.data.seconds_left === null) location.reload();
    else this.setClock(reply.data.seconds_left);
    return reply.data.seconds_left;
  }

  async tick() {
    const left = Math.max(0, Math.ceil((this.endsAt - Date.now()) / 1000));
    this.bar.querySelector("[role=timer]").textContent = left ? clockFace(left) : messages.timeUp;
    this.bar.classList.toggle("ending", left <= ENDING_SECONDS);
    if (left || this.ending) return;
    this.ending = true;
    await this.saveAll();
    // The exam may have been extended a moment ago.
    if ((await this.sync()) === 0) await this.handIn({ timed_out: true });
    setTimeout(() => (this.ending = false), RETRY_MS);
  }

  async saveAll() {
    return (await Promise.all(this.drafts.map((draft) => draft.save()))).every(Boolean);
  }

  warn(message) {
    this.failure.textContent = `${messages.notHandedIn} ${message}`;
    this.failure.hidden = false;
  }

  async confirmAndHandIn() {
    const blank = this.drafts.reduce((sum, { sheet }) => sum + sheet.parts.size - Object.keys(sheet.answers).length, 0);
    await Promise.all(this.drafts.map(({ sheet }) => sheet.previewAll()));
    const unreadable = document.querySelector(".part[data-status=invalid] [name]");
    if (unreadable) {
      this.warn(messages.fixFirst);
      unreadable.focus();
      return;
    }
    this.failure.hidden = true;
    if (!confirm(blank ? `${messages.blanks} ${blank}\n${messages.handIn}` : messages.handIn)) return;
    if (await this.saveAll()) {
      const versions = Object.fromEntries(this.drafts.map((draft) => [draft.sheet.id, draft.saved.version]));
      await this.handIn({ versions });
    } else {
      this.warn(this.drafts.find((draft) => draft.state?.failed)?.state.message ?? messages.merged);
    }
  }

  async handIn(body) {
    const reply = await request("POST", this.bar.dataset.handInUrl, body).catch(() => null);
    if (reply?.ok) {
      // The paper itself lists any answers that never arrived, or goes on if time was added.
      if (reply.data.phase !== "over" || this.drafts.some((draft) => draft.dirty)) location.reload();
      else location.replace(this.bar.dataset.receiptUrl);
    } else if (reply?.data.answers) {
      this.drafts.find((draft) => Number(draft.sheet.id) === reply.data.problem)?.merge(reply.data);
      this.warn(messages.merged);
    } else {
      this.warn(this.showRefusal(reply));
    }
  }
}
