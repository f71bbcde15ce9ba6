// A flame graph, outermost function on top: a box is as wide as its time, and holds what it calls.
import { flatGroup, max } from "d3-array";
import type { TreeNode } from "../model/tree";
import { svg, type Child } from "../ui/dom";
import * as chart from "./chart";

export interface Flame {
  label: string;
  /** The node that fills the width. Its ancestors stay above it, as the way back. */
  focus: TreeNode;
  keys: chart.Key[];
  weight: (node: TreeNode) => number;
  colour: (node: TreeNode) => string;
  dimmed?: (node: TreeNode) => boolean;
  selected?: (node: TreeNode) => boolean;
  describe: (node: TreeNode) => Child[];
  choose: (node: TreeNode) => void;
}

interface Placed extends chart.Box {
  node: TreeNode;
}

const ROW_HEIGHT = 22;
const NARROWEST = 2;
const NARROWEST_NAMED = 32;

function place(flame: Flame, width: number, top: number): Placed[] {
  const boxAt = (node: TreeNode, x: number, span: number): Placed => {
    return { node, x, y: top + node.depth * ROW_HEIGHT, width: span, height: ROW_HEIGHT };
  };
  const above: Placed[] = [];
  for (let node = flame.focus.parent; node; node = node.parent)
    above.unshift(boxAt(node, 0, width));
  const scale = width / flame.weight(flame.focus);
  const placed = [boxAt(flame.focus, 0, width)];
  // The list grows as it is walked, which places the nodes level by level.
  for (const { node, x: left } of placed) {
    let x = left;
    for (const child of node.children) {
      const span = flame.weight(child) * scale;
      if (span >= NARROWEST) placed.push(boxAt(child, x, span));
      if (span > 0) x += span;
    }
  }
  return [...above, ...placed];
}

export function flameGraph(width: number, flame: Flame): SVGSVGElement {
  const [keys, top] = chart.legend(flame.keys, 0, width);
  const placed = place(flame, width, top);
  const drawing = chart.frame(
    flame.label,
    width,
    (max(placed, ({ y }) => y) ?? 0) + ROW_HEIGHT + 2,
  );
  drawing.append(keys);
  const isFaint = (node: TreeNode): boolean =>
    node.depth < flame.focus.depth || flame.dimmed?.(node) === true;
  const inner = ({ x, y, width: span }: Placed): chart.Box => ({
    x,
    y,
    width: span - 1,
    height: ROW_HEIGHT - 1,
  });
  const layer = (faint: boolean, ...parts: Child[]): SVGElement =>
    svg("g", { class: faint ? "flame faint" : "flame" }, ...parts);
  // Boxes too narrow for a name can be thousands, so those that look alike share an element.
  const slivers = placed.filter((box) => box.width < NARROWEST_NAMED);
  for (const [faint, colour, alike] of flatGroup(
    slivers,
    ({ node }) => isFaint(node),
    ({ node }) => flame.colour(node),
  )) {
    drawing.append(layer(faint, chart.rectangles(alike.map(inner), colour)));
  }
  for (const box of placed.filter(({ width: span }) => span >= NARROWEST_NAMED)) {
    const name = chart.label(
      box.x + 5,
      box.y + (ROW_HEIGHT - 1) / 2,
      chart.fit(box.node.name, box.width - 8),
    );
    drawing.append(
      layer(
        isFaint(box.node),
        chart.rectangle(inner(box), flame.colour(box.node), { rx: 2 }),
        name,
      ),
    );
  }
  drawing.append(
    ...placed
      .filter(({ node }) => flame.selected?.(node))
      .map(inner)
      .map(chart.outline),
  );
  const at = (mark: number): Placed =>
    placed[mark] ?? { node: flame.focus, x: 0, y: 0, width, height: 0 };
  return chart.interact(drawing, {
    count: placed.length,
    box: (mark) => {
      const { x, y, width: span, height } = at(mark);
      return { x, y, width: span, height };
    },
    vertical: (mark, direction) => {
      const from = at(mark).node;
      return placed.findIndex(({ node }) =>
        direction < 0 ? node === from.parent : node.parent === from,
      );
    },
    describe: (mark) => flame.describe(at(mark).node),
    choose: (mark) => {
      flame.choose(at(mark).node);
    },
  });
}
