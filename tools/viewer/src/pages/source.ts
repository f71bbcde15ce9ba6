// Source text, with the time, waiting, counters and findings of each line.
import { greatest, group, max, sort, sum } from "d3-array";
import { COLOURS } from "../charts/scales";
import { baseName, formatValue, isQuantity, type Unit } from "../model/format";
import { chosenBin, scope, valueOnChosenRank } from "../model/ranks";
import { numberIn, textIn, view, type Column, type Row } from "../model/report";
import { chosen, chosenNumber } from "../model/state";
import { adviceTitle } from "../ui/advice";
import { card, note } from "../ui/card";
import { numberCell } from "../ui/cells";
import { link, picker } from "../ui/controls";
import { html, type Child } from "../ui/dom";
import { grid, headingOf } from "../ui/table";
import { term } from "../ui/terms";

interface Gutter {
  term: string;
  heading: string;
  unit: Unit;
  colour?: string;
  value: (row: Row) => number;
}

const MOST_LINES = 200;
const NO_COUNTER = /^(share|uncertainty|samples|calls|self_time|mpi_time|total_.*)$/;

function selfTime(row: Row): number {
  return numberIn(row, "self_time") || 0;
}

/** The rows of another view that point into a file, by line. */
function byLine(name: string, file: string): Map<number, Row[]> {
  return group(
    view(name).rows.filter((row) => row.file === file),
    (row) => numberIn(row, "line"),
  );
}

function gutters(file: string, rows: Row[], counter: Column | undefined): Gutter[] {
  const joined = (name: string, column: string): Gutter["value"] => {
    const lines = byLine(name, file);
    return (row) => sum(lines.get(numberIn(row, "line")) ?? [], (each) => numberIn(each, column));
  };
  const own = (column: string) => (row: Row) => numberIn(row, column);
  const suffix = chosenBin() === undefined ? "" : " (all ranks)";
  const seconds = (
    name: string,
    heading: string,
    colour: string,
    value: Gutter["value"],
  ): Gutter => {
    return { term: name, heading, unit: "seconds", colour, value };
  };
  const all: Gutter[] = [
    seconds("total_time", "Total time", COLOURS.work, (row) =>
      valueOnChosenRank(row, "total_time"),
    ),
    seconds("mpi_time", `In MPI${suffix}`, COLOURS.mpi, own("mpi_time")),
    seconds("wait_time", `Waiting${suffix}`, COLOURS.wait, joined("waits", "wait_time")),
    seconds("locks", `Locks${suffix}`, COLOURS.wait, joined("locks", "wait_time")),
    {
      term: "fetch_share",
      heading: "Fetches",
      unit: "fraction",
      value: joined("memory-access", "fetch_share"),
    },
    ...(counter ? [counter] : []).map((column) => ({
      term: column.name,
      heading: headingOf(column),
      unit: column.unit,
      value: own(column.name),
    })),
  ];
  return all.filter(({ value }) => rows.some((row) => value(row) > 0));
}

/** Findings, and the access patterns that are too small to be one. */
function remarks(file: string): (line: number) => Child[] {
  const [findings, patterns] = [byLine("findings", file), byLine("memory-access", file)];
  return (line) => {
    const found = findings.get(line) ?? [];
    const minor =
      patterns.get(line)?.filter(({ kind }) => !found.some((row) => row.kind === kind)) ?? [];
    return [...found, ...minor].map((row) =>
      html("p", {}, html("strong", {}, adviceTitle(row), ": "), textIn(row, "message")),
    );
  };
}

