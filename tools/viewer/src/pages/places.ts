// Where each view of the C side is shown. Any view that is not listed here goes under Details.
import type { Choices } from "../model/state";

const PLACES: Record<string, Choices | undefined> = {
  summary: { page: "overview" },
  findings: { page: "overview" },
  efficiency: { page: "overview" },
  status: { page: "overview" },
  ranks: { page: "ranks", card: "time-per-rank" },
  clusters: { page: "ranks" },
  tree: { page: "code", code: "top-down" },
  "bottom-up": { page: "code", code: "bottom-up" },
  callers: { page: "code", code: "graph" },
  hotspots: { page: "code", code: "flame" },
  lines: { page: "code", code: "source" },
  source: { page: "code", code: "source" },
  matrix: { page: "communication" },
  sizes: { page: "communication" },
  waits: { page: "communication" },
  mpi: { page: "communication" },
  sites: { page: "communication" },
  communicators: { page: "communication" },
  timeline: { page: "time" },
  concurrency: { page: "time" },
  threads: { page: "time" },
  openmp: { page: "time" },
  serial: { page: "time" },
  binding: { page: "time" },
  locks: { page: "time" },
  cache: { page: "memory" },
  "memory-access": { page: "memory" },
  metadata: { page: "details" },
};

export function hasOwnPlace(name: string): boolean {
  return name in PLACES;
}

export function placeOfView(name: string): Choices {
  return { page: "details", card: name, ...PLACES[name] };
}
