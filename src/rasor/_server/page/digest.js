// A name for some content. Browsers offer SHA-256 only over HTTPS and at localhost, and the page must work elsewhere.
// Stored checks are filed under these names, so the arithmetic must never change.

export function digestOf(bytes) {
  let [a, b, c, d] = [1, 2, 3, 4];
  for (let at = 0; at < bytes.length; at++) {
    a = Math.imul(a ^ (d >>> 15) ^ bytes[at], 0x9e3779b1);
    b = Math.imul(b ^ (a >>> 13), 0x85ebca77);
    c = Math.imul(c ^ (b >>> 16), 0xc2b2ae3d);
    d = Math.imul(d ^ (c >>> 14), 0x27d4eb2f);
  }
  return [a, b, c, d, bytes.length].map((part) => (part >>> 0).toString(36)).join("-");
}

export const digestOfText = (text) => digestOf(new TextEncoder().encode(text));

export const randomName = () => Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(36)).join("-");
