// A column chart, plain or stacked: time per rank, histograms, message sizes.
import { max, range, sum } from "d3-array";
import { scaleLinear } from "d3-scale";
import { formatValue, type Unit } from "../model/format";
import { svg, type Child } from "../ui/dom";
import * as chart from "./chart";
import { linear, slotTicks } from "./scales";

export interface Layer extends chart.Key {
  value: (slot: number) => number;
}

/** What stands side by side along an axis. */
export interface Slots {
  count: number;
  title: string;
  name: (slot: number) => string;
  /** Neighbours in the same group are marked off and named together. */
  group?: (slot: number) => string;
  flagged?: (slot: number) => boolean;
  selected?: number;
}

export interface Columns {
  label: string;
  height: number;
  slots: Slots;
  layers: Layer[];
  unit: Unit;
  title: string;
  /** The least and the most within a slot that stands for many. */
  spread?: (slot: number) => [number, number];
  reference?: { name: string; value: number };
  /** For a histogram: the values at its two ends. */
  edges?: { domain: [number, number]; unit: Unit };
  describe: (slot: number) => Child[];
  choose?: (slot: number) => void;
}

const WIDEST_COLUMN = 72;

/** Flags and group names, which go above the plot. */
export function slotMarks(slots: Slots, plot: chart.Box): SVGElement {
  const step = plot.width / slots.count;
  const flags = range(slots.count)
    .filter((slot) => slots.flagged?.(slot))
    .map((slot) => `M${plot.x + (slot + 0.5) * step} ${plot.y - 1}l-3.5 -6h7z`);
  const marks = svg("g", {}, svg("path", { d: flags.join(""), class: "flag" }));
  const { group } = slots;
  if (!group) return marks;
  const starts = range(slots.count).filter((slot) => !slot || group(slot) !== group(slot - 1));
  starts.forEach((start, index) => {
    const [x, width] = [plot.x + start * step, ((starts[index + 1] ?? slots.count) - start) * step];
    if (width < 6) return;
    marks.append(svg("path", { d: `M${x} ${plot.y - 20}v${plot.height + 20}`, class: "divider" }));
    if (width > 36)
      marks.append(chart.label(x + 4, plot.y - 14, chart.fit(group(start), width - 6)));
  });
  return marks;
}

function referenceLine(plot: chart.Box, y: number, text: string): SVGElement {
  const line = svg("path", { d: `M${plot.x} ${y}h${plot.width}`, class: "reference" });
  const style = { "text-anchor": "end", class: "halo" };
  return svg("g", {}, line, chart.label(plot.x + plot.width, y - 9, text, style));
}

export function columnChart(width: number, options: Columns): SVGSVGElement {
  const { slots, layers, unit, spread, reference, edges } = options;
  const all = range(slots.count);
  const seen = layers.filter(({ value }) => all.some((slot) => value(slot) > 0));
  const [keys, keysHeight] = chart.legend(layers.length > 1 ? seen : [], 80, width);
  const top = keysHeight + (slots.group ? 20 : 4);
  const plot = { x: 80, y: top, width: width - 108, height: options.height - 44 };
  const step = plot.width / slots.count;
  const thickness = step < 4 ? step : edges ? step - 1 : Math.min(step * 0.8, WIDEST_COLUMN);
  const totals = all.map((slot) => spread?.(slot)[1] ?? sum(layers, ({ value }) => value(slot)));
  const domain: [number, number] = [0, (max(totals) ?? 0) * 1.06];
  const [y, yTicks] = linear(domain, [top + plot.height, top], unit, options.title);
  const bar = (slot: number, low: number, high: number, least = 0): chart.Box => {
    const height = high > low ? Math.max(y(low) - y(high), least) : 0;
    const x = plot.x + (slot + 0.5) * step - thickness / 2;
    return { x, y: y(low) - height, width: thickness, height };
  };
  const pixels: [number, number] = [plot.x, plot.x + plot.width];
  const [x, xTicks] = edges
    ? linear(edges.domain, pixels, edges.unit)
    : [scaleLinear([0, slots.count], pixels), slotTicks(slots.count, plot.width, slots.name)];

  const drawing = chart.frame(options.label, width, top + options.height);
  drawing.append(keys, chart.leftAxis(plot, y, yTicks));
  const reached = all.map(() => 0);
  for (const { value, colour } of layers) {
    const boxes = all.map((slot) => {
      const low = reached[slot] ?? 0;
      const high = (reached[slot] = low + Math.max(value(slot) || 0, 0));
      // One odd rank among thousands must not vanish from a histogram.
      return bar(slot, low, high, layers.length === 1 ? 2 : 0);
    });
    drawing.append(chart.rectangles(boxes, colour));
  }
  if (spread) {
    const spans = all.map((slot) => bar(slot, ...spread(slot)));
    drawing.append(chart.rectangles(spans, "var(--spread)"));
  }
  drawing.append(chart.bottomAxis(plot, x, { ...xTicks, title: slots.title }));
  drawing.append(slotMarks(slots, plot));
  if (reference) {
    const text = `${reference.name} ${formatValue(reference.value, unit)}`;
    drawing.append(referenceLine(plot, y(reference.value), text));
  }
  const box = (slot: number): chart.Box => {
    const reach = Math.min(step, thickness + 12);
    return { ...plot, x: plot.x + (slot + 0.5) * step - reach / 2, width: reach };
  };
  if (slots.selected !== undefined) drawing.append(chart.outline(box(slots.selected)));
  const { describe, choose } = options;
  const at = (left: number, above: number): number =>
    chart.holds(plot, left, above) ? Math.floor((left - plot.x) / step) : -1;
  return chart.interact(drawing, { count: slots.count, at, box, describe, choose });
}
