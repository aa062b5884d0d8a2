// Small behaviours that templates ask for by data attributes.

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}, true);

document.addEventListener("click", async ({ target }) => {
  if (!target.matches("[data-copy]")) return;
  const source = target.previousElementSibling;
  source.select();
  // Browsers offer the clipboard only over https and on localhost; elsewhere the text stays selected.
  if (navigator.clipboard) {
    await navigator.clipboard.writeText(source.value);
    target.textContent = target.dataset.copy;
  }
});

// A form that comes back refused may be far down its page.
const refused = document.querySelector("form .is-invalid, form .alert-danger:not([hidden])");
refused?.focus({ preventScroll: true });
refused?.scrollIntoView({ block: "center", behavior: "instant" });

for (const input of document.querySelectorAll("[data-own-zone]")) {
  input.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
}

// A formula that is wider than the screen scrolls, so the keyboard must reach it. The others stay out of the tab order.
const widths = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    if (target.scrollWidth > target.clientWidth) target.tabIndex = 0;
    else target.removeAttribute("tabindex");
  }
});
const watchWidths = () => document.querySelectorAll(".math.block, .part .note").forEach((each) => widths.observe(each));
new MutationObserver(watchWidths).observe(document.body, { childList: true, subtree: true });
watchWidths();
