// How documents' scripts, languages and metadata are put into words.

export const NAMES = {
  script: { devanagari: "देवनागरी", bengali: "বাংলা লিপি", roman: "Roman", other: "Other scripts" },
  lang: { hi: "Hindi", bn: "Bengali", en: "English", other: "Other languages" },
};
const TAGS = { devanagari: "hi", bengali: "bn" };

// For fonts and screen readers.
export function languageTag({ lang, script }) {
  return TAGS[script] ?? { hi: "hi-Latn", bn: "bn-Latn", en: "en" }[lang] ?? "";
}

export const fieldOf = (filter) => filter.split(":")[0];
export const fieldLabel = (name) => name.replaceAll("_", " ").replace(/^./u, (x) => x.toUpperCase());
export const numeral = (count) => count.toLocaleString("en");
export const counted = (count, noun) => `${numeral(count)} ${noun}${count === 1 ? "" : "s"}`;

export function facts(metadata) {
  const shown = (value) => {
    if (Array.isArray(value)) return value.map(shown).join(", ");
    return typeof value === "object" && value ? JSON.stringify(value) : String(value ?? "");
  };
  return Object.entries(metadata).map(([name, value]) => [name, shown(value)]).filter(([, x]) => x);
}
