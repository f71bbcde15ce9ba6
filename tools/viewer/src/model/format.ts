// Values as people read them, in the style of the text report.

export type Unit =
  | ("text" | "flag" | "index" | "ranks" | "path")
  | ("count" | "bytes" | "seconds" | "fraction" | "rate" | "number");

type Step = [size: number, suffix: string];

export const ABSENT = "–";

const BYTE_STEPS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"].map((suffix, power): Step => [
  1024 ** power,
  ` ${suffix}`,
]);
const COUNT_STEPS = ["", " k", " M", " G", " T", " P"].map((suffix, power): Step => [
  1000 ** power,
  suffix,
]);

/** The quantities, each with its multiples from small to large. */
const STEPS: Partial<Record<Unit, Step[]>> = {
  seconds: ["ns", "µs", "ms", "s"].map((suffix, power) => [1000 ** (power - 3), ` ${suffix}`]),
  bytes: BYTE_STEPS,
  rate: BYTE_STEPS.map(([size, suffix]) => [size, `${suffix}/s`]),
  fraction: [[0.01, " %"]],
  count: COUNT_STEPS,
  number: COUNT_STEPS,
};

// Halves go to the even neighbour, as in the sentences that printf wrote.
const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0, roundingMode: "halfEven" });
const short = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 });

export function isQuantity(unit: Unit): boolean {
  return unit in STEPS;
}

function stepFor(value: number, unit: Unit): Step {
  const reached = STEPS[unit]?.filter(
    ([size], index) => !index || Math.abs(value) >= size * 0.9995,
  );
  return value === 0 && unit === "seconds" ? [1, " s"] : (reached?.at(-1) ?? [1, ""]);
}

export function formatValue(value: number, unit: Unit): string {
  if (!Number.isFinite(value)) return ABSENT;
  if (!isQuantity(unit)) return String(value);
  if (unit === "count" && Number.isInteger(value) && value < 1e7) return whole.format(value);
  const [size, suffix] = stepFor(value, unit);
  const scaled = value / size;
  if (unit === "fraction" && scaled > 0 && scaled < 0.05) return "< 0.1 %";
  if (unit === "fraction")
    return (scaled && Math.abs(scaled) < 9.95 ? scaled.toFixed(1) : whole.format(scaled)) + suffix;
  const exact = scaled === 0 || (size === 1 && unit !== "seconds" && Number.isInteger(scaled));
  return (
    (exact || Math.abs(scaled) >= 99.95 ? whole.format(scaled) : scaled.toPrecision(3)) + suffix
  );
}

export function formatChange(value: number, unit: Unit): string {
  return (value > 0 ? "+" : "") + formatValue(value, unit).replace("-", "−");
}

/** A tick, without trailing zeros and in the same multiple as its fellows. */
export function formatRound(value: number, unit: Unit, fellows = [value]): string {
  const [size, suffix] = stepFor(Math.max(...fellows), unit);
  return value === 0 ? "0" : short.format(value / size) + suffix;
}

export function counted(count: number, noun: string): string {
  return `${whole.format(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** "load_balance" as "Load balance". */
export function inWords(term: string): string {
  // The name of a counter stays as it is typed.
  if (/::|PAPI_/.test(term)) return term.replace(/^total_(.*)/, "$1 with callees");
  const words = term
    .replace(/_/g, " ")
    .replace(/\b(mpi|cpu|ipc|tau)\b/g, (name) => name.toUpperCase())
    .replace(/\bio\b/, "I/O")
    .replace(/\b(openmp|omp)\b/, "OpenMP");
  return words.charAt(0).toUpperCase() + words.slice(1);
}

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}
