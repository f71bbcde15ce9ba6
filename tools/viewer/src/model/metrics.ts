// The quantities that are known for each rank: of the rank as a whole, or of one function.
import { inWords, isQuantity, type Unit } from "./format";
import { byRank, type ByRank } from "./ranks";
import { currentRun, numberIn, textIn, view, type Column, type Row, type Span } from "./report";

export interface Metric {
  /** Names the metric in the address fragment. */
  value: string;
  label: string;
  term: string;
  unit: Unit;
  values: ByRank;
}

export interface Routine {
  name: string;
  isMpi: boolean;
  /** Of the `mpi` or the `hotspots` view. */
  row: Row;
  /** Summed over all ranks, without callees. */
  time: number;
  timeByRank: Span;
  metrics: () => Metric[];
}

function metricsOf(columns: Column[], spans: Row["by_rank"]): Metric[] {
  return columns.flatMap(({ name, unit }) => {
    const span = spans?.[name];
    if (!span || !isQuantity(unit)) return [];
    return { value: name, label: inWords(name), term: name, unit, values: byRank(span) };
  });
}

export function rankMetrics(): Metric[] {
  return metricsOf(view("ranks").columns, currentRun().by_rank);
}

/** MPI functions and sampled ones, the longest first. */
export function routines(): Routine[] {
  const found = new Map<string, Routine>();
  for (const [source, column] of [
    ["mpi", "time"],
    ["hotspots", "self_time"],
  ] as const) {
    const { columns, rows } = view(source);
    const anyShare = rows.some((row) => "share" in row);
    for (const row of rows) {
      const [name, timeByRank] = [textIn(row, "function"), row.by_rank?.[column]];
      // MPI_Init and MPI_Finalize lie outside the elapsed time, and so have no share of it.
      if (!timeByRank || found.has(name) || (anyShare && !("share" in row))) continue;
      const metrics = (): Metric[] => metricsOf(columns, row.by_rank);
      const time = numberIn(row, column);
      found.set(name, { name, row, isMpi: source === "mpi", time, timeByRank, metrics });
    }
  }
  return [...found.values()].sort((one, other) => other.time - one.time);
}

/** One metric per unit of another. Within a bin, that is the quotient of their sums. */
export function quotient(top: Metric, bottom: Metric): Metric {
  const units: Record<string, Unit> = { "bytes/seconds": "rate", "seconds/seconds": "fraction" };
  const unit =
    bottom.unit === "count" && top.unit !== "count"
      ? top.unit
      : units[`${top.unit}/${bottom.unit}`];
  const mean = top.values.mean.map((value, bin) => value / (bottom.values.mean[bin] || NaN));
  const label = `${top.label} / ${bottom.label}`;
  return { value: label, label, term: top.term, unit: unit ?? "number", values: { mean } };
}
