// Ranks along the axis of a chart, and in its tooltip.
import type { Slots } from "../charts/columns";
import { inWords } from "../model/format";
import { binHost, binKey, binName, chosenBin } from "../model/ranks";
import { currentRun, textIn } from "../model/report";
import type { Child } from "../ui/dom";
import { facts, type Fact } from "../ui/tooltip";

/** The bins in the order in which they are drawn. */
export interface Arrangement {
  bins: number[];
  slots: Slots;
}

export function binSlots(bins: number[], group?: (bin: number) => string): Slots {
  const { bins: rows, jobs } = currentRun();
  const at = (slot: number): number => bins[slot] ?? 0;
  const selected = bins.indexOf(chosenBin() ?? -1);
  return {
    count: bins.length,
    title: jobs.length > 1 ? "Rank (job:rank for spawned ones)" : "Rank",
    name: (slot) => binKey(at(slot)),
    group: group && ((slot) => group(at(slot))),
    flagged: (slot) => rows[at(slot)]?.odd === true,
    selected: selected < 0 ? undefined : selected,
  };
}

export function binFacts(bin: number, ...more: Fact[]): Child[] {
  const state = textIn(currentRun().bins[bin], "state");
  return facts(
    inWords(binName(bin)),
    ["Node", binHost(bin)],
    state !== "finished" && ["State", state],
    ...more,
  );
}
