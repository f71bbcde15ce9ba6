// Ranks and their bins, the chosen rank, and values by rank.
import { counted } from "./format";
import { currentRun, numberIn, numbersAt, textIn, type Row, type Span } from "./report";
import { choose, chosen, type Choices } from "./state";

/** A value for each bin: the mean over its ranks. */
export interface ByRank {
  mean: Float32Array;
  /** Where bins hold many ranks. The histogram counts all ranks, from the least to the most. */
  spread?: { least: Float32Array; most: Float32Array; histogram: Float32Array };
}

export function byRank(span: Span): ByRank {
  const values = numbersAt(span);
  const count = currentRun().bins.length;
  const part = (index: number): Float32Array => values.subarray(index * count, (index + 1) * count);
  if (values.length === count) return { mean: values };
  const histogram = values.subarray(3 * count);
  return { mean: part(0), spread: { least: part(1), most: part(2), histogram } };
}

export function isBinned(): boolean {
  return currentRun().bins.some((bin) => numberIn(bin, "size") > 1);
}

/** "3" for a launched rank, "1:3" for one of a spawned job. */
export function rankKey(job: number, rank: number): string {
  return job > 0 ? `${job}:${rank}` : String(rank);
}

export function binKey(bin: number): string {
  const row = currentRun().bins[bin];
  return rankKey(numberIn(row, "job"), Number.parseInt(textIn(row, "ranks")));
}

/** From a list such as "0-7,12,16-64:4". */
function rangesOf(row: Row | undefined): { first: number; last: number; step: number }[] {
  return textIn(row, "ranks")
    .split(",")
    .map((range) => {
      const [first = NaN, last = first, step = 1] = range.split(/[-:]/).map(Number);
      return { first, last, step };
    });
}

export function binName(bin: number): string {
  const row = currentRun().bins[bin];
  const [job, size, ranges] = [numberIn(row, "job"), numberIn(row, "size"), rangesOf(row)];
  const [first, last] = [ranges[0]?.first ?? 0, ranges.at(-1)?.last ?? 0];
  const many = `${size > last - first ? "ranks" : `${counted(size, "rank")} of`} ${first}–${last}`;
  return (size === 1 ? `rank ${first}` : many) + (job > 0 ? ` of job ${job}` : "");
}

export function binHost(bin: number): string {
  const row = currentRun().bins[bin];
  return (textIn(row, "host") || "unknown") + (row?.more_hosts ? " and others" : "");
}

export function parseRankKey(key: string): [job: number, rank: number] {
  const [rank = NaN, job = 0] = key.split(":").map(Number).reverse();
  return [job, rank];
}

let lastFound: { bins: Row[]; key: string; bin?: number } | undefined;

export function chosenBin(): number | undefined {
  const key = chosen("rank");
  const { bins } = currentRun();
  if (!key) return undefined;
  if (lastFound?.bins === bins && lastFound.key === key) return lastFound.bin;
  const [job, rank] = parseRankKey(key);
  const holds = (row: Row): boolean =>
    rangesOf(row).some(
      ({ first, last, step }) => rank >= first && rank <= last && (rank - first) % step === 0,
    );
  const bin = bins.findIndex((row) => row.job === job && holds(row));
  lastFound = { bins, key, bin: bin < 0 ? undefined : bin };
  return lastFound.bin;
}

/** Choosing the chosen bin again clears the choice. */
export function chooseBin(bin: number, also: Choices = {}): void {
  choose({ rank: bin === chosenBin() ? null : binKey(bin), ...also });
}

/** A cell's value on the chosen rank, or its sum over all ranks if none is chosen. */
export function valueOnChosenRank(row: Row, column: string): number {
  const bin = chosenBin();
  const span = row.by_rank?.[column];
  if (bin === undefined) return numberIn(row, column);
  return span ? (numbersAt(span)[bin] ?? NaN) : NaN;
}

/** Says what valueOnChosenRank gives. */
export function scope(): string {
  const bin = chosenBin();
  if (bin === undefined) return "summed over all ranks";
  return `${currentRun().bins[bin]?.size === 1 ? "on" : "mean of"} ${binName(bin)}`;
}
