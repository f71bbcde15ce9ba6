// A grid of coloured cells: functions by ranks, ranks by time, the communication matrix.
import { max, min, range } from "d3-array";
import { lab, rgb } from "d3-color";
import { scaleLinear } from "d3-scale";
import { pointer } from "d3-selection";
import { formatValue, type Unit } from "../model/format";
import { html, svg, type Child } from "../ui/dom";
import * as chart from "./chart";
import { slotMarks, type Slots } from "./columns";
import { linear, ramp, slotTicks } from "./scales";

export interface Cell {
  row: number;
  column: number;
}

export interface HeatMap {
  label: string;
  height: number;
  /** The room for the names of the rows. */
  margin: number;
  rows: Slots;
  columns: Slots;
  /** Row after row. A cell that is NaN stays empty. */
  values: Float64Array;
  unit: Unit;
  title: string;
  hue: "cold" | "warm";
  domain?: [number, number];
  logarithmic?: boolean;
  /** For a time axis: the seconds that the columns span. */
  seconds?: number;
  describe: (cell: Cell) => Child[];
  choose?: (cell: Cell) => void;
  /** Called with the corners of a rectangle that the reader dragged out. */
  zoom?: (from: Cell, to: Cell) => void;
}

const LEVELS = 128;
const RAMP_WIDTH = 200;
const LEAST_DRAG = 5;

/** Of the cells that share a pixel, the one furthest from what is usual along the crowded axis. */
function oddest({ values, rows, columns }: HeatMap, width: number, height: number): Float64Array {
  if (values.length === width * height) return values;
  const lineOf = (row: number, column: number): number => (rows.count > height ? column : row);
  const eachCell = (visit: (value: number, row: number, column: number) => void): void => {
    values.forEach((value, cell) => {
      if (!Number.isNaN(value))
        visit(value, Math.floor(cell / columns.count), cell % columns.count);
    });
  };
  const means = new Float64Array(Math.max(rows.count, columns.count));
  const counts = means.slice();
  eachCell((value, row, column) => {
    const line = lineOf(row, column);
    const [mean = 0, count = 0] = [means[line], counts[line]];
    means[line] = mean + (value - mean) / (count + 1);
    counts[line] = count + 1;
  });
  const shown = new Float64Array(width * height).fill(NaN);
  eachCell((value, row, column) => {
    const pixel =
      Math.floor((row * height) / rows.count) * width +
      Math.floor((column * width) / columns.count);
    const mean = means[lineOf(row, column)] ?? 0;
    if (!(Math.abs((shown[pixel] ?? NaN) - mean) >= Math.abs(value - mean))) shown[pixel] = value;
  });
  return shown;
}

function raster(map: HeatMap, plot: chart.Box, position: (value: number) => number): SVGElement {
  const width = Math.min(map.columns.count, Math.floor(plot.width));
  const height = Math.min(map.rows.count, Math.floor(plot.height));
  const shades = range(LEVELS).map((level) => rgb(ramp(level / (LEVELS - 1), map.hue)));
  const palette = new Uint32Array(
    Uint8Array.from(shades.flatMap(({ r, g, b }) => [r, g, b, 255])).buffer,
  );
  const image = new ImageData(width, height);
  const pixels = new Uint32Array(image.data.buffer);
  oddest(map, width, height).forEach((value, pixel) => {
    if (!Number.isNaN(value))
      pixels[pixel] = palette[Math.round(position(value) * (LEVELS - 1))] ?? 0;
  });
  const canvas = html("canvas", { width, height });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return svg("foreignObject", { ...plot }, canvas);
}

function colourKey(map: HeatMap, [low, high]: [number, number], right: number): SVGElement {
  const highest = formatValue(high, map.unit);
  const left = right - RAMP_WIDTH - chart.textWidth(highest) - 12;
  const steps = range(0, RAMP_WIDTH, 4).map((x) =>
    chart.rectangle({ x: left + x, y: 3, width: 5, height: 10 }, ramp(x / RAMP_WIDTH, map.hue)),
  );
  const lowest = `${map.title}:  ${formatValue(low, map.unit)}`;
  const before = chart.label(left - 8, 8, lowest, { "text-anchor": "end" });
  const after = chart.label(left + RAMP_WIDTH + 8, 8, highest);
  return svg("g", { class: "legend" }, before, ...steps, after);
}

/** Lines between the cells, where they are large enough. */
function seams(plot: chart.Box, rows: number, columns: number): SVGElement {
  const inner = (count: number, size: number): number[] =>
    size / count < 9 ? [] : range(1, count).map((index) => (index * size) / count);
  const across = inner(rows, plot.height).map((y) => `M${plot.x} ${plot.y + y}h${plot.width}`);
  const down = inner(columns, plot.width).map((x) => `M${plot.x + x} ${plot.y}v${plot.height}`);
  return svg("path", { d: [...across, ...down].join(""), class: "seam" });
}

