import "./keys.js";

const more = document.getElementById("more-filters");
more.addEventListener("click", () => {
  more.setAttribute("aria-expanded", "true");
  document.querySelector(".filters label:not(.filter-q) > *").focus();
});

const all = document.getElementById("action-toggle");
const boxes = [...document.querySelectorAll(".action-select")];

function update() {
  const count = boxes.filter((box) => box.checked).length;
  document.getElementById("selected").textContent = `${count} selected`;
  all.checked = count === boxes.length;
  all.indeterminate = count > 0 && !all.checked;
  for (const button of document.querySelectorAll(".bulk [name=action]")) button.disabled = !count;
}

let last = 0;
boxes.forEach((box, index) =>
  box.addEventListener("click", (event) => {
    const run = event.shiftKey ? boxes.slice(Math.min(last, index), Math.max(last, index) + 1) : [];
    for (const other of run) other.checked = box.checked;
    last = index;
    update();
  }),
);

if (all) {
  all.addEventListener("change", () => {
    for (const box of boxes) box.checked = all.checked;
    update();
  });
  update();
}
