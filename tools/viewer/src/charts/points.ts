// Points on two axes, loose or joined: scatter plots, scaling curves, miss ratio by cache size.
import { extent, group, leastIndex, range, sort } from "d3-array";
import { scaleLog, type ScaleContinuousNumeric } from "d3-scale";
import { line } from "d3-shape";
import { formatRound, type Unit } from "../model/format";
import { svg, type Child } from "../ui/dom";
import * as chart from "./chart";
import { linear } from "./scales";

export interface Axis {
  title: string;
  unit: Unit;
  /** From zero, fitted to the points, or in powers of two. */
  scale: "zero" | "fitted" | "doubling";
}

export interface Series extends chart.Key {
  style: "dots" | "line" | "guide";
}

export interface Point {
  x: number;
  y: number;
  series: Series;
  selected?: boolean;
  describe: () => Child[];
  choose?: () => void;
}

export interface Plot {
  label: string;
  height: number;
  x: Axis;
  y: Axis;
  points: Point[];
  /** Named upright lines. */
  markers?: { x: number; name: string }[];
}

const REACH = 24;

function scaleOf(
  axis: Axis,
  values: number[],
  pixels: [number, number],
): [ScaleContinuousNumeric<number, number>, chart.Ticks] {
  const [low = 0, high = 1] = extent(values);
  if (axis.scale === "zero") return linear([0, high * 1.08], pixels, axis.unit, axis.title);
  if (axis.scale === "fitted") {
    const margin = (high - low) * 0.08 || high * 0.1;
    return linear([Math.max(low - margin, 0), high + margin], pixels, axis.unit, axis.title);
  }
  const [first, last] = [Math.ceil(Math.log2(low)), Math.floor(Math.log2(high))];
  const stride = Math.ceil(((last - first + 1) * 64) / Math.abs(pixels[1] - pixels[0]));
  const powers = range(first, last + 1, stride).map((power) => 2 ** power);
  const format = (value: number): string => formatRound(value, axis.unit, [value]);
  const ticks = { values: powers.length > 1 ? powers : [low, high], format, title: axis.title };
  return [scaleLog([low / 1.15, high * 1.15], pixels), ticks];
}

export function pointChart(width: number, options: Plot): SVGSVGElement {
  const points = options.points.filter(({ x, y }) => Number.isFinite(x) && Number.isFinite(y));
  const bySeries = group(points, ({ series }) => series);
  const [keys, top] = chart.legend(bySeries.size > 1 ? [...bySeries.keys()] : [], 80, width);
  const plot = { x: 80, y: top, width: width - 108, height: options.height - 44 };
  const markers = options.markers ?? [];
  const xValues = [...points, ...markers].map((point) => point.x);
  const yValues = points.map((point) => point.y);
  const [x, xTicks] = scaleOf(options.x, xValues, [plot.x, plot.x + plot.width]);
  const [y, yTicks] = scaleOf(options.y, yValues, [top + plot.height, top]);
  const places = points.map((point) => [x(point.x), y(point.y)] as const);
  const radius = points.length > 200 ? 2.75 : 4.5;

  const drawing = chart.frame(options.label, width, top + options.height);
  drawing.append(keys, chart.leftAxis(plot, y, yTicks), chart.bottomAxis(plot, x, xTicks));
  for (const marker of markers) {
    drawing.append(svg("path", { d: `M${x(marker.x)} ${top}v${plot.height}`, class: "reference" }));
    drawing.append(chart.label(x(marker.x) + 5, top + 8, marker.name, { class: "halo" }));
  }
  for (const [{ style, colour }, members] of sort(
    bySeries,
    ([series]) => series.style !== "guide",
  )) {
    const corners = members.map((point): [number, number] => [x(point.x), y(point.y)]);
    if (style !== "dots") {
      drawing.append(
        svg("path", { d: line()(corners) ?? "", class: style, style: `stroke:${colour}` }),
      );
    }
    if (style === "guide") continue;
    const arc = `a${radius} ${radius} 0 1 0 0 0.01z`;
    const d = corners
      .map(([left, above]) => `M${(left + radius).toFixed(1)} ${above.toFixed(1)}${arc}`)
      .join("");
    drawing.append(svg("path", { d, class: "dots", style: `fill:${colour}` }));
  }
  const box = (mark: number): chart.Box => {
    const [left, above] = places[mark] ?? [0, 0];
    return { x: left - 7, y: above - 7, width: 14, height: 14 };
  };
  const selected = points.findIndex((point) => point.selected);
  if (selected >= 0) drawing.append(chart.outline(box(selected)));
  return chart.interact(drawing, {
    count: points.length,
    box,
    at: (left, above) => {
      const distances = places.map((place) => Math.hypot(place[0] - left, place[1] - above));
      const nearest = leastIndex(distances) ?? -1;
      return (distances[nearest] ?? Infinity) < REACH ? nearest : -1;
    },
    describe: (mark) => points[mark]?.describe() ?? [],
    choose: points[0]?.choose && ((mark) => points[mark]?.choose?.()),
  });
}
