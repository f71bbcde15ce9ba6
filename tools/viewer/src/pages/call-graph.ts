// One function between its callers and its callees, joined by bands as thick as their time.
import { max, rollups, sort, sum } from "d3-array";
import { linkHorizontal } from "d3-shape";
import * as chart from "../charts/chart";
import { formatValue } from "../model/format";
import { scope, valueOnChosenRank } from "../model/ranks";
import { numberIn, textIn, view, type Row } from "../model/report";
import { choose, chosen } from "../model/state";
import { card } from "../ui/card";
import { svg } from "../ui/dom";
import { tableCard } from "../ui/table";
import { facts } from "../ui/tooltip";
import { groupColour } from "./flame";

interface Neighbour {
  name: string;
  time: number;
}

const MOST_NEIGHBOURS = 9;
const [NODE_HEIGHT, NODE_GAP, TOP, THICKEST_BAND] = [42, 10, 28, 34];

function timeOf(rows: Row[]): number {
  return sum(rows, (row) => valueOnChosenRank(row, "total_time"));
}

/** The callers view has a row for each line that makes a call; the graph has a box per function. */
function neighbours(rows: Row[], column: string): Neighbour[] {
  const times = rollups(rows, timeOf, (row) => textIn(row, column));
  const named = times
    .filter(([name, time]) => name && time > 0)
    .map(([name, time]) => ({ name, time }));
  return sort(named, ({ time }) => -time);
}

function graph(width: number, centre: Neighbour, callers: Neighbour[], callees: Neighbour[]) {
  const columns = [callers, [centre], callees].map((all) => all.slice(0, MOST_NEIGHBOURS));
  const height = (max(columns, ({ length }) => length) ?? 1) * (NODE_HEIGHT + NODE_GAP);
  const nodeWidth = width * 0.26;
  const left = (column: number): number => (column * (width - nodeWidth - 2)) / 2 + 1;
  const nodes = columns.flatMap((members, column) => {
    const top = TOP + (height - members.length * (NODE_HEIGHT + NODE_GAP)) / 2;
    return members.map((member, index) => {
      const y = top + index * (NODE_HEIGHT + NODE_GAP);
      return {
        ...member,
        column,
        box: { x: left(column), y, width: nodeWidth, height: NODE_HEIGHT },
      };
    });
  });
  const drawing = chart.frame("Callers and callees", width, TOP + height);
  const titles = [callers, null, callees].map((all, column) => {
    if (!all) return "";
    const more =
      all.length > MOST_NEIGHBOURS ? ` (the ${MOST_NEIGHBOURS} longest of ${all.length})` : "";
    return all.length > 0
      ? (column ? "Calls" : "Called by") + more
      : `No ${column ? "callees" : "callers"}`;
  });
  drawing.append(
    ...titles.map((title, column) =>
      chart.label(left(column) + nodeWidth / 2, 10, title, { class: "title" }),
    ),
  );
  const middle = TOP + (height - NODE_GAP) / 2;
  const reached = [0, 0, 0].fill(middle - THICKEST_BAND / 2);
  for (const { name, time, column, box } of nodes) {
    const colour = groupColour(view("tree").rows.find((row) => row.function === name));
    if (column !== 1) {
      const thickness = THICKEST_BAND * Math.min(time / centre.time, 1);
      const start = reached[column] ?? middle;
      reached[column] = Math.min(start + thickness, middle + THICKEST_BAND / 2);
      const source: [number, number] = [
        column ? left(1) + nodeWidth : left(1),
        start + thickness / 2,
      ];
      const target: [number, number] = [
        column ? box.x : box.x + nodeWidth,
        box.y + NODE_HEIGHT / 2,
      ];
      const style = `stroke:${colour};stroke-width:${Math.max(thickness, 1.5)}`;
      drawing.append(
        svg("path", { d: linkHorizontal()({ source, target }) ?? "", class: "flow", style }),
      );
    }
    const share = column === 1 ? "with callees" : formatValue(time / centre.time, "fraction");
    drawing.append(
      chart.rectangle(box, colour, { rx: 6 }),
      chart.label(box.x + 10, box.y + 13, chart.fit(name, nodeWidth - 20), {
        class: "strong",
        "font-weight": 600,
      }),
      chart.label(box.x + 10, box.y + 29, `${formatValue(time, "seconds")} · ${share}`, {
        class: "strong",
      }),
    );
  }
  return chart.interact(drawing, {
    count: nodes.length,
    box: (mark) => nodes[mark]?.box ?? { x: 0, y: 0, width: 0, height: 0 },
    describe: (mark) =>
      facts(nodes[mark]?.name ?? "", ["Time", formatValue(nodes[mark]?.time ?? NaN, "seconds")]),
    choose: (mark) => {
      choose({ function: nodes[mark]?.name ?? null });
    },
  });
}

export function callGraphCards(): HTMLElement[] {
  const table = view("callers");
  const wanted = table.rows.find((row) => row.function === chosen("function"));
  const name = textIn(wanted ?? table.rows[0], "function");
  const calls = table.rows.filter((row) => row.function === name);
  const made = table.rows.filter((row) => row.caller === name);
  // A function's time under itself is already part of its time under its other callers.
  const centre = { name, time: timeOf(calls.filter((row) => row.caller !== name)) };
  const lead = `Times are ${scope()}. Click a box to put it in the middle.`;
  const columns = ["caller", "function", "file", "total_time", "self_time", "calls"];
  const lines = {
    id: "call-lines",
    title: "The lines that make these calls",
    lead: "",
    columns,
    bar: "total_time",
  };
  return [
    card({ id: "callers", title: "Callers and callees", term: "caller", lead, table }, (width) => [
      graph(width, centre, neighbours(calls, "caller"), neighbours(made, "function")),
    ]),
    tableCard(
      {
        ...table,
        rows: sort(new Set([...calls, ...made]), (row) => -numberIn(row, "total_time")),
        rows_left_out: 0,
        notes: [],
      },
      lines,
    ),
  ];
}
