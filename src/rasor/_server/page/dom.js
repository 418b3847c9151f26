// Small helpers for the DOM. A document's text only ever enters the page as text nodes.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child));
  return made;
}

export const button = (onclick, ...children) => element("button", { type: "button", onclick }, ...children);

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** A clause may run over pages. */
export const clipped = (text, most = 200) => {
  const characters = Array.from(text.slice(0, 2 * most + 1));
  return characters.length > most ? `${characters.slice(0, most).join("").trimEnd()}…` : text;
};

export const sentence = (text) => (/[.?!]$/.test(text) ? text : `${text}.`);

export function say(id, message, isError = false) {
  byId(id).textContent = message;
  byId(id).classList.toggle("error", isError);
}

/** A handler that shows what goes wrong in this status line. */
export const reporting =
  (id, work) =>
  async (...given) => {
    try {
      await work(...given);
    } catch (error) {
      if (error.name !== "AbortError") say(id, sentence(error.message), true);
    }
  };

export function download(name, content) {
  const href = URL.createObjectURL(new Blob([content]));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
