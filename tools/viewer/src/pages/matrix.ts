// The communication matrix: who sends how much to whom, by rank or by node.
import type { Slots } from "../charts/columns";
import { heatMap, type Cell } from "../charts/heatmap";
import { formatValue } from "../model/format";
import { parseRankKey, rankKey } from "../model/ranks";
import { currentRun, numbersAt, view, type Traffic } from "../model/report";
import { choose, chosen } from "../model/state";
import { card } from "../ui/card";
import { button, toggle } from "../ui/controls";
import { facts } from "../ui/tooltip";

/** The part that is shown: a square of `span` blocks, from a source and a destination on. */
interface Window {
  source: number;
  destination: number;
  span: number;
}

const MOST_CELLS_ACROSS = 200;
const LEAST_SPAN = 2;

function processName(process: number): string {
  let rank = process;
  for (const [job, size] of currentRun().jobs.entries()) {
    if (rank < size) return rankKey(job, rank);
    rank -= size;
  }
  return "";
}

function chosenProcess(): number {
  const [job, rank] = parseRankKey(chosen("rank") ?? "none");
  return currentRun()
    .jobs.slice(0, job)
    .reduce((process, size) => process + size, rank);
}

function within(blocks: number, source: number, destination: number, wanted: number): Window {
  const span = Math.min(Math.max(Math.round(wanted) || blocks, LEAST_SPAN), blocks);
  const clamp = (start: number): number =>
    Math.min(Math.max(Math.round(start) || 0, 0), blocks - span);
  return { source: clamp(source), destination: clamp(destination), span };
}

/** Adds the blocks in the window up into `count` x `count` cells of `stride` blocks a side. */
function gather(traffic: Traffic, shown: Window, stride: number, count: number) {
  const messages = new Float64Array(count * count).fill(NaN);
  const bytes = messages.slice();
  const cells = numbersAt(traffic.cells);
  for (let at = 0; at < cells.length; at += 4) {
    const [down, across] = [
      (cells[at] ?? 0) - shown.source,
      (cells[at + 1] ?? 0) - shown.destination,
    ];
    if (down < 0 || across < 0 || down >= shown.span || across >= shown.span) continue;
    const cell = Math.floor(down / stride) * count + Math.floor(across / stride);
    messages[cell] = (messages[cell] || 0) + (cells[at + 2] ?? 0);
    bytes[cell] = (bytes[cell] || 0) + (cells[at + 3] ?? 0);
  }
  return { messages, bytes };
}

export function matrixCard(): HTMLElement {
  const { traffic: both, hosts } = currentRun();
  const quantity = toggle("traffic", "Quantity", [
    { value: "bytes", label: "Bytes", unit: "bytes" },
    { value: "messages", label: "Messages", unit: "count" },
  ] as const);
  const levels = [
    { value: "rank", label: "Ranks", traffic: both.ranks, name: processName },
    {
      value: "node",
      label: "Nodes",
      traffic: both.nodes,
      name: (host: number) => hosts[host] ?? "",
    },
  ];
  const level = toggle("level", "Between", levels, { window: null });
  const scale = toggle("scale", "Scale", [
    { value: "log", label: "Log" },
    { value: "linear", label: "Linear" },
  ]);
  const { traffic, name, value: noun } = level.picked;
  const blocks = Math.ceil(traffic.size / traffic.block);
  const [source = 0, destination = 0, span = blocks] =
    chosen("window")?.split(",").map(Number) ?? [];
  const shown = within(blocks, source, destination, span);
  const stride = Math.ceil(shown.span / MOST_CELLS_ACROSS);
  const count = Math.ceil(shown.span / stride);
  const show = (top: number, left: number, wanted: number): void => {
    const next = within(blocks, top, left, wanted);
    choose({
      window: next.span < blocks ? `${next.source},${next.destination},${next.span}` : null,
    });
  };
  const showAround = ({ row, column }: Cell, wanted: number): void => {
    const start = (offset: number, cell: number): number =>
      offset + (cell + 0.5) * stride - wanted / 2;
    show(start(shown.source, row), start(shown.destination, column), wanted);
  };
  const zoomButton = (label: string, factor: number, disabled: boolean): HTMLElement => {
    const inset = (shown.span * (1 - factor)) / 2;
    const made = button(label, () => {
      show(shown.source + inset, shown.destination + inset, shown.span * factor);
    });
    made.disabled = disabled;
    return made;
  };

  const first = (start: number, cell: number): number => (start + cell * stride) * traffic.block;
  const members = (start: number, cell: number): string => {
    const end = Math.min(
      first(start, cell + 1),
      (start + shown.span) * traffic.block,
      traffic.size,
    );
    const [low, high] = [name(first(start, cell)), name(end - 1)];
    return low === high ? `${noun} ${low}` : `${noun}s ${low}–${high}`;
  };
  const axis = (title: string, start: number): Slots => {
    const cell =
      noun === "rank" ? Math.floor((chosenProcess() / traffic.block - start) / stride) : -1;
    const selected = cell >= 0 && cell < count ? cell : undefined;
    return { count, title: `${title} ${noun}`, name: (slot) => name(first(start, slot)), selected };
  };
  const isSingle = stride * traffic.block === 1;
  const lead = isSingle
    ? "Point-to-point and one-sided traffic, without collectives. Drag to zoom."
    : `A cell sums ${stride * traffic.block} × ${stride * traffic.block} ${noun}s. Drag or click to zoom.`;
  const controls = [
    ...[quantity.element, level.element, scale.element],
    zoomButton("Zoom in", 0.5, shown.span <= LEAST_SPAN),
    zoomButton("Out", 2, shown.span === blocks),
  ];
  const empty = "This run sent no point-to-point or one-sided messages.";
  const options = { id: "matrix", title: "Who sends to whom", term: "matrix", lead, half: true };
  return card({ ...options, controls, table: view("matrix"), empty }, (width) => {
    const sums = gather(traffic, shown, stride, count);
    const margin = noun === "node" ? 120 : 76;
    const side = Math.min(width - margin - 20, 440);
    return [
      heatMap(side + margin + 20, {
        ...{ label: "Communication matrix", height: side, margin },
        hue: "warm",
        rows: axis("Sending", shown.source),
        columns: axis("Receiving", shown.destination),
        values: sums[quantity.picked.value],
        unit: quantity.picked.unit,
        title: quantity.picked.label,
        logarithmic: scale.picked.value === "log",
        describe: ({ row, column }) =>
          facts(
            `From ${members(shown.source, row)} to ${members(shown.destination, column)}`,
            ["Messages", formatValue(sums.messages[row * count + column] || 0, "count")],
            ["Bytes", formatValue(sums.bytes[row * count + column] || 0, "bytes")],
          ),
        choose: (cell) => {
          if (isSingle && noun === "rank") choose({ rank: name(first(shown.source, cell.row)) });
          else showAround(cell, shown.span / 4);
        },
        zoom: (from, to) => {
          const [top, left] = [Math.min(from.row, to.row), Math.min(from.column, to.column)];
          const cells =
            Math.max(Math.abs(from.row - to.row), Math.abs(from.column - to.column)) + 1;
          show(shown.source + top * stride, shown.destination + left * stride, cells * stride);
        },
      }),
    ];
  });
}
