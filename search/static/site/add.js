// Registers dropped files and folders, a few at a time, with a line for each.

import { onDropOrPaste, post } from "./intake.js";

const AT_ONCE = 3;
const form = document.querySelector("#add");
const outcomes = document.querySelector("#outcomes");
const retry = document.querySelector("#retry");
const counts = { added: 0, "already there": 0, skipped: 0, failed: 0 };
const waiting = [];
const failed = [];
let sending = 0;

/** `inFolder`: folders hold sidecars and notes too, and that is no failure. */
function addFile(file, inFolder) {
  if (inFolder && /(^|\/)\./.test(file.webkitRelativePath || file.name)) return;
  add(file.webkitRelativePath || file.name, { image: file }, inFolder);
}

function add(name, fields, inFolder) {
  const row = document.querySelector("#outcome").content.firstElementChild.cloneNode(true);
  row.querySelector("strong").textContent = name;
  outcomes.append(row);
  waiting.push({ row, fields, inFolder });
  advance();
}

async function addFolder(folder) {
  for (const { name, file } of await filesIn(folder)) add(name, file && { image: file }, true);
}

/** All of them first, so that the progress starts with the right total. */
async function filesIn(entry) {
  const ask = (object, method) => new Promise((...settle) => object[method](...settle));
  const name = entry.fullPath.slice(1);
  try {
    if (entry.isFile) return [{ name, file: await ask(entry, "file") }];
    const reader = entry.createReader();
    const entries = [];
    // A reader gives a folder's entries a hundred at a time.
    for (let more; (more = await ask(reader, "readEntries")).length; ) entries.push(...more);
    return (await Promise.all(entries.filter(({ name }) => name[0] !== ".").map(filesIn))).flat();
  } catch {
    return [{ name, file: null }];
  }
}

function advance() {
  while (sending < AT_ONCE && waiting.length) {
    sending++;
    send(waiting.shift()).then((outcome) => {
      counts[outcome]++;
      sending--;
      advance();
    });
  }
  showProgress();
}

async function send(item) {
  mark(item.row, "Sending", "info");
  try {
    if (!item.fields) throw new Error("The browser could not read it.");
    const reply = await post(form.action, item.fields);
    item.row.innerHTML = (await reply.json()).html;
    return reply.status === 201 ? "added" : "already there";
  } catch (error) {
    if (item.inFolder && error.code === "unsupported_format") {
      mark(item.row, "Skipped", "", error.message);
      return "skipped";
    }
    mark(item.row, "Failed", "error", error.message);
    outcomes.prepend(item.row);
    failed.push(item);
    return "failed";
  }
}

function mark(row, label, tone, explanation = "") {
  Object.assign(row.querySelector(".badge"), { textContent: label, className: `badge ${tone}` });
  row.querySelector("p").textContent = explanation;
}

function showProgress() {
  const total = outcomes.children.length;
  const left = sending + waiting.length;
  const tally = Object.entries(counts).filter(([, count]) => count);
  document.querySelector("#report").hidden = false;
  document.querySelector("#tally").textContent = left
    ? `${total - left} of ${total} done`
    : tally.map(([outcome, count]) => `${count} ${outcome}`).join(", ");
  Object.assign(document.querySelector("progress"), { max: total, value: total - left, hidden: !left });
  document.querySelector("#done").hidden = left > 0;
  retry.hidden = left > 0 || !failed.length;
}

onDropOrPaste((transfer) => {
  for (const item of [...transfer.items].filter(({ kind }) => kind === "file")) {
    const entry = item.webkitGetAsEntry();
    if (entry?.isDirectory) addFolder(entry);
    else addFile(item.getAsFile(), false);
  }
});

for (const input of form.querySelectorAll("[type=file]")) {
  input.addEventListener("change", () => {
    for (const file of input.files) addFile(file, input.webkitdirectory);
    input.value = "";
  });
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const address = form.elements.image_url.value;
  add(address, { image_url: address }, false);
  form.reset();
});

retry.addEventListener("click", () => {
  counts.failed = 0;
  waiting.push(...failed.splice(0));
  advance();
});

addEventListener("beforeunload", (event) => {
  if (sending) event.preventDefault();
});
