// A document's text only ever enters the page as text nodes.

const MOST_ANSWERS = 5;
const LEAST_SCORE = 0.01; // of an answer after the first

const byId = (id) => document.getElementById(id);
const form = byId("form");
let running = null;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

function choose(source) {
  form.elements.source.value = source;
  byId("text").hidden = source !== "text";
  byId("drop").hidden = source !== "file";
}

function say(message, isError = false) {
  byId("status").textContent = message;
  byId("status").classList.toggle("error", isError);
}

function request() {
  const asked = { question: byId("question").value, top_k: MOST_ANSWERS, allow_no_answer: !byId("always").checked };
  const source = form.elements.source.value;
  if (source === "file") {
    const [file] = byId("file").files;
    if (!file) throw new Error("Choose or drop a file first.");
    const query = new URLSearchParams({ ...asked, name: file.name });
    return { url: `ask/file?${query}`, type: "application/octet-stream", body: file };
  }
  if (source === "index") return { url: "ask/index", type: "application/json", body: JSON.stringify(asked) };
  const context = byId("text").value;
  if (!context.trim()) throw new Error("Paste some text first.");
  return { url: "ask", type: "application/json", body: JSON.stringify({ ...asked, context }) };
}

async function send({ url, type, body }, signal) {
  const headers = { "Content-Type": type };
  if (byId("token").value) headers.Authorization = `Bearer ${byId("token").value.trim()}`;
  const response = await fetch(url, { method: "POST", headers, body, signal }).catch(() => {
    throw new Error("The server did not reply. Is it still running?");
  });
  if (response.status === 401) {
    byId("token-row").hidden = false;
    byId("token").focus();
    throw new Error("Enter the token that the server was started with.");
  }
  const reply = await response.json().catch(() => ({ error: `The server replied with status ${response.status}.` }));
  if (reply.error) throw new Error(reply.error);
  return reply;
}

async function ask() {
  running?.abort();
  const { signal } = (running = new AbortController());
  byId("results").hidden = true;
  say("Reading…");
  try {
    const reply = await send(request(), signal);
    if (!signal.aborted) show(reply);
  } catch (error) {
    if (!signal.aborted) say(error.message, true);
  }
}

function place({ source, page, slide, sheet, cell, line, section, start, end }) {
  const known = Object.entries({ page, slide, sheet, cell, line }).filter(([, value]) => value);
  const parts = known.map(([name, value]) => `${name} ${value}`);
  if (section.length) parts.push(`under “${section.at(-1)}”`);
  const where = parts.join(", ") || `characters ${start}..${end}`;
  return source ? `${source.split(/[\\/]/).pop()}, ${where}` : where;
}

function show({ answers, excerpts, warnings }) {
  const ranked = answers
    .filter((answer, index) => index === 0 || answer.score >= LEAST_SCORE || byId("always").checked)
    .map((answer, index) => ({ ...answer, rank: index + 1, mark: element("mark", "", answer.text) }));
  const count = ranked.length === 1 ? "1 answer." : `${ranked.length} answers.`;
  say([ranked.length ? count : "No answer found.", ...warnings.map((warning) => `Warning: ${warning}.`)].join(" "));
  byId("answers").replaceChildren(...ranked.map(listed));
  byId("excerpts").replaceChildren(...excerpts.flatMap((excerpt) => highlighted(excerpt, ranked)));
  byId("results").hidden = !ranked.length;
  for (const { mark } of ranked.toReversed()) centre(mark);
  ranked[0]?.mark.classList.add("chosen");
}

function listed(answer) {
  const meter = Object.assign(element("meter"), { value: answer.score, ariaHidden: "true" });
  const button = element(
    "button",
    "",
    element("strong", "", answer.text),
    element("span", "score", meter, answer.score.toFixed(2)),
    element("span", "small", place(answer)),
  );
  button.dataset.rank = answer.rank;
  button.addEventListener("click", () => {
    document.querySelector("mark.chosen")?.classList.remove("chosen");
    answer.mark.classList.add("chosen");
    answer.mark.scrollIntoView({ block: "center" });
  });
  return element("li", "", button);
}

function highlighted(excerpt, ranked) {
  const characters = Array.from(excerpt.text); // offsets count code points, and JavaScript's strings do not
  const [start, end] = [excerpt.start, excerpt.start + characters.length];
  const inside = ranked.filter((each) => each.document === excerpt.document && each.start >= start && each.end <= end);
  if (!inside.length) return [];
  const quote = Object.assign(element("blockquote"), { tabIndex: 0, dir: "auto" });
  let done = 0;
  for (const answer of inside.toSorted((a, b) => a.start - b.start)) {
    answer.mark.dataset.rank = answer.rank;
    quote.append(characters.slice(done, answer.start - start).join(""), answer.mark);
    done = answer.end - start;
  }
  quote.append(characters.slice(done).join(""));
  const caption = element("figcaption", "small", inside[0].source ? place(inside[0]) : "Your text");
  caption.title = inside[0].source ?? "";
  return [element("figure", "", caption, quote)];
}

function centre(mark) {
  mark.parentElement.scrollTop = mark.offsetTop - mark.parentElement.clientHeight / 2;
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  ask();
});
form.addEventListener("change", () => choose(form.elements.source.value));
byId("always").addEventListener("change", () => byId("question").value && ask());

document.addEventListener("dragover", (event) => {
  if (event.dataTransfer.types.includes("Files")) event.preventDefault();
});
document.addEventListener("drop", (event) => {
  const { files } = event.dataTransfer;
  if (!files.length) return;
  event.preventDefault();
  if (files.length > 1) return say("Drop one file at a time. For many, start the server with an index.", true);
  byId("file").files = files;
  choose("file");
  byId("question").focus();
});

const { index } = await (await fetch("health")).json();
byId("index-choice").hidden = !index;
const untouched = form.elements.source.value === "text" && !byId("text").value;
choose(index && untouched ? "index" : form.elements.source.value);
