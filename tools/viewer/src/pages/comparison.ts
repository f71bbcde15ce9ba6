// The Comparison page: what changed from the first run to another, and how the runs scale.
import { flameGraph } from "../charts/flame";
import { pointChart, type Point, type Series } from "../charts/points";
import { COLOURS } from "../charts/scales";
import { counted, formatChange, formatValue, type Unit } from "../model/format";
import { numberIn, report, textIn, view, type Row, type Table, type Tables } from "../model/report";
import { choose, chosen, chosenNumber } from "../model/state";
import { treeByPath, type Tree, type TreeNode } from "../model/tree";
import { card } from "../ui/card";
import { picker, toggle } from "../ui/controls";
import { html, type Child } from "../ui/dom";
import { tableCard } from "../ui/table";
import { facts } from "../ui/tooltip";

/** A box is as wide as its own time and that of the boxes under it. */
function widths(tree: Tree, column: string): (node: TreeNode) => number {
  const totals = tree.map(({ row }) => numberIn(row, column) || 0);
  for (const { id, parent } of [...tree].reverse()) {
    if (parent) totals[parent.id] = (totals[parent.id] ?? 0) + (totals[id] ?? 0);
  }
  return ({ id }) => totals[id] ?? 0;
}

function differentialCard(table: Table): HTMLElement {
  const side = toggle("widths", "Widths", [
    { value: "both", label: "Widths of both runs", shares: [1, 1] },
    { value: "before", label: "Before", shares: [1, 0] },
    { value: "after", label: "After", shares: [0, 1] },
  ] as const);
  const lead = "Time per rank on each call path. The stronger the colour, the larger the change.";
  const about = { id: "differential", title: "Differential flame graph", lead, table };
  return card({ ...about, controls: [side.element] }, (width) => {
    const tree = treeByPath(table);
    const [before, after] = [widths(tree, "time_before"), widths(tree, "time_after")];
    const change = (node: TreeNode): number => after(node) - before(node);
    const colour = (node: TreeNode): string => {
      const strength =
        100 * Math.sqrt(Math.abs(change(node)) / Math.max(before(node), after(node))) || 0;
      return `color-mix(in srgb, var(--flame-${change(node) > 0 ? "worse" : "better"}) ${strength}%, var(--flame-same))`;
    };
    return [
      flameGraph(width, {
        label: about.title,
        focus: tree[chosenNumber("change-zoom") ?? 0] ?? tree[0],
        keys: [
          { name: "Faster", colour: "var(--flame-better)" },
          { name: "The same", colour: "var(--flame-same)" },
          { name: "Slower", colour: "var(--flame-worse)" },
        ],
        weight: (node) =>
          side.picked.shares[0] * before(node) + side.picked.shares[1] * after(node),
        colour,
        selected: ({ name }) => name === chosen("function"),
        describe: (node) =>
          facts(
            node.name,
            ["Before", formatValue(before(node), "seconds")],
            ["After", formatValue(after(node), "seconds")],
            ["Change", formatChange(change(node), "seconds")],
          ),
        choose: ({ id, name }) => {
          choose({ "change-zoom": id || null, function: id ? name : null });
        },
      }),
    ];
  });
}

function scalingCard(
  table: Table,
  column: string,
  title: string,
  unit: Unit,
  ideal: (row: Row) => number,
) {
  const line = (series: Series, value: (row: Row) => number): Point[] =>
    table.rows.map((row) => {
      const [x, y] = [numberIn(row, "ranks"), value(row)];
      const describe = (): Child[] =>
        facts(
          textIn(row, "run"),
          ["Ranks", formatValue(x, "count")],
          [series.name, formatValue(y, unit)],
        );
      return { x, y, series, describe };
    });
  const points = [
    ...line({ name: title, colour: COLOURS.work, style: "line" }, (row) => numberIn(row, column)),
    ...line({ name: "Ideal", colour: COLOURS.neutral, style: "guide" }, ideal),
  ];
  return card({ id: column, title, term: column, half: true, table }, (width) => [
    pointChart(width, {
      ...{ label: title, height: 230, points },
      x: { title: "Ranks", unit: "count", scale: "doubling" },
      y: { title, unit, scale: "zero" },
    }),
  ]);
}

function differences(tables: Tables): Child[] {
  const bars = (bar: string) => ({
    bar,
    colour: (row: Row) => `var(--flame-${numberIn(row, bar) > 0 ? "worse" : "better"})`,
  });
  const loss = view("scaling-loss", tables);
  return [
    differentialCard(view("paths", tables)),
    tableCard(view("functions", tables), { title: "Change by function", ...bars("change") }),
    loss.rows[0] &&
      tableCard(loss, {
        title: "Paths that lose the scaling",
        lead: "How much scaling efficiency each call path costs.",
        columns: ["path", "scaling_loss", "time_before", "time_after", "file"],
        ...bars("scaling_loss"),
      }),
    tableCard(view("environment", tables), {
      title: "Around the program",
      lead: "Settings, libraries and machines that differ between the two runs.",
      empty: "Nothing differs.",
      also: ["unchanged"],
      headings: { before: "Only before", after: "Only after", unchanged: "In both" },
    }),
    tableCard(view("messages", tables), {
      title: "Time per message",
      lead: "The same call with the same message size, in both runs.",
      headings: {
        min_bytes: "Size from",
        shortest_after: "Shortest after",
        mean_after: "Mean after",
      },
      rows: 5,
    }),
  ];
}

function outcome(
  before: Row | undefined,
  after: Row | undefined,
  picking: HTMLElement,
): HTMLElement {
  const change = numberIn(after, "change");
  const [amount, way] = [
    formatValue(Math.abs(change), "seconds"),
    change > 0 ? "slower" : "faster",
  ];
  const sentence = `${textIn(after, "run")} is ${amount} ${way} than ${textIn(before, "run")}`;
  const times = [before, after].map(
    (row) =>
      `${formatValue(numberIn(row, "elapsed"), "seconds")} on ${counted(numberIn(row, "ranks"), "rank")}`,
  );
  const unfinished = [before, after].some((row) => row?.complete === false);
  const remark = unfinished ? " A run is incomplete, so these times may not be comparable." : "";
  return html(
    "section",
    { class: `card verdict ${change > 0 ? "poor" : "good"}`, "aria-label": "Outcome" },
    html("div", { class: "score" }, formatChange(numberIn(after, "change_fraction"), "fraction")),
    html(
      "div",
      { class: "words" },
      html("h2", {}, Number.isNaN(change) ? "The elapsed times are unknown" : sentence),
      html("p", { class: "muted" }, `From ${times.join(" to ")}.${remark}`),
    ),
    report.differences.length > 1 && picking,
  );
}

export function comparisonPage(): Child[] {
  const runs = view("runs", report.comparison);
  const names = runs.rows.map((row) => textIn(row, "run"));
  const options = report.differences.map((tables, index) => {
    return { value: String(index + 1), label: names[index + 1] ?? "", tables };
  });
  const other = picker("against", `Compare ${names[0]} with`, options, {
    fallback: options.at(-1),
    also: () => ({ "change-zoom": null }),
  });
  const scales = new Set(runs.rows.map((row) => row.ranks)).size > 1;
  return [
    outcome(runs.rows[0], runs.rows[Number(other.picked.value)], other.element),
    tableCard(runs, { bar: "elapsed" }),
    scales &&
      scalingCard(runs, "speedup", "Speed-up", "number", (row) => numberIn(row, "ideal_speedup")),
    scales && scalingCard(runs, "scaling_efficiency", "Scaling efficiency", "fraction", () => 1),
    ...differences(other.picked.tables),
  ];
}
