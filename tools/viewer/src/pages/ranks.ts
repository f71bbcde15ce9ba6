// The Ranks page: how ranks differ from each other, in total and in any one function.
import { range, sort } from "d3-array";
import type { Slots } from "../charts/columns";
import { heatMap } from "../charts/heatmap";
import { pointChart, type Series } from "../charts/points";
import { category } from "../charts/scales";
import { formatValue, inWords } from "../model/format";
import { rankMetrics, routines, type Metric, type Routine } from "../model/metrics";
import { binHost, binKey, binName, byRank, chooseBin, chosenBin, isBinned } from "../model/ranks";
import { currentRun, numberIn, view } from "../model/report";
import { choose, chosen } from "../model/state";
import { absence, card } from "../ui/card";
import { picker, toggle } from "../ui/controls";
import { html, type Child } from "../ui/dom";
import { tableCard } from "../ui/table";
import { facts, type Fact } from "../ui/tooltip";
import { distributionCards, pickMetric } from "./distribution";
import { binFacts, binSlots, type Arrangement } from "./rank-axis";
import { timeCard } from "./time-per-rank";

const HEAT_MAP_ROWS = 18;
const SCATTER_FUNCTIONS = 30;

function clusterOf(bin: number): number {
  return numberIn(currentRun().bins[bin], "cluster");
}

function clusterName(cluster: number): string {
  return Number.isNaN(cluster) ? "no cluster" : `cluster ${cluster}`;
}

function arrange(metrics: Metric[]): [Arrangement, controls: HTMLElement] {
  const times = metrics.filter(({ unit }) => unit === "seconds");
  const orders = [...times, ...metrics.filter((metric) => !times.includes(metric))];
  const order = picker<{ value: string; label: string; values?: Metric["values"] }>(
    "order",
    "Order by",
    [{ value: "rank", label: "Rank" }, ...orders],
  );
  const grouping = toggle("group", "Grouping", [
    { value: "none", label: "Ungrouped", name: undefined },
    { value: "node", label: "By node", name: binHost },
    { value: "cluster", label: "By cluster", name: (bin: number) => clusterName(clusterOf(bin)) },
  ]);
  const { name } = grouping.picked;
  const values = order.picked.values?.mean;
  const bins = sort(range(currentRun().bins.length), (bin) => -(values?.[bin] ?? -bin) || 0);
  const natural = new Intl.Collator("en", { numeric: true });
  const names = name && range(bins.length).map(name);
  if (names) bins.sort((one, other) => natural.compare(names[one] ?? "", names[other] ?? ""));
  const hint = isBinned()
    ? "Each column is the mean of a group of ranks; ▾ marks an odd rank, drawn on its own."
    : "Click a rank to follow it through the other pages.";
  const controls = [order.element, grouping.element, html("span", { class: "lead" }, hint)];
  return [{ bins, slots: binSlots(bins, name) }, html("div", { class: "row" }, ...controls)];
}

function heatCard({ bins, slots }: Arrangement, all: Routine[]): HTMLElement {
  const mode = toggle("heat", "Colour", [
    { value: "time", label: "Time" },
    { value: "relative", label: "Share of each row's maximum" },
  ]);
  const shown = all.filter(
    ({ name, time }, index) =>
      (index < HEAT_MAP_ROWS && time * 1000 >= (all[0]?.time ?? 0)) || name === chosen("function"),
  );
  const lead =
    "A row of one colour is evenly spread. Click a cell to choose its function and rank.";
  const options = { id: "function-by-rank", title: "Functions by rank", term: "self_time", lead };
  return card({ ...options, controls: [mode.element] }, (width) => {
    if (shown.length === 0) return [absence("No function was timed.")];
    const relative = mode.picked.value === "relative";
    const series = shown.map(({ timeByRank }) => byRank(timeByRank));
    const values = new Float64Array(shown.length * bins.length);
    series.forEach(({ mean, spread }, row) => {
      const highest = spread?.most ?? mean;
      const whole = relative ? Math.max(...highest.filter((value) => value > 0), 0) : 1;
      values.set(
        bins.map((bin) => (highest[bin] ?? NaN) / whole),
        row * bins.length,
      );
    });
    const name = (row: number): string => shown[row]?.name ?? "";
    const selected = shown.findIndex((routine) => routine.name === chosen("function"));
    const rows: Slots = {
      count: shown.length,
      title: "",
      name,
      selected: selected < 0 ? undefined : selected,
    };
    const time = (list: Float32Array | undefined, column: number): string =>
      formatValue(list?.[bins[column] ?? 0] ?? NaN, "seconds");
    return [
      heatMap(width, {
        ...{
          label: options.title,
          height: shown.length * 22,
          margin: 210,
          rows,
          columns: slots,
          values,
        },
        hue: "cold",
        unit: relative ? "fraction" : "seconds",
        title: isBinned() ? "Most in the group" : "Time",
        describe: ({ row, column }) =>
          facts(
            name(row),
            [inWords(binName(bins[column] ?? 0)), time(series[row]?.mean, column)],
            isBinned() && ["Most", time(series[row]?.spread?.most, column)],
          ),
        choose: ({ row, column }) => {
          choose({ function: name(row), rank: binKey(bins[column] ?? 0) });
        },
      }),
    ];
  });
}

