// The Communication page: waits and their causes, the matrix, message sizes, calls, communicators.
import { extent, range, rollups, sort, sum } from "d3-array";
import { columnChart } from "../charts/columns";
import { category, COLOURS } from "../charts/scales";
import { formatRound, formatValue } from "../model/format";
import { numberIn, textIn, view, type Row } from "../model/report";
import { chosen } from "../model/state";
import { card, stack } from "../ui/card";
import type { Child } from "../ui/dom";
import { tableCard } from "../ui/table";
import { facts, type Fact } from "../ui/tooltip";
import { matrixCard } from "./matrix";

/** Class 0 holds empty messages, and class n those of 2^(n-1) bytes up to twice that. */
function sizeClass(row: Row): number {
  const bytes = numberIn(row, "min_bytes");
  return bytes > 0 ? Math.round(Math.log2(bytes)) + 1 : 0;
}

function total(rows: Row[], column: string): number {
  return sum(rows, (row) => numberIn(row, column));
}

function sizesCard(column: "calls" | "time"): HTMLElement {
  const table = view("sizes");
  const own = table.rows.filter((row) => row.function === chosen("function"));
  const rows = own.length > 0 ? own : table.rows;
  const [unit, quantity] =
    column === "calls" ? (["count", "Calls"] as const) : (["seconds", "Time"] as const);
  const title = `${quantity} by message size${own[0] ? `: ${textIn(own[0], "function")}` : ""}`;
  return card(
    { id: column === "calls" ? "sizes" : "sizes-time", title, term: "sizes", half: true, table },
    (width) => {
      // Both cards put the functions in one order, so that a function has one colour.
      const [calls, time] = [total(rows, "calls"), total(rows, "time")];
      const weight = (some: Row[]): number =>
        total(some, "calls") / calls + (total(some, "time") / time || 0);
      const weights = rollups(rows, weight, (row) => textIn(row, "function"));
      const names = sort(weights, ([, share]) => -share).map(([name]) => name);
      const named = names.slice(
        0,
        COLOURS.categories.length - Number(names.length > COLOURS.categories.length),
      );
      const [first = 0, last = 0] = extent(rows, sizeClass);
      const layers = [...named, ...(names.length > named.length ? ["Others"] : [])].map(
        (name, index) => {
          const members = rows.filter((row) =>
            named[index] ? row.function === name : !named.includes(textIn(row, "function")),
          );
          const values = range(first, last + 1).map((size) =>
            total(
              members.filter((row) => sizeClass(row) === size),
              column,
            ),
          );
          return {
            name,
            colour: named[index] ? category(index) : COLOURS.neutral,
            value: (slot: number) => values[slot] ?? 0,
          };
        },
      );
      const from = (slot: number): string =>
        formatRound(Math.floor(2 ** (first + slot - 1)), "bytes");
      return [
        columnChart(width, {
          ...{ label: title, height: 205, unit, title: quantity, layers },
          slots: { count: last - first + 1, title: "Message size, from", name: from },
          describe: (slot) =>
            facts(
              first + slot === 0 ? "Empty messages" : `${from(slot)} to under ${from(slot + 1)}`,
              ...layers.map(
                ({ name, value }): Fact =>
                  value(slot) > 0 && [name, formatValue(value(slot), unit)],
              ),
            ),
        }),
      ];
    },
  );
}

export function communicationPage(): Child[] {
  const inMpi = { bar: "time", colour: () => COLOURS.mpi };
  return [
    tableCard(view("waits"), {
      title: "Who waits, for whom, and why",
      term: "waits",
      lead: "The late ranks were busy with the cause while the others waited in the call.",
      empty: "No rank waited noticeably for another.",
      ...{ bar: "wait_time", colour: () => COLOURS.wait, rows: 5 },
      also: ["caller"],
    }),
    matrixCard(),
    stack(sizesCard("calls"), sizesCard("time")),
    tableCard(view("mpi"), { title: "MPI functions", ...inMpi }),
    tableCard(view("sites"), { title: "Call sites", ...inMpi }),
    tableCard(view("communicators"), inMpi),
    view("matrix").rows[0] &&
      tableCard(view("matrix"), {
        id: "pairs",
        title: "Busiest pairs of ranks",
        bar: "bytes",
        rows: 5,
      }),
  ];
}
