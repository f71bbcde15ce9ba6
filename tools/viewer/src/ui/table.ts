// A view as a sortable table, which marks the chosen function and adds the chosen rank's share.
import { ascending, descending, max, sort } from "d3-array";
import { counted, inWords, isQuantity } from "../model/format";
import { chosenBin, rankKey, scope, valueOnChosenRank } from "../model/ranks";
import { numberIn, textIn, type Column, type Row, type Table } from "../model/report";
import { choose, chosen, chosenNumber } from "../model/state";
import { card, note, type Card } from "./card";
import { cell, numberCell } from "./cells";
import { button } from "./controls";
import { html, type Child } from "./dom";
import { explained } from "./terms";

export interface Listing {
  /** By default those of the text report. */
  columns?: string[];
  /** Columns to show besides. */
  also?: string[];
  /** By column, where that of the text report does not suit. */
  headings?: Record<string, string>;
  /** The column that gets bars, and a twin for the chosen rank. */
  bar?: string;
  colour?: (row: Row) => string;
  /** How many rows show at first. */
  rows?: number;
}

const MORE_ROWS = 50;

function shownColumns(
  { columns, rows }: Table,
  { columns: names, also = [], bar }: Listing,
): Column[] {
  const listed = names
    ? names.flatMap((name) => columns.filter((column) => column.name === name))
    : columns.filter(
        ({ name, heading }) => heading !== null || name === bar || also.includes(name),
      );
  const says = (name: string, value: unknown): boolean =>
    value !== undefined &&
    !(Array.isArray(value) && value.length === 0) &&
    !(value === 0 && /(^|_)job$/.test(name));
  return listed.filter(({ name }) => rows.some((row) => says(name, row[name])));
}

export function headingOf({ name, heading }: Column): string {
  if (heading === "(rank)") return inWords(name.replace(/_rank$/, " on rank"));
  // In text, such headings lean on the column before.
  return inWords(!heading || heading.startsWith("(") ? name : heading);
}

function isChosen(row: Row): boolean {
  const name = chosen("function");
  if (name !== null && [row.function, row.caller, row.cause_function].includes(name)) return true;
  return rankKey(numberIn(row, "job"), numberIn(row, "rank")) === chosen("rank");
}

function sortKey(row: Row, { name, unit }: Column): string | number | undefined {
  if (unit === "ranks" && name in row) return Number.parseInt(textIn(row, name));
  return row[name] as string | number | undefined;
}

export function grid(headings: Child[], rows: HTMLElement[], style = "scroll"): HTMLElement {
  const head = html("thead", {}, html("tr", {}, ...headings));
  return html("div", { class: style }, html("table", {}, head, html("tbody", {}, ...rows)));
}

export function listing(id: string, table: Table, options: Listing = {}): Child[] {
  const columns = shownColumns(table, options);
  const [sortName, direction] = chosen(`sort.${id}`)?.split(":") ?? [];
  const sorted = columns.find(({ name }) => name === sortName);
  const compare = direction === "ascending" ? ascending : descending;
  const rows = sorted
    ? sort(table.rows, (one, other) => {
        const [first, second] = [sortKey(one, sorted), sortKey(other, sorted)];
        return compare(first, second) || Number(first === undefined) - Number(second === undefined);
      })
    : table.rows;
  const limit = chosenNumber(`rows.${id}`) ?? options.rows ?? 10;
  const shown = [
    ...rows.slice(0, limit),
    ...(rows.slice(0, limit).some(isChosen) ? [] : rows.slice(limit).filter(isChosen).slice(0, 3)),
  ];

  const bar = columns.find(({ name }) => name === options.bar);
  const longest = bar && max(rows, (row) => Math.abs(numberIn(row, bar.name)));
  const bin = chosenBin();
  const twin = bin !== undefined && rows.some((row) => row.by_rank?.[bar?.name ?? ""]);
  const headings = columns.flatMap((column) => {
    const isNumber = isQuantity(column.unit) || column.unit === "index";
    const now = column === sorted ? direction : undefined;
    const downwards = now ? now === "ascending" : isQuantity(column.unit);
    const order = `${column.name}:${downwards ? "descending" : "ascending"}`;
    const resort = (): void => {
      choose({ [`sort.${id}`]: order }, true);
    };
    const control = explained(
      button(options.headings?.[column.name] ?? headingOf(column), resort, `${id}/${column.name}`),
      column.name,
    );
    return [
      html(
        "th",
        {
          class: column === bar ? "number bar" : isNumber ? `number ${column.unit}` : undefined,
          "aria-sort": now,
        },
        control,
      ),
      column === bar && twin && html("th", { class: "number" }, inWords(scope())),
    ];
  });
  const allChosen = shown.every(isChosen);
  const lines = shown.map((row) => {
    const cells = columns.flatMap((column) => {
      if (column !== bar) return [cell(row, column)];
      const own = cell(row, bar, numberIn(row, bar.name) / (longest ?? 1), options.colour?.(row));
      return [own, twin && numberCell(valueOnChosenRank(row, bar.name), bar.unit)];
    });
    return html("tr", { class: isChosen(row) && !allChosen ? "chosen" : undefined }, ...cells);
  });
  const extend = (): void => {
    choose({ [`rows.${id}`]: limit + MORE_ROWS }, true);
  };
  const more = button(`Show more of ${counted(rows.length, "row")}`, extend, `${id}/more`);
  more.classList.add("more");
  return [grid(headings, lines), rows.length > limit ? more : leftOut(table)];
}

export function leftOut({ name, rows_left_out: count }: Table): Child {
  const rest = count === null ? "the smallest rows" : counted(count, "more row");
  return (
    count !== 0 && note(`This page leaves out ${rest}; \`rankprof report --view ${name}\` has all.`)
  );
}

export function tableCard(table: Table, options: Partial<Card> & Listing = {}): HTMLElement {
  const {
    id = table.name,
    title = inWords(table.name.replace("-", " ")),
    lead = `${inWords(table.description)}.`,
  } = options;
  return card({ term: table.name, ...options, id, title, lead, table }, () =>
    listing(id, table, options),
  );
}
