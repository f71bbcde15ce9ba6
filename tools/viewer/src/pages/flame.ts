// The flame graph of the call tree, and what it shares with the tree tables.
import { sum } from "d3-array";
import { flameGraph } from "../charts/flame";
import { baseName, formatValue } from "../model/format";
import { scope, valueOnChosenRank } from "../model/ranks";
import { numberIn, textIn, view, type Row } from "../model/report";
import { choose, chosen, chosenNumber } from "../model/state";
import { treeByDepth, type TreeNode } from "../model/tree";
import { absence, card } from "../ui/card";
import { button, searchBox } from "../ui/controls";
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

export function flameCard(): HTMLElement {
  const table = view("tree");
  const search = searchBox("search", "Search functions");
  const zoom = chosenNumber("zoom") ?? 0;
  const reset = button("Show all", () => {
    choose({ zoom: null });
  });
  reset.disabled = zoom === 0;
  const lead = `A box is as wide as its time, ${scope()}, and calls those under it. Click one to zoom in.`;
  const about = { id: "flame", title: "Flame graph", term: "total_time", lead, table };
  return card({ ...about, controls: [search.element, reset] }, (width) => {
    const tree = treeByDepth(table);
    const whole = totalTime(tree[0]);
    if (!(whole > 0)) return [absence(`No time was measured ${scope()}`)];
    const focus = tree[zoom] ?? tree[0];
    return [
      flameGraph(width, {
        label: about.title,
        focus: totalTime(focus) > 0 ? focus : tree[0],
        keys: GROUPS.filter(({ group }) => table.rows.some((row) => row.group === group)),
        weight: totalTime,
        colour: ({ row }) => groupColour(row),
        dimmed: ({ name }) => !name.toLowerCase().includes(search.picked),
        selected: ({ name }) => name === chosen("function"),
        describe: (node) =>
          facts(
            node.name,
            ["With callees", formatValue(totalTime(node), "seconds")],
            ["Share", formatValue(totalTime(node) / whole, "fraction")],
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
