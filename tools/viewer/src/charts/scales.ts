// Scales with ticks that read well in their unit, and the colours of all charts.
import { range, ticks } from "d3-array";
import { scaleLinear, type ScaleLinear } from "d3-scale";
import {
  interpolateBlues,
  interpolateInferno,
  interpolateViridis,
  interpolateYlOrBr,
} from "d3-scale-chromatic";
import { formatRound, type Unit } from "../model/format";
import { isDark } from "../ui/theme";
import { textWidth, type Ticks } from "./chart";

/** Cold colours are for work and warm ones for MPI; the style sheet keeps them apart by lightness. */
export const COLOURS = {
  work: "var(--work)",
  mpi: "var(--mpi)",
  wait: "var(--wait)",
  neutral: "var(--neutral)",
  mpiShades: ["var(--mpi-1)", "var(--mpi-2)", "var(--mpi-3)", "var(--mpi-4)", "var(--mpi-5)"],
  sky: "var(--sky)",
  categories: ["var(--work)", "var(--mpi)", "var(--green)", "var(--wait)", "var(--sky)"],
};

export function category(index: number): string {
  return COLOURS.categories[index] ?? COLOURS.neutral;
}

/** From 0, near the background, to 1. Lightness alone carries the order. */
export function ramp(position: number, hue: "cold" | "warm"): string {
  if (isDark())
    return (hue === "cold" ? interpolateViridis : interpolateInferno)(0.12 + 0.8 * position);
  return (hue === "cold" ? interpolateBlues : interpolateYlOrBr)(0.07 + 0.85 * position);
}

export function linear(
  [low, high]: [number, number],
  pixels: [number, number],
  unit: Unit,
  title?: string,
): [ScaleLinear<number, number>, Ticks] {
  const top = high > low ? high : low + 1;
  const count = Math.max(
    2,
    Math.min(Math.abs(pixels[1] - pixels[0]) / (pixels[1] < pixels[0] ? 45 : 80), 8),
  );
  // Byte counts are round in powers of 1024.
  const base = unit === "bytes" && top > 1 ? 1024 ** Math.floor(Math.log2(top) / 10) : 1;
  const all = ticks(low / base, top / base, count).map((value) => value * base);
  const values = unit === "count" && top >= 1 ? all.filter(Number.isInteger) : all;
  const format = (value: number): string => formatRound(value, unit, all);
  return [scaleLinear([low, top], pixels), { values, format, title }];
}

/** Ticks under as many of `count` equal slots as have room for their names. */
export function slotTicks(
  count: number,
  pixels: number,
  name: (slot: number) => string,
  room = Math.max(...range(0, count, Math.ceil(count / 16)).map((slot) => textWidth(name(slot)))),
): Ticks {
  const stride = 2 ** Math.max(0, Math.ceil(Math.log2(((room + 14) * count) / pixels)));
  return {
    values: range(0, count, stride).map((slot) => slot + 0.5),
    format: (position) => name(Math.floor(position)),
  };
}
