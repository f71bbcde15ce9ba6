// Call trees, linked up from the rows of a view.
import { numberIn, textIn, textsIn, type Row, type Table } from "./report";

export interface TreeNode {
  /** Names the node in the address fragment. The root is 0. */
  id: number;
  name: string;
  depth: number;
  parent: TreeNode | null;
  children: TreeNode[];
  /** Empty for the root, and for a function that is only on the way to a path. */
  row: Row;
}

/** Parents come before their children. */
export type Tree = [root: TreeNode, ...TreeNode[]];

const linked = new WeakMap<Table, Tree>();

function once(table: Table, link: (tree: Tree) => void): Tree {
  let tree = linked.get(table);
  if (!tree) {
    tree = [{ id: 0, name: "all", depth: 0, parent: null, children: [], row: {} }];
    link(tree);
    linked.set(table, tree);
  }
  return tree;
}

function addChild(tree: Tree, parent: TreeNode, name: string, row: Row): TreeNode {
  const child = { id: tree.length, name, depth: parent.depth + 1, parent, children: [], row };
  parent.children.push(child);
  tree.push(child);
  return child;
}

/** From rows in depth-first order. */
export function treeByDepth(table: Table): Tree {
  return once(table, (tree) => {
    const open = [tree[0]];
    for (const row of table.rows) {
      const depth = numberIn(row, "depth");
      open[depth + 1] = addChild(tree, open[depth] ?? tree[0], textIn(row, "function"), row);
    }
  });
}

/** From rows that each have their whole path. Children are in the order of their names. */
export function treeByPath(table: Table): Tree {
  return once(table, (tree) => {
    const nodes = new Map<string, TreeNode>();
    for (const row of table.rows) {
      let node = tree[0];
      for (const name of textsIn(row, "path")) {
        const key = `${node.id} ${name}`;
        node = nodes.get(key) ?? addChild(tree, node, name, {});
        nodes.set(key, node);
      }
      node.row = row;
    }
    for (const { children } of tree)
      children.sort((one, other) => (one.name < other.name ? -1 : 1));
  });
}

export function lineage(node: TreeNode): TreeNode[] {
  const nodes = [];
  for (let each: TreeNode | null = node; each; each = each.parent) nodes.push(each);
  return nodes;
}
