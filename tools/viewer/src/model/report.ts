// The data that `rankprof html` puts into the page. tools/rankprof/html/ writes it.
import type { Unit } from "./format";
import { chosenNumber } from "./state";

/** Where a run of numbers lies in the page's one array of them. */
export type Span = [start: number, length: number];

/** A row lacks the columns that were not measured. Lists of ranks are texts, such as "0-7,12". */
export type Row = Record<string, unknown> & { by_rank?: Record<string, Span> };

export interface Column {
  name: string;
  unit: Unit;
  /** Null for a column that the text report leaves out. */
  heading: string | null;
}

export interface Table {
  name: string;
  description: string;
  columns: Column[];
  rows: Row[];
  /** Null for some that were not counted. */
  rows_left_out: number | null;
  absent: string | null;
  notes: string[];
}

export type Tables = Record<string, Table | undefined>;

/** Traffic between blocks of `block` neighbours, as (source, destination, messages, bytes). */
export interface Traffic {
  size: number;
  block: number;
  cells: Span;
}

/** Each quantity has `steps` values for the first bin of ranks, then those of the next. */
export interface Timeline {
  seconds: number;
  steps: number;
  quantities: { name: string; unit: Unit; values: Span }[];
}

export interface Run {
  /** The path that was given for it. */
  name: string;
  views: Tables;
  /** A row for each rank, or for each group of ranks where they are too many to draw. */
  bins: Row[];
  /** The quantities of the `ranks` view, by bin. */
  by_rank: Record<string, Span>;
  /** The number of ranks in each job. */
  jobs: number[];
  hosts: string[];
  traffic: { ranks: Traffic; nodes: Traffic };
  timeline: Timeline;
}

export interface Entry {
  meaning: string;
  good: string | null;
  action: string | null;
}

interface Report {
  version: string;
  holds_source: boolean;
  glossary: Record<string, Entry | undefined>;
  runs: [Run, ...Run[]];
  /** For each run after the first, how it differs from the first. */
  differences: Tables[];
  comparison: Tables;
}

export let report: Report;
let numbers: Float32Array;

async function unpack(id: string): Promise<ArrayBuffer> {
  const packed = atob(document.getElementById(id)?.textContent ?? "");
  const bytes = new Uint8Array(packed.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = packed.charCodeAt(index);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).arrayBuffer();
}

export async function loadReport(): Promise<void> {
  const [json, floats] = await Promise.all([unpack("report"), unpack("numbers")]);
  report = JSON.parse(new TextDecoder().decode(json)) as Report;
  numbers = new Float32Array(floats);
}

export function numbersAt([start, length]: Span): Float32Array {
  return numbers.subarray(start, start + length);
}

export function currentRun(): Run {
  return report.runs[chosenNumber("run") ?? 0] ?? report.runs[0];
}

export function view(name: string, tables = currentRun().views): Table {
  const absent = "This build of rankprof has no such view.";
  const empty = { description: "", columns: [], rows: [], rows_left_out: 0, notes: [] };
  return tables[name] ?? { ...empty, name, absent };
}

/** NaN for what was not measured. */
export function numberIn(row: Row | undefined, column: string): number {
  const value = row?.[column];
  return typeof value === "number" ? value : NaN;
}

export function textIn(row: Row | undefined, column: string): string {
  const value = row?.[column];
  return typeof value === "string" ? value : "";
}

export function textsIn(row: Row | undefined, column: string): string[] {
  const value = row?.[column];
  return Array.isArray(value) ? value.map(String) : [];
}

export function summary(run = currentRun()): Row {
  return view("summary", run.views).rows[0] ?? {};
}
