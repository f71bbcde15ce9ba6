// The Memory page: the miss ratio for every cache size, and the access patterns that were found.
import { pointChart, type Series } from "../charts/points";
import { COLOURS } from "../charts/scales";
import { formatValue } from "../model/format";
import { numberIn, textIn, view } from "../model/report";
import { card } from "../ui/card";
import type { Child } from "../ui/dom";
import { tableCard } from "../ui/table";
import { facts } from "../ui/tooltip";

function cacheCard(): HTMLElement {
  const table = view("cache");
  const series: Series = { name: "Miss ratio", colour: COLOURS.work, style: "line" };
  const points = table.rows.map((row) => {
    const [x, y] = [numberIn(row, "cache_bytes"), numberIn(row, "miss_ratio")];
    const describe = (): Child[] =>
      facts(`Cache of ${formatValue(x, "bytes")}`, [series.name, formatValue(y, "fraction")]);
    return { x, y, series, describe, name: textIn(row, "level") };
  });
  const lead = "A drop marks a working set: data that is reused once the cache is large enough.";
  const about = { id: "cache", title: "Miss ratio by cache size", term: "miss_ratio", lead };
  return card({ ...about, table }, (width) => [
    pointChart(width, {
      ...{ label: about.title, height: 280, points },
      x: { title: "Cache size", unit: "bytes", scale: "doubling" },
      y: { title: series.name, unit: "fraction", scale: "zero" },
      markers: points.filter(({ name }) => name),
    }),
  ]);
}

export function memoryPage(): Child[] {
  const empty = "No wasteful access pattern was found.";
  const patterns = {
    title: "Access patterns",
    bar: "fetch_share",
    colour: () => COLOURS.wait,
    empty,
  };
  return [cacheCard(), tableCard(view("memory-access"), patterns)];
}