function scatterCard(all: Routine[], picked: Metric | undefined): HTMLElement {
  const functionTimes = all.slice(0, SCATTER_FUNCTIONS).map(({ name, timeByRank }) => {
    const metric = { value: `time in ${name}`, label: `Time in ${name}`, term: "time" };
    return { ...metric, unit: "seconds" as const, values: byRank(timeByRank), group: "Functions" };
  });
  const options: (Metric & { group?: string })[] = [
    ...rankMetrics().map((metric) => ({ ...metric, group: "Whole rank" })),
    ...(picked ? [{ ...picked, value: "above", group: "Picked above" }] : []),
    ...functionTimes,
  ];
  const title = "One metric against another";
  if (options.length === 0)
    return card({ id: "scatter", title }, () => [absence("Nothing is known by rank.")]);
  const named = (name: string) => ({ fallback: options.find(({ value }) => value === name) });
  const x = picker("x", "Across", options, named("compute_time"));
  const y = picker("y", "Up", options, named("mpi_time"));
  const series = new Map<number, Series>();
  const points = sort(range(currentRun().bins.length), clusterOf).map((bin) => {
    const cluster = clusterOf(bin);
    const own = series.get(cluster) ?? {
      name: inWords(clusterName(cluster)),
      colour: category(series.size),
      style: "dots",
    };
    series.set(cluster, own);
    const value = ({ values }: Metric): number => values.mean[bin] ?? NaN;
    const fact = (metric: Metric): Fact => [metric.label, formatValue(value(metric), metric.unit)];
    return {
      ...{ x: value(x.picked), y: value(y.picked), series: own, selected: bin === chosenBin() },
      describe: () => binFacts(bin, fact(x.picked), fact(y.picked)),
      choose: () => {
        chooseBin(bin);
      },
    };
  });
  const axis = ({ label, unit }: Metric) => ({ title: label, unit, scale: "fitted" as const });
  const lead = `Each dot is a ${isBinned() ? "group of ranks" : "rank"}. Dots apart from the rest behave differently.`;
  return card(
    { id: "scatter", title, lead, half: true, controls: [x.element, y.element] },
    (width) => [
      pointChart(width, {
        label: title,
        height: 270,
        x: axis(x.picked),
        y: axis(y.picked),
        points,
      }),
    ],
  );
}

export function ranksPage(): Child[] {
  const all = routines();
  const pick = pickMetric(all);
  const picked = pick && { ...pick.metric, value: "picked", label: pick.title };
  const [arrangement, controls] = arrange([...rankMetrics(), ...(picked ? [picked] : [])]);
  const [bars, histogram] = pick ? distributionCards(pick, arrangement) : [];
  const odd = isBinned() ? { title: "Odd ranks", lead: "The ranks that stand out most." } : {};
  return [
    controls,
    timeCard(arrangement, all),
    bars,
    histogram,
    scatterCard(all, picked),
    heatCard(arrangement, all),
    tableCard(view("clusters"), { term: "cluster", also: ["difference"] }),
    tableCard(view("ranks"), odd),
  ];
}
