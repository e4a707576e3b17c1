// The menu of orders.

import { byId } from "./dom.js";
import { holdings, isNumeric } from "./holdings.js";
import { fieldLabel } from "./labels.js";
import { current, refine } from "./state.js";
import { isolated } from "./writing.js";

const MOST_FIELDS = 12;

const menu = byId("sort");
let shownSort = null;
let shownChoices = null;

function ordersOf(field) {
  const label = isolated(fieldLabel(field.name));
  if (!isNumeric(field)) return [[field.name, `${label}, A to Z`]];
  const [high, low] = field.is_year || field.type === "date" ? ["newest", "oldest"] : ["highest", "lowest"];
  return [[`-${field.name}`, `${label}, ${high} first`], [field.name, `${label}, ${low} first`]];
}

// `sort` is the order of the hits that are shown, which may be the site's own.
export function showSort(sort) {
  shownSort = sort;
  const named = holdings.fields.filter((field) => field.type === "name");
  const orders = [...holdings.fields.filter(isNumeric), ...named].slice(0, MOST_FIELDS).flatMap(ordersOf);
  const choices = new Map([["", current().q.trim() ? "Best match" : "Default order"], ...orders]);
  choices.set("title", "Title, A to Z");
  if (!choices.has(sort ?? "")) choices.set(sort, sort);
  if (JSON.stringify([...choices]) !== shownChoices) {
    menu.replaceChildren(...[...choices].map(([value, label]) => new Option(label, value)));
  }
  shownChoices = JSON.stringify([...choices]);
  menu.value = sort ?? "";
  menu.hidden = !orders.length && !sort;
}

menu.onchange = () => refine({ sort: menu.value });
addEventListener("holdingschange", () => showSort(shownSort));
