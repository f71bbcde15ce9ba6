// The call tree as a table that folds: top-down from main, or bottom-up from where time is spent.
import { sort } from "d3-array";
import { COLOURS } from "../charts/scales";
import { ABSENT, counted } from "../model/format";
import { chosenBin, scope } from "../model/ranks";
import { numberIn, view } from "../model/report";
import { choose, chosen } from "../model/state";
import { lineage, treeByDepth, type Tree, type TreeNode } from "../model/tree";
import { card, note } from "../ui/card";
import { functionLink, numberCell, placeLink } from "../ui/cells";
import { button, searchBox } from "../ui/controls";
import { html, type Child } from "../ui/dom";
import { grid, leftOut } from "../ui/table";
import { term } from "../ui/terms";
import { totalTime } from "./flame";

const MOST_ROWS = 150;
const DEEPEST_INDENT = 20;

export const TOP_DOWN = {
  id: "tree",
  title: "Top-down tree",
  lead: "Each function, and under it what it calls.",
  /** Branches with at least this share of the time start out open. */
  opensFrom: 0.1,
};

export const BOTTOM_UP = {
  id: "bottom-up",
  title: "Bottom-up tree",
  lead: "Each function's own time, and under it the callers through which that time came.",
  opensFrom: Infinity,
};

function highlighted(name: string, wanted: string): Child[] {
  const start = wanted ? name.toLowerCase().indexOf(wanted) : -1;
  const end = start + wanted.length;
  return start < 0
    ? [name]
    : [name.slice(0, start), html("mark", {}, name.slice(start, end)), name.slice(end)];
}

/** The nodes that match, and those on the way to them. */
function waysTo(
  tree: Tree,
  matches: (node: TreeNode) => boolean,
): [found: Set<TreeNode>, above: Set<TreeNode>] {
  const found = new Set(tree.slice(1).filter(matches));
  return [found, new Set([...found].flatMap((node) => lineage(node).slice(1)))];
}

export function treeCard({ id, title, lead, opensFrom }: typeof TOP_DOWN): HTMLElement {
  const table = view(id);
  const search = searchBox("search", "Search functions");
  const about = { id, title, table, lead: `${lead} Times are ${scope()}.` };
  return card({ ...about, controls: [search.element] }, () => {
    const tree = treeByDepth(table);
    const whole = totalTime(tree[0]);
    const [found, above] = waysTo(tree, ({ name }) =>
      search.picked
        ? name.toLowerCase().includes(search.picked)
        : id === TOP_DOWN.id && name === chosen("function"),
    );
    const flipped = new Set(chosen(`open.${id}`)?.split(".").map(Number));
    const isOpen = (node: TreeNode): boolean =>
      flipped.has(node.id) !==
      (above.has(node) || (!search.picked && totalTime(node) >= whole * opensFrom));
    const flip = (node: TreeNode): void => {
      if (!flipped.delete(node.id)) flipped.add(node.id);
      choose({ [`open.${id}`]: [...flipped].join(".") || null }, true);
    };

    const shown: TreeNode[] = [];
    const visit = (parent: TreeNode, filtered: boolean): void => {
      for (const node of sort(parent.children, (child) => -totalTime(child) || 0)) {
        if (filtered && !found.has(node) && !above.has(node)) continue;
        shown.push(node);
        if (isOpen(node)) visit(node, filtered && !found.has(node));
      }
    };
    visit(tree[0], search.picked !== "");

    const hasOwn = id === TOP_DOWN.id && chosenBin() === undefined;
    const hasPlaces = table.rows.some((row) => "file" in row);
    const line = (node: TreeNode): HTMLElement => {
      const { row, name, depth } = node;
      const handle = button(isOpen(node) ? "▼" : "▶", flip.bind(null, node), `${id}/${node.id}`);
      handle.disabled = node.children.length === 0;
      handle.setAttribute("aria-expanded", String(isOpen(node)));
      handle.setAttribute("aria-label", `Branch ${name}`);
      const style = `padding-left:${Math.min(depth - 1, DEEPEST_INDENT) * 14}px`;
      const share = totalTime(node) / whole;
      return html(
        "tr",
        { class: name === chosen("function") ? "chosen" : undefined },
        html(
          "td",
          { class: "branch", style },
          handle,
          functionLink(name, ...highlighted(name, search.picked)),
        ),
        numberCell(
          totalTime(node),
          "seconds",
          share,
          row.group === "mpi" ? COLOURS.mpi : COLOURS.work,
        ),
        numberCell(share, "fraction"),
        hasOwn && numberCell(numberIn(row, "self_time"), "seconds"),
        hasOwn && numberCell(numberIn(row, "calls"), "count"),
        hasPlaces && html("td", {}, placeLink(row) || ABSENT),
      );
    };
    const number = (name: string, style = "number"): HTMLElement =>
      html("th", { class: style }, term(name));
    const headings = [
      html("th", {}, term("function")),
      number(id === TOP_DOWN.id ? "total_time" : "self_time", "number bar"),
      number("share"),
      hasOwn && number("self_time"),
      hasOwn && number("calls"),
      hasPlaces && html("th", {}, term("file", "Where")),
    ];
    const hidden = shown.length - MOST_ROWS;
    return [
      grid(headings, shown.slice(0, MOST_ROWS).map(line)),
      shown.length === 0 && note("No function has that in its name."),
      hidden > 0 && note(`Search, or close a branch, to see ${counted(hidden, "more row")}.`),
      leftOut(table),
    ];
  });
}
