// One piece of advice in a list: a finding, or a memory access pattern.
import { inWords } from "../model/format";
import { textIn, type Row } from "../model/report";
import { placeLink } from "./cells";
import { html, type Child } from "./dom";
import { term, withOptions } from "./terms";

export function adviceTitle(row: Row): HTMLElement {
  return term(textIn(row, "kind"), textIn(row, "title") || inWords(textIn(row, "kind")));
}

export function labelled(label: string, content: Child): Child {
  return content && html("span", { class: "muted" }, `${label}: `, content);
}

export function adviceItem(
  row: Row,
  index: number,
  badge: string | false,
  ...links: Child[]
): HTMLElement {
  return html(
    "li",
    {},
    html(
      "div",
      { class: "row" },
      html("h3", {}, `${index + 1}. `, adviceTitle(row)),
      badge && html("span", { class: "badge poor" }, badge),
    ),
    html("p", {}, ...withOptions(textIn(row, "message"))),
    html("p", { class: "advice" }, ...withOptions(textIn(row, "advice"))),
    html("div", { class: "row links" }, ...links, labelled("Source", placeLink(row))),
  );
}
