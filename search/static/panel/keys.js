// One key presses the element that names it in aria-keyshortcuts.

const TYPING = "textarea, select, input:not([type=checkbox], [type=range])";

document.addEventListener("keydown", (event) => {
  // A key that is held down must not decide the next match too.
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.target.matches(TYPING)) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  const key = event.key.toUpperCase();
  const target = [...document.querySelectorAll("[aria-keyshortcuts]")].find(
    (element) => element.getAttribute("aria-keyshortcuts") === key,
  );
  if (!target) return;
  event.preventDefault();
  target.focus({ preventScroll: !target.matches(TYPING) });
  target.click();
});
