// What all charts share: the frame, axes, legends, and one way to point at marks or step over them.
import { sum } from "d3-array";
import { axisBottom, axisLeft, type AxisScale } from "d3-axis";
import type { NumberValue } from "d3-scale";
import { pointer, select } from "d3-selection";
import { svg, type Attributes, type Child } from "../ui/dom";
import { hideTooltip, showTooltip } from "../ui/tooltip";

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** The marks of a chart, numbered from 0. */
export interface Marks {
  count: number;
  box: (mark: number) => Box;
  describe: (mark: number) => Child[];
  /** The mark at a point, or -1. By default the first whose box holds the point. */
  at?: (x: number, y: number) => number;
  /** Where Up (-1) and Down (1) lead. By default they act as Left and Right. */
  vertical?: (mark: number, direction: number) => number;
  choose?: (mark: number) => void;
}

const PIXEL_PARTS = 16;

const characterWidths = new Map<string, number>();
const ruler = new OffscreenCanvas(1, 1).getContext("2d");
const keyboardMarks = new Map<string, number>();

export function holds(box: Box, x: number, y: number): boolean {
  return x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height;
}

export function frame(label: string, width: number, height: number): SVGSVGElement {
  return svg("svg", { class: "chart", width, height, role: "img", "aria-label": label });
}

function characterWidth(character: string): number {
  let width = characterWidths.get(character);
  if (width === undefined && ruler) {
    ruler.font = `12px ${getComputedStyle(document.body).fontFamily}`;
    characterWidths.set(character, (width = ruler.measureText(character).width));
  }
  return width ?? 0;
}

export function textWidth(text: string): number {
  return sum(text, characterWidth);
}

/** Shortens a name to a width in pixels; a C++ name loses its outer scopes first. */
export function fit(text: string, width: number): string {
  if (textWidth(text) <= width) return text;
  const inner = /^\w+::(\w+::.+)$/.exec(text)?.[1];
  if (inner) return fit(inner, width);
  let [kept, room] = ["", width - characterWidth("…")];
  for (const character of text) {
    room -= characterWidth(character);
    if (room < 0) break;
    kept += character;
  }
  return kept.length < 2 ? "" : `${kept}…`;
}

export function label(x: number, y: number, text: string, more: Attributes = {}): SVGElement {
  return svg("text", { x, y, "dominant-baseline": "central", ...more }, text);
}

export function rectangle(box: Box, fill: string, more: Attributes = {}): SVGElement {
  return svg("rect", { ...box, style: `fill:${fill}`, ...more });
}

/** Many rectangles of one colour as one element, which draws far faster. */
export function rectangles(boxes: Box[], fill: string): SVGElement {
  // Whole numbers are several times quicker to write, so the path counts in parts of a pixel.
  const part = (pixels: number): number => Math.round(pixels * PIXEL_PARTS);
  let d = "";
  for (const { x, y, width, height } of boxes) {
    if (!Number.isFinite(y) || !(height > 0)) continue;
    d += `M${part(x)} ${part(y)}H${part(x + width)}V${part(y + height)}H${part(x)}z`;
  }
  const transform = `scale(${1 / PIXEL_PARTS})`;
  // Snapping to pixels would drop some of the rectangles that are thinner than one.
  const snap = boxes.every(({ width }) => width >= 1) ? "crispEdges" : undefined;
  return svg("path", { d, transform, style: `fill:${fill}`, "shape-rendering": snap });
}

export interface Ticks {
  values: number[];
  format: (value: number) => string;
  title?: string;
}

function drawAxis(
  make: typeof axisLeft,
  scale: AxisScale<NumberValue>,
  ticks: Ticks,
  size: number,
) {
  const group = svg("g", { class: "axis" });
  const axis = make(scale).tickValues(ticks.values).tickSizeInner(size).tickPadding(6);
  select(group).call(axis.tickSizeOuter(0).tickFormat((value) => ticks.format(Number(value))));
  return group;
}

export function leftAxis(plot: Box, scale: AxisScale<NumberValue>, ticks: Ticks, grid = true) {
  const group = drawAxis(axisLeft, scale, ticks, grid ? -plot.width : 4);
  group.setAttribute("transform", `translate(${plot.x},0)`);
  const turned = { transform: "rotate(-90)", class: "title" };
  if (ticks.title) {
    const title = fit(ticks.title, plot.height);
    group.append(label(-plot.y - plot.height / 2, 8 - plot.x, title, turned));
  }
  return group;
}

