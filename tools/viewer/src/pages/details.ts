// The Details page: how the run was made, and every view that has no chart of its own.
import { formatValue } from "../model/format";
import { currentRun, numberIn, summary, textIn, textsIn, view } from "../model/report";
import { card } from "../ui/card";
import { link } from "../ui/controls";
import { html, type Child } from "../ui/dom";
import { tableCard } from "../ui/table";
import { hasOwnPlace, placeOfView } from "./places";

/** No option of a recorded run fills these views. */
const OF_IMPORTS = ["timers", "events"];

export function aboutCard(): HTMLElement {
  const run = summary();
  const times = Object.entries({ MPI_Init: "init_time", MPI_Finalize: "finalize_time" })
    .filter(([, column]) => column in run)
    .map(([call, column]) => `${formatValue(numberIn(run, column), "seconds")} in ${call}`);
  const library = view("metadata").rows.find(
    ({ kind, name }) => kind === "mpi" && name === "library",
  );
  const facts: [name: string, value: string | false][] = [
    ["Command", textIn(run, "command")],
    ["Started", textIn(run, "started").replace(/T(.*)Z/, " $1 UTC")],
    ["Batch job", `${textIn(run, "batch_system")} ${textIn(run, "batch_job")}`.trim()],
    ["MPI", textIn(library, "value")],
    [
      "Start and end",
      numberIn(run, "init_time") > 0 && `${times.join(" and ")}, apart from the elapsed time`,
    ],
    [
      "Peak memory",
      "peak_memory" in run &&
        `${formatValue(numberIn(run, "peak_memory"), "bytes")} on the largest rank`,
    ],
    ["Limits", textsIn(run, "limits").join("\n")],
  ];
  const pairs = facts.flatMap(([name, value]) =>
    value ? [html("dt", {}, name), html("dd", {}, value)] : [],
  );
  return card({ id: "about", title: "About this run" }, () => [
    html("dl", { class: "pairs" }, ...pairs),
    html("p", { class: "note" }, link(placeOfView("metadata"), "System, libraries and settings")),
  ]);
}

export function detailsPage(): Child[] {
  const others = Object.keys(currentRun().views)
    .filter((name) => !hasOwnPlace(name))
    .map((name) => view(name));
  const filled = others.filter(({ rows, absent }) => rows[0] && absent === null);
  const isImport = "imported_from" in summary();
  const empty = others.filter(
    (table) => !filled.includes(table) && (isImport || !OF_IMPORTS.includes(table.name)),
  );
  return [
    ...filled.map((table) => tableCard(table, { bar: "time" })),
    tableCard(view("metadata"), { rows: 25 }),
    ...empty.map((table) => tableCard(table, { half: true })),
  ];
}
