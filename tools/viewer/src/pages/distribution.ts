// The metric picker, and the picked metric over the ranks: as bars and as a histogram.
import { extent, range, sum } from "d3-array";
import { columnChart } from "../charts/columns";
import { COLOURS } from "../charts/scales";
import { formatValue } from "../model/format";
import { quotient, rankMetrics, type Metric, type Routine } from "../model/metrics";
import { chooseBin, isBinned } from "../model/ranks";
import { currentRun, numberIn } from "../model/report";
import { chosen } from "../model/state";
import { card } from "../ui/card";
import { picker } from "../ui/controls";
import { html, type Child } from "../ui/dom";
import { facts, type Fact } from "../ui/tooltip";
import { binFacts, type Arrangement } from "./rank-axis";

export interface Pick {
  metric: Metric;
  title: string;
  colour: string;
  controls: Child[];
}

const MOST_BUCKETS = 24;
const LISTED_FUNCTIONS = 100;

export function pickMetric(all: Routine[]): Pick | undefined {
  const wanted = chosen("function");
  const routine = all.find(({ name }) => name === wanted);
  const metrics = routine?.metrics() ?? rankMetrics();
  if (metrics.length === 0) return undefined;
  const listed = all.filter((each, index) => index < LISTED_FUNCTIONS || each === routine);
  const subject = picker("function", "Function", [
    { value: "", label: "Whole rank" },
    ...listed.map(({ name, isMpi }) => ({
      value: name,
      label: name,
      group: isMpi ? "MPI" : "Program",
    })),
  ]);
  const usual = ["time", "self_time", "compute_time"];
  const fallback = metrics.find(({ value }) => usual.includes(value));
  const top = picker("metric", "Metric", metrics, { fallback });
  const bottom = picker<Metric | { value: ""; label: string }>("per", "divided by", [
    { value: "", label: "nothing" },
    ...metrics,
  ]);
  const metric = "unit" in bottom.picked ? quotient(top.picked, bottom.picked) : top.picked;
  const lacking = wanted && !routine && "This page has no values by rank for the chosen function.";
  return {
    metric,
    title: routine ? `${routine.name}: ${metric.label}` : metric.label,
    colour: (routine?.isMpi ?? metric.term.includes("mpi")) ? COLOURS.mpi : COLOURS.work,
    controls: [
      subject.element,
      top.element,
      bottom.element,
      lacking && html("span", { class: "lead" }, lacking),
    ],
  };
}

function sizeOf(bin: number): number {
  return numberIn(currentRun().bins[bin], "size");
}

function barsCard({ metric, title, colour, controls }: Pick, { bins, slots }: Arrangement) {
  const { unit, values } = metric;
  const { mean, spread } = values;
  const known = bins.filter((bin) => Number.isFinite(mean[bin]));
  const overall = sum(known, (bin) => (mean[bin] ?? 0) * sizeOf(bin)) / sum(known, sizeOf);
  const at = (list: Float32Array, slot: number): number => list[bins[slot] ?? 0] ?? NaN;
  const fact = (name: string, list: Float32Array | undefined, slot: number): Fact =>
    list !== undefined && [name, formatValue(at(list, slot), unit)];
  const lead = spread && "The grey band spans from the least to the most within each group.";
  return card(
    { id: "metric-per-rank", title: `${title}, by rank`, term: metric.term, lead, controls },
    (width) => [
      columnChart(width, {
        ...{ label: "Metric per rank", height: 210, slots, unit, title: metric.label },
        layers: [{ name: metric.label, colour, value: (slot) => at(mean, slot) }],
        spread: spread && ((slot) => [at(spread.least, slot), at(spread.most, slot)]),
        reference: known.length > 1 ? { name: "mean", value: overall } : undefined,
        describe: (slot) =>
          binFacts(
            bins[slot] ?? 0,
            fact(metric.label, mean, slot),
            fact("Least", spread?.least, slot),
            fact("Most", spread?.most, slot),
          ),
        choose: (slot) => {
          chooseBin(bins[slot] ?? 0);
        },
      }),
    ],
  );
}

function histogramCard({ metric, title, colour }: Pick): HTMLElement {
  const { mean, spread } = metric.values;
  const [low = 0, high = 0] = extent(spread ? [...spread.least, ...spread.most] : mean);
  const buckets = high > low ? Math.min(Math.max(mean.length, 8), MOST_BUCKETS) : 1;
  const counts = spread ? [...spread.histogram] : range(buckets).fill(0);
  const step = (high - low) / counts.length;
  if (!spread) {
    mean.forEach((value, bin) => {
      const bucket = Math.min(Math.floor((value - low) / (step || 1)), buckets - 1);
      if (bucket >= 0) counts[bucket] = (counts[bucket] ?? 0) + sizeOf(bin);
    });
  }
  const edge = (bucket: number): string => formatValue(low + bucket * step, metric.unit);
  const name = (bucket: number): string =>
    step ? `${edge(bucket)} to ${edge(bucket + 1)}` : edge(0);
  const lead =
    isBinned() && !spread
      ? "An estimate: each rank counts with the value of its group."
      : "One narrow peak means that all ranks are alike.";
  const options = { id: "histogram", title: "Histogram over ranks", lead, half: true };
  const shown = step ? counts : [sum(counts)];
  return card(options, (width) => [
    columnChart(width, {
      ...{ label: options.title, height: 304, unit: "count", title: "Ranks" },
      slots: { count: shown.length, title, name },
      edges: step ? { domain: [low, high], unit: metric.unit } : undefined,
      layers: [{ name: "Ranks", colour, value: (bucket) => shown[bucket] ?? 0 }],
      describe: (bucket) =>
        facts(name(bucket), ["Ranks", formatValue(shown[bucket] ?? 0, "count")]),
    }),
  ]);
}

export function distributionCards(pick: Pick, arrangement: Arrangement): HTMLElement[] {
  return [barsCard(pick, arrangement), histogramCard(pick)];
}
