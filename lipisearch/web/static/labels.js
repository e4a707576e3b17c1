// How metadata and numbers are put into words.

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