function lines(file: string, all: Row[], target: number, counter?: Column): Child[] {
  const middle = all.findIndex((row) => numberIn(row, "line") >= target);
  const start = Math.max(Math.min(middle - MOST_LINES / 2, all.length - MOST_LINES), 0);
  const rows = all.slice(start, start + MOST_LINES);
  const columns = gutters(file, rows, counter);
  const longest = max(all, (row) => columns[0]?.value(row)) ?? 1;
  const longestSum = max(all, (row) => numberIn(row, "total_time")) ?? 1;
  const remarksOn = remarks(file);
  const across = (style: string, ...content: Child[]): HTMLElement =>
    html(
      "tr",
      { class: style },
      html("td", { colspan: columns.length + 1 }),
      html("td", { class: style }, ...content),
    );
  const onward = (row: Row | undefined, text: string): HTMLElement[] =>
    row ? [across("gap", link({ file, line: numberIn(row, "line") }, text))] : [];

  const body = rows.flatMap((row, index) => {
    const line = numberIn(row, "line");
    const amounts = columns.map(({ value, unit, colour }, column) => {
      const share = colour === undefined ? undefined : value(row) / (column ? longestSum : longest);
      return value(row) > 0 ? numberCell(value(row), unit, share, colour) : html("td");
    });
    const number = html("td", { class: "number muted" }, String(line));
    const text = html("td", { class: "code" }, textIn(row, "text"));
    const notes = remarksOn(line);
    return [
      ...(line > numberIn(rows[index - 1], "line") + 1 ? [across("gap", "⋯")] : []),
      html(
        "tr",
        { class: line === target ? "chosen" : undefined, "data-line": line },
        ...amounts,
        number,
        text,
      ),
      ...(notes.length > 0 ? [across("remark", ...notes)] : []),
    ];
  });
  const headings = [
    ...columns.map((column) =>
      html(
        "th",
        { class: column.colour ? "number bar" : "number" },
        term(column.term, column.heading),
      ),
    ),
    html("th", { class: "number" }, "Line"),
    html("th", { title: file }, baseName(file)),
  ];
  const [before, after] = [
    onward(all[start - 1], "Earlier lines"),
    onward(all[start + MOST_LINES], "Later lines"),
  ];
  const listing = grid(headings, [...before, ...body, ...after], "source");
  listing.tabIndex = 0;
  queueMicrotask(() => {
    const top = listing.querySelector<HTMLElement>(".chosen")?.offsetTop ?? 0;
    listing.scrollTop = top - listing.clientHeight / 2;
  });
  return [listing];
}

export function sourceCard(): HTMLElement {
  const table = view("source");
  const about = { id: "source", title: "Source", table };
  if (table.rows.length === 0) return card(about, () => []);
  const name = chosen("function");
  const inFunction = table.rows.filter((row) => row.function === name);
  const sites = view("sites").rows.filter((row) => row.function === name && row.file);
  const hottest = greatest(inFunction, selfTime) ?? sites[0];
  const options = sort(
    group(table.rows, (row) => textIn(row, "file")),
    ([, rows]) => -sum(rows, selfTime),
  ).map(([file, rows]) => ({
    value: file,
    label: `${baseName(file)}  (${formatValue(sum(rows, selfTime), "seconds")})`,
    rows,
  }));
  const fallback =
    options.find(({ value }) => value === hottest?.file) ??
    options.find(({ rows }) => rows.some((row) => row.text));
  const files = picker("file", "File", options, { fallback, also: () => ({ line: null }) });
  const { value: file, rows } = files.picked;
  const counters = table.columns
    .filter(({ name, unit }) => isQuantity(unit) && !NO_COUNTER.test(name))
    .map((column) => ({ value: column.name, label: headingOf(column), column }));
  const counter = counters[0] && picker("counter", "Counter", counters);
  const usual = hottest?.file === file ? hottest : greatest(rows, selfTime);
  const lead = rows.some((row) => "text" in row)
    ? `Times are ${scope()}, and include what a line calls.`
    : "The page has no text of this file: --no-source left it out, or rankprof merge --search-path must be told where it is.";
  return card({ ...about, lead, controls: [files.element, counter?.element] }, () => [
    ...lines(file, rows, chosenNumber("line") ?? numberIn(usual, "line"), counter?.picked.column),
    table.rows_left_out !== 0 && note("This page leaves out the files with the least time."),
  ]);
}
