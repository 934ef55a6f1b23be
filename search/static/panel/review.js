import "./keys.js";

// A second key, pressed before the next page arrives, must not send a second decision.
let sent = false;
document.getElementById("decision").addEventListener("submit", (event) => {
  if (sent) event.preventDefault();
  sent = true;
});
addEventListener("pageshow", () => (sent = false));
