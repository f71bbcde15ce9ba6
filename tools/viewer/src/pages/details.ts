// The Details page: how the run was made, and every view that has no chart of its own.
import { inWords } from "../model/format";
import { currentRun, textIn, view } from "../model/report";
import { card } from "../ui/card";
import { link } from "../ui/controls";
import { html, type Child } from "../ui/dom";
import { tableCard } from "../ui/table";
import { hasOwnPlace, placeOfView } from "./places";

const BRIEF_KINDS = ["run", "batch", "note"];

export function metadataCard(brief: boolean): HTMLElement {
  const table = view("metadata");
  if (!brief) return tableCard(table, { title: "About this run", rows: 60 });
  const rows = table.rows.filter((row) => BRIEF_KINDS.includes(textIn(row, "kind")));
  const pairs = rows.flatMap((row) => [
    html("dt", {}, inWords(textIn(row, "name"))),
    html("dd", {}, textIn(row, "value")),
  ]);
  return card({ id: "about", title: "About this run", table }, () => [
    html("dl", { class: "pairs" }, ...pairs),
    html("p", { class: "note" }, link(placeOfView("metadata"), "System, libraries and settings")),
  ]);
}

export function detailsPage(): Child[] {
  const others = Object.keys(currentRun().views)
    .filter((name) => !hasOwnPlace(name))
    .map((name) => view(name));
  const [filled, empty] = [
    others.filter(({ rows }) => rows[0]),
    others.filter(({ rows }) => !rows[0]),
  ];
  return [
    ...filled.map((table) => tableCard(table, { bar: "time" })),
    metadataCard(false),
    ...empty.map((table) => tableCard(table, { half: true })),
  ];
}