export function bottomAxis(plot: Box, scale: AxisScale<NumberValue>, ticks: Ticks) {
  const group = drawAxis(axisBottom, scale, ticks, 4);
  group.setAttribute("transform", `translate(0,${plot.y + plot.height})`);
  if (ticks.title) {
    const title = fit(ticks.title, plot.width);
    group.append(label(plot.x + plot.width / 2, 34, title, { class: "title" }));
  }
  return group;
}

export interface Key {
  name: string;
  colour: string;
}

/** Lays keys out in lines, from the top left. */
export function legend(keys: Key[], left: number, right: number): [SVGElement, height: number] {
  const group = svg("g", { class: "legend" });
  let [x, y] = [left, 8];
  for (const { name, colour } of keys) {
    const text = fit(name, 240);
    if (x > left && x + textWidth(text) + 16 > right) [x, y] = [left, y + 20];
    group.append(rectangle({ x, y: y - 5, width: 10, height: 10 }, colour, { rx: 2 }));
    group.append(label(x + 15, y, text));
    x += textWidth(text) + 32;
  }
  return [group, keys.length > 0 ? y + 20 : 10];
}

export function outline(box: Box): SVGElement {
  // Around a hairline, the outline must not hide what it marks.
  const [width, height] = [Math.max(box.width, 6), Math.max(box.height, 6)];
  const [x, y] = [box.x - (width - box.width) / 2, box.y - (height - box.height) / 2];
  return svg("rect", { x, y, width, height, class: "selection" });
}

/** Gives the marks a tooltip and a click, and the same through the arrow keys and Enter. */
export function interact(chart: SVGSVGElement, marks: Marks): SVGSVGElement {
  const key = chart.getAttribute("aria-label") ?? "";
  const cursor = chart.appendChild(svg("rect", { class: "cursor" }));
  const search = (x: number, y: number): number => {
    for (let mark = 0; mark < marks.count; mark++) if (holds(marks.box(mark), x, y)) return mark;
    return -1;
  };
  const pointedAt = (event: MouseEvent): number => (marks.at ?? search)(...pointer(event, chart));
  const leave = (): void => {
    cursor.removeAttribute("width");
    hideTooltip();
  };
  const visit = (mark: number, event?: MouseEvent): void => {
    const box = marks.box(mark);
    for (const [name, value] of Object.entries(box)) cursor.setAttribute(name, String(value));
    const { left, top } = chart.getBoundingClientRect();
    const [x, y] = [left + box.x + box.width / 2, top + box.y + box.height];
    showTooltip(event?.clientX ?? x, event?.clientY ?? y, marks.describe(mark));
  };
  const step = (mark: number, name: string): number | undefined => {
    const vertical = marks.vertical ?? ((from, direction) => from + direction);
    if (name === "ArrowUp" || name === "ArrowDown") {
      return mark < 0 ? 0 : vertical(mark, name === "ArrowUp" ? -1 : 1);
    }
    return { ArrowLeft: mark - 1, ArrowRight: mark + 1, Home: 0, End: marks.count - 1 }[name];
  };

  chart.addEventListener("pointermove", (event) => {
    const mark = pointedAt(event);
    chart.classList.toggle("clickable", mark >= 0 && marks.choose !== undefined);
    if (mark >= 0) visit(mark, event);
    else leave();
  });
  chart.addEventListener("click", (event) => {
    const mark = pointedAt(event);
    if (mark >= 0) marks.choose?.(mark);
  });
  chart.addEventListener("keydown", (event) => {
    const mark = Math.min(keyboardMarks.get(key) ?? -1, marks.count - 1);
    const next = step(mark, event.key);
    if (event.key === "Enter" && mark >= 0) marks.choose?.(mark);
    if (next === undefined || marks.count === 0 || event.altKey) return;
    event.preventDefault();
    const reached = next >= 0 && next < marks.count ? next : Math.max(mark, 0);
    keyboardMarks.set(key, reached);
    visit(reached);
  });
  chart.addEventListener("pointerleave", leave);
  chart.addEventListener("blur", leave);
  chart.setAttribute("tabindex", "0");
  chart.setAttribute("role", "application");
  chart.setAttribute("data-key", key);
  return chart;
}
