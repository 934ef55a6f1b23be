const field = document.querySelector("#copyable");
const button = document.querySelector("#copy");

field.addEventListener("focus", () => field.select());
button.hidden = !navigator.clipboard; // browsers give a clipboard only to secure pages
button.addEventListener("click", async () => {
  await navigator.clipboard.writeText(field.value);
  button.textContent = "Copied";
});
