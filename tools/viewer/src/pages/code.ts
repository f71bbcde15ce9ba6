// The Code page: five ways to see where in the program the time goes.
import { COLOURS } from "../charts/scales";
import { view } from "../model/report";
import { toggle } from "../ui/controls";
import { html, type Child } from "../ui/dom";
import { tableCard } from "../ui/table";
import { callGraphCards } from "./call-graph";
import { flameCard } from "./flame";
import { sourceCard } from "./source";
import { BOTTOM_UP, TOP_DOWN, treeCard } from "./trees";

function hotspotsCard(): HTMLElement {
  return tableCard(view("hotspots"), {
    bar: "self_time",
    colour: (row) => (row.group === "mpi" ? COLOURS.mpi : COLOURS.work),
  });
}

const WAYS = [
  { value: "flame", label: "Flame graph", draw: () => [flameCard(), hotspotsCard()] },
  { value: "top-down", label: "Top-down", draw: () => [treeCard(TOP_DOWN)] },
  { value: "bottom-up", label: "Bottom-up", draw: () => [treeCard(BOTTOM_UP)] },
  { value: "graph", label: "Callers and callees", draw: callGraphCards },
  { value: "source", label: "Source", draw: () => [sourceCard()] },
];

export function codePage(): Child[] {
  const way = toggle("code", "View", WAYS, { file: null, line: null });
  return [html("div", { class: "row" }, way.element), ...way.picked.draw()];
}
