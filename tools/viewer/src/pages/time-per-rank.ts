// Each rank's elapsed time, stacked: outside MPI, then the longest MPI functions.
import { sum } from "d3-array";
import { columnChart, type Layer } from "../charts/columns";
import { COLOURS } from "../charts/scales";
import { formatValue } from "../model/format";
import type { Routine } from "../model/metrics";
import { byRank, chooseBin } from "../model/ranks";
import { currentRun, numberIn } from "../model/report";
import { absence, card } from "../ui/card";
import type { Child } from "../ui/dom";
import type { Fact } from "../ui/tooltip";
import { binFacts, type Arrangement } from "./rank-axis";

const LEAST_SHARE = 0.005;

export function timeCard({ bins, slots }: Arrangement, all: Routine[], half = false): HTMLElement {
  const { elapsed, mpi_time: mpiTime, compute_time: computeTime } = currentRun().by_rank;
  const flags =
    half && bins.some((_, slot) => slots.flagged?.(slot)) ? " ▾ marks an odd rank." : "";
  const lead = elapsed && `Blue columns of equal height mean a balanced load.${flags}`;
  return card(
    { id: "time-per-rank", title: "Time per rank", term: "elapsed", lead, half },
    (width) => {
      if (!elapsed || !mpiTime || !computeTime)
        return [absence("This profile has no times per rank.")];
      const layer = (name: string, colour: string, values: Float32Array): Layer => {
        return { name, colour, value: (slot) => values[bins[slot] ?? 0] ?? NaN };
      };
      const calls = all
        .filter(({ isMpi, row }) => isMpi && numberIn(row, "share") >= LEAST_SHARE)
        .slice(0, COLOURS.mpiShades.length - 1)
        .map(({ name, timeByRank }, index) =>
          layer(name, COLOURS.mpiShades[index] ?? "", byRank(timeByRank).mean),
        );
      const total = layer("All MPI", "", byRank(mpiTime).mean);
      const rest = (slot: number): number =>
        Math.max(total.value(slot) - sum(calls, ({ value }) => value(slot)), 0);
      const layers = [
        layer("Outside MPI", COLOURS.work, byRank(computeTime).mean),
        ...calls,
        {
          name: calls.length > 0 ? "Other MPI" : "MPI",
          colour: COLOURS.mpiShades.at(-1) ?? "",
          value: rest,
        },
      ];
      const listed = [layer("Elapsed", "", byRank(elapsed).mean), total, ...layers];
      const describe = (slot: number): Child[] =>
        binFacts(
          bins[slot] ?? 0,
          ...listed.map(({ name, value }): Fact => [name, formatValue(value(slot), "seconds")]),
        );
      const pick = (slot: number): void => {
        chooseBin(bins[slot] ?? 0);
      };
      const chart = {
        label: "Time per rank",
        height: 250,
        unit: "seconds",
        title: "Time",
      } as const;
      return [columnChart(width, { ...chart, slots, layers, describe, choose: pick })];
    },
  );
}