/** The values in the cells, where they have room. */
function figures(map: HeatMap, plot: chart.Box, position: (value: number) => number): SVGElement[] {
  const [across, down] = [plot.width / map.columns.count, plot.height / map.rows.count];
  if (across < 64 || down < 18) return [];
  return [...map.values].flatMap((value, cell) => {
    if (!(value > 0)) return [];
    const x = plot.x + ((cell % map.columns.count) + 0.5) * across;
    const y = plot.y + (Math.floor(cell / map.columns.count) + 0.5) * down;
    const ink = lab(ramp(position(value), map.hue)).l < 55 ? "cell light" : "cell";
    return chart.label(x, y, formatValue(value, map.unit), { class: ink });
  });
}

/** The flags of rows, which go to the right of the plot. */
function rowFlags({ count, flagged }: Slots, plot: chart.Box): SVGElement {
  const flags = range(count)
    .filter((row) => flagged?.(row))
    .map((row) => plot.y + ((row + 0.5) * plot.height) / count)
    .map((y) => `M${plot.x + plot.width + 1} ${y}l6 -2.5v5z`);
  return svg("path", { d: flags.join(""), class: "flag" });
}

function dragToZoom(drawing: SVGSVGElement, zoom: (corners: [number, number][]) => void): void {
  const band = drawing.appendChild(svg("path", { class: "selection" }));
  let start: [number, number] | null = null;
  drawing.addEventListener("pointerdown", (event) => {
    start = pointer(event, drawing);
    drawing.setPointerCapture(event.pointerId);
  });
  drawing.addEventListener("pointermove", (event) => {
    const [x, y] = pointer(event, drawing);
    band.setAttribute("d", start ? `M${start.join(" ")}H${x}V${y}H${start[0]}z` : "");
  });
  drawing.addEventListener("pointerup", (event) => {
    const [from, to] = [start, pointer(event, drawing)];
    start = null;
    if (from && Math.hypot(to[0] - from[0], to[1] - from[1]) >= LEAST_DRAG) zoom([from, to]);
  });
}

export function heatMap(width: number, map: HeatMap): SVGSVGElement {
  const { rows, columns, values, margin, zoom } = map;
  const top = columns.group ? 46 : 32;
  const plot = { x: margin, y: top, width: width - margin - 20, height: map.height };
  const [across, down] = [plot.width / columns.count, plot.height / rows.count];
  const most = max(values) ?? 1;
  // A logarithmic scale spans two decades or more, lest small differences look large.
  const least = Math.min(min(values, (value) => value || NaN) ?? 1, most / 100);
  const domain = map.domain ?? [map.logarithmic ? least : 0, most];
  const spread = map.logarithmic ? Math.log : Number;
  const [low, high] = [spread(domain[0]), spread(domain[1])];
  const position = (value: number): number =>
    high > low ? Math.min(Math.max((spread(value) - low) / (high - low), 0), 1) : Number(value > 0);

  const pixels: [number, number] = [plot.x, plot.x + plot.width];
  const [x, xTicks] = map.seconds
    ? linear([0, map.seconds], pixels, "seconds")
    : [scaleLinear([0, columns.count], pixels), slotTicks(columns.count, plot.width, columns.name)];
  const y = scaleLinear([0, rows.count], [plot.y, plot.y + plot.height]);
  const rowName = (row: number): string => chart.fit(rows.name(row), margin - 12);
  const yTicks = slotTicks(rows.count, plot.height, rowName, rows.title ? 12 : 3);
  const drawing = chart.frame(map.label, width, top + map.height + 44);
  drawing.append(
    colourKey(map, domain, width - 12),
    chart.rectangle(plot, "var(--well)"),
    raster(map, plot, position),
    seams(plot, rows.count, columns.count),
    ...figures(map, plot, position),
    chart.leftAxis(plot, y, { ...yTicks, title: rows.title }, false),
    chart.bottomAxis(plot, x, { ...xTicks, title: columns.title }),
    slotMarks(columns, plot),
    rowFlags(rows, plot),
  );
  if (rows.selected !== undefined) {
    drawing.append(chart.outline({ ...plot, y: y(rows.selected), height: down }));
  }
  if (columns.selected !== undefined) {
    const left = plot.x + columns.selected * across;
    drawing.append(chart.outline({ ...plot, x: left, width: across }));
  }

  const within = (slot: number, { count }: Slots) =>
    Math.min(Math.max(Math.floor(slot), 0), count - 1);
  const cellAt = ([left, above]: [number, number]): Cell => ({
    row: within((above - plot.y) / down, rows),
    column: within((left - plot.x) / across, columns),
  });
  const cellOf = (mark: number): Cell => ({
    row: Math.floor(mark / columns.count),
    column: mark % columns.count,
  });
  if (zoom) {
    dragToZoom(drawing, (corners) => {
      const [from, to] = corners.map(cellAt);
      if (from && to) zoom(from, to);
    });
  }
  return chart.interact(drawing, {
    count: values.length,
    at: (left, above) => {
      const { row, column } = cellAt([left, above]);
      return chart.holds(plot, left, above) ? row * columns.count + column : -1;
    },
    box: (mark) => {
      const { row, column } = cellOf(mark);
      return { x: plot.x + column * across, y: y(row), width: across, height: down };
    },
    vertical: (mark, direction) => mark + direction * columns.count,
    describe: (mark) => map.describe(cellOf(mark)),
    choose: map.choose && ((mark) => map.choose?.(cellOf(mark))),
  });
}
