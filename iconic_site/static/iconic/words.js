// What scripts say, in the page's language, and which key was meant on any keyboard.
const TEXTS = JSON.parse(document.getElementById("texts").textContent);

// As `Words.say` does. Nothing that it gives may be used as markup.
function say(name, values = {}) {
  const { lang, dir } = document.documentElement;
  const form = "count" in values && new Intl.PluralRules(lang).select(values.count);
  const text = TEXTS[name] ?? TEXTS[`${name}.${form}`] ?? TEXTS[`${name}.other`];
  const setIn = (value) => (dir === "rtl" && isNaN(value) ? `\u2068${value}\u2069` : value);
  return text.replace(/\{(\w+)\}/g, (_, placeholder) => setIn(values[placeholder]));
}

// In lower case. A key with a letter of another script goes by the Latin one at its place.
function keyName({ key, code }) {
  const isLatin = /^[ -~]+$/.test(key) && key !== "Process";
  return (isLatin ? key : code.replace("Key", "")).toLowerCase();
}
