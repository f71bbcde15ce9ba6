// The Memory page: the miss ratio for every cache size, and the access patterns that were found.
import { pointChart, type Series } from "../charts/points";
import { COLOURS } from "../charts/scales";
import { formatValue } from "../model/format";
import { numberIn, textIn, view, type Row } from "../model/report";
import { adviceItem, labelled } from "../ui/advice";
import { card } from "../ui/card";
import { functionLink, placeLink } from "../ui/cells";
import { html, type Child } from "../ui/dom";
import { tableCard } from "../ui/table";
import { facts } from "../ui/tooltip";

const EXPLAINED_PATTERNS = 20;
const VISIBLE_RATIO = 0.001;

function cacheCard(): HTMLElement {
  const table = view("cache");
  const curve = (column: string, series: Series) =>
    table.rows.map((row) => {
      const [x, y] = [numberIn(row, "cache_bytes"), numberIn(row, column)];
      const describe = (): Child[] =>
        facts(
          `Cache of ${formatValue(x, "bytes")}`,
          [series.name, formatValue(y, "fraction")],
          ["Fetches", formatValue(numberIn(row, "fetches"), "count")],
        );
      return { x, y, series, describe, name: textIn(row, "level") };
    });
  const estimate = curve("miss_ratio", { name: "Miss ratio", colour: COLOURS.work, style: "line" });
  const floor = curve("least_miss_ratio", {
    name: "At least",
    colour: COLOURS.neutral,
    style: "guide",
  });
  const isUncertain = floor.some(({ y }, index) => y < (estimate[index]?.y ?? 0) - VISIBLE_RATIO);
  const lead = "A drop marks a working set: data that is reused once the cache is large enough.";
  const about = { id: "cache", title: "Miss ratio by cache size", term: "miss_ratio", lead };
  return card({ ...about, table }, (width) => [
    pointChart(width, {
      ...{ label: about.title, height: 260, points: [...estimate, ...(isUncertain ? floor : [])] },
      x: { title: "Cache size", unit: "bytes", scale: "doubling" },
      y: { title: "Miss ratio", unit: "fraction", scale: "zero" },
      markers: estimate.filter(({ name }) => name),
    }),
  ]);
}

function pattern(row: Row, index: number): HTMLElement {
  const name = textIn(row, "function");
  return adviceItem(
    row,
    index,
    `${formatValue(numberIn(row, "fetch_share"), "fraction")} of all fetches`,
    labelled("Function", name && functionLink(name)),
    labelled("Data", textIn(row, "data")),
    labelled("Loop", placeLink(row, "loop_")),
    labelled("Other line", placeLink(row, "other_")),
  );
}

export function memoryPage(): Child[] {
  const table = view("memory-access");
  if (table.absent !== null && table.absent === view("cache").absent) return [cacheCard()];
  const empty = "No wasteful access pattern was found.";
  const columns = [
    "kind",
    "function",
    "file",
    "cache_bytes",
    "fetch_share",
    "utilization",
    "fetches",
    "predicted_fetches",
    "gain",
  ];
  return [
    cacheCard(),
    tableCard(table, {
      headings: { fetch_share: "Fetch share" },
      title: "Access patterns",
      columns,
      bar: "fetch_share",
      colour: () => COLOURS.wait,
      empty,
    }),
    table.rows[0] &&
      card({ id: "patterns", title: "What to change" }, () => [
        html("ol", { class: "findings" }, ...table.rows.slice(0, EXPLAINED_PATTERNS).map(pattern)),
      ]),
  ];
}
