// The Time and threads page: each rank in the course of the run, busy threads, and locks.
import { range } from "d3-array";
import { columnChart } from "../charts/columns";
import { heatMap } from "../charts/heatmap";
import { COLOURS } from "../charts/scales";
import { formatValue, inWords } from "../model/format";
import { chooseBin, isBinned } from "../model/ranks";
import { currentRun, numberIn, numbersAt, view } from "../model/report";
import { card } from "../ui/card";
import { toggle } from "../ui/controls";
import type { Child } from "../ui/dom";
import { tableCard } from "../ui/table";
import { facts, type Fact } from "../ui/tooltip";
import { binFacts, binSlots } from "./rank-axis";

const QUANTITY_LABELS: Record<string, string | undefined> = {
  mpi_fraction: "Share in MPI",
  calls: "MPI calls",
};

function timelineCard(): HTMLElement {
  const { timeline, bins } = currentRun();
  const about = {
    id: "timeline",
    title: "Ranks over time",
    term: "timeline",
    table: view("timeline"),
  };
  const { steps, seconds } = timeline;
  const options = timeline.quantities.map(({ name, unit, values }) => {
    return {
      value: name,
      label: QUANTITY_LABELS[name] ?? inWords(name),
      unit,
      values: numbersAt(values),
    };
  });
  const quantity = toggle("over-time", "Quantity", options);
  const { value, unit, label, values } = quantity.picked;
  const moment = (step: number): string => formatValue((step * seconds) / steps, "seconds");
  const lead =
    "Upright bands are phases of the program; level stripes are ranks that differ." +
    (isBinned()
      ? " A row is the mean of a group of ranks; ◂ marks an odd rank, drawn on its own."
      : "");
  return card({ ...about, lead, controls: [quantity.element] }, (width) => [
    heatMap(width, {
      ...{ label: about.title, margin: 76, unit, title: label, seconds },
      hue: value === "memory" ? "cold" : "warm",
      height: Math.min(Math.max(bins.length * 28, 80), 420),
      rows: { ...binSlots(range(bins.length)), title: "Rank" },
      columns: { count: steps, title: "Time since MPI_Init", name: moment },
      values: Float64Array.from(values),
      domain: value === "mpi_fraction" ? [0, 1] : undefined,
      describe: ({ row, column }) =>
        binFacts(
          row,
          ["When", `${moment(column)} to ${moment(column + 1)}`],
          ...options.map((each): Fact => [
            each.label,
            formatValue(each.values[row * steps + column] ?? NaN, each.unit),
          ]),
        ),
      choose: ({ row }) => {
        chooseBin(row);
      },
    }),
  ]);
}

function concurrencyCard(): HTMLElement {
  const table = view("concurrency");
  const { rows } = table;
  const cores = numberIn(rows[0], "cores");
  const lead = `Cores per rank: ${formatValue(cores, "number")} on average. Fewer busy threads leave some idle.`;
  const about = {
    id: "concurrency",
    title: "Time by number of busy threads",
    term: "concurrency",
    lead,
  };
  const busy = (slot: number): string => String(numberIn(rows[slot], "busy_threads"));
  const time = (slot: number): number => numberIn(rows[slot], "time");
  const where = (holds: (threads: number) => boolean) => (slot: number) =>
    holds(Number(busy(slot))) ? time(slot) : 0;
  return card({ ...about, table }, (width) => [
    columnChart(width, {
      ...{ label: about.title, height: 200, unit: "seconds", title: "Time (sum)" },
      slots: { count: rows.length, title: "Busy threads in a rank", name: busy },
      layers: [
        { name: "No thread works", colour: COLOURS.mpi, value: where((threads) => threads === 0) },
        {
          name: "Some cores idle",
          colour: COLOURS.sky,
          value: where((threads) => threads > 0 && threads < Math.floor(cores)),
        },
        {
          name: "All cores busy",
          colour: COLOURS.work,
          value: where((threads) => threads > 0 && !(threads < Math.floor(cores))),
        },
      ],
      describe: (slot) =>
        facts(`Busy threads: ${busy(slot)}`, ["Time", formatValue(time(slot), "seconds")]),
    }),
  ]);
}

export function timePage(): Child[] {
  return [
    timelineCard(),
    concurrencyCard(),
    tableCard(view("threads"), { bar: "work_time" }),
    ...["openmp", "serial", "binding"].map(
      (name) => view(name).rows[0] && tableCard(view(name), { bar: "time" }),
    ),
    tableCard(view("locks"), { term: "locks", bar: "wait_time", colour: () => COLOURS.wait }),
  ];
}
