// The flame graph of the call tree, and what it shares with the tree tables.
import { sum } from "d3-array";
import { flameGraph } from "../charts/flame";
import { baseName, formatValue, type Unit } from "../model/format";
import { chosenBin, scope, valueOnChosenRank } from "../model/ranks";
import { numberIn, textIn, view, type Row, type Table } from "../model/report";
import { choose, chosen, chosenNumber } from "../model/state";
import { treeByDepth, type TreeNode } from "../model/tree";
import { absence, card } from "../ui/card";
import { button, picker, searchBox } from "../ui/controls";
import { facts } from "../ui/tooltip";

const GROUPS = [
  { group: "user", name: "The program and its libraries", colour: "var(--flame-work)" },
  { group: "mpi", name: "MPI", colour: "var(--flame-mpi)" },
  { group: "openmp", name: "OpenMP waiting", colour: "var(--flame-wait)" },
];

export function groupColour(row: Row | undefined): string {
  return GROUPS.find(({ group }) => group === row?.group)?.colour ?? "var(--flame-same)";
}

/** On the chosen rank, or on all. */
export function totalTime(node: TreeNode): number {
  return node.parent ? valueOnChosenRank(node.row, "total_time") : sum(node.children, totalTime);
}

/** What the widths can stand for: time, and each counter. */
function measures({ columns, rows }: Table) {
  const counters = columns
    .filter(({ name }) => /^total_(?!time$|samples$)/.test(name))
    .map(({ name, unit }) => {
      const weight = (node: TreeNode): number =>
        node.parent ? numberIn(node.row, name) : sum(node.children, weight);
      return { value: name, label: name.slice("total_".length), unit, weight };
    });
  const time = { value: "total_time", label: "Time", unit: "seconds" as Unit, weight: totalTime };
  const measured = [time, ...counters].filter(({ value }) =>
    rows.some((row) => numberIn(row, value) > 0),
  );
  return measured.length > 0 ? measured : [time];
}

export function flameCard(): HTMLElement {
  const table = view("tree");
  const search = searchBox("search", "Search functions");
  const zoom = chosenNumber("zoom") ?? 0;
  const reset = button("Show all", () => {
    choose({ zoom: null });
  });
  reset.disabled = zoom === 0;
  const options = measures(table);
  const measure = picker("measure", "Widths", options);
  const { value, unit, weight } = measure.picked;
  const amount = weight === totalTime ? `time, ${scope()}` : "count, summed over all ranks";
  const lead = `A box is as wide as its ${amount}, and calls those under it. Click one to zoom in.`;
  const controls = [options.length > 1 && measure.element, search.element, reset];
  const about = { id: "flame", title: "Flame graph", term: value, lead, table };
  return card({ ...about, controls }, (width) => {
    const tree = treeByDepth(table);
    const whole = weight(tree[0]);
    if (!(whole > 0)) {
      return [absence(`No time was measured${chosenBin() === undefined ? "" : " on this rank"}`)];
    }
    const focus = tree[zoom] ?? tree[0];
    return [
      flameGraph(width, {
        label: about.title,
        focus: weight(focus) > 0 ? focus : tree[0],
        keys: GROUPS.filter(({ group }) => table.rows.some((row) => row.group === group)),
        weight,
        colour: ({ row }) => groupColour(row),
        dimmed: ({ name }) => !name.toLowerCase().includes(search.picked),
        selected: ({ name }) => name === chosen("function"),
        describe: (node) =>
          facts(
            node.name,
            ["With callees", formatValue(weight(node), unit)],
            ["Share", formatValue(weight(node) / whole, "fraction")],
            "calls" in node.row && [
              "Calls (sum)",
              formatValue(numberIn(node.row, "calls"), "count"),
            ],
            "line" in node.row && [
              "At",
              `${baseName(textIn(node.row, "file"))}:${numberIn(node.row, "line")}`,
            ],
          ),
        choose: ({ id, name }) => {
          choose({ zoom: id || null, function: id ? name : null });
        },
      }),
    ];
  });
}
