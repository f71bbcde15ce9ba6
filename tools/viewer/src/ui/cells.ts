// One value of a table. Functions, ranks and source lines become links that choose them.
import {
  ABSENT,
  baseName,
  formatChange,
  formatValue,
  isQuantity,
  type Unit,
} from "../model/format";
import { rankKey } from "../model/ranks";
import {
  numberIn,
  textIn,
  textsIn,
  view,
  type Column,
  type Row,
  type Table,
} from "../model/report";
import { link } from "./controls";
import { html, type Child } from "./dom";
import { kindInWords, term } from "./terms";

const PROSE_FROM = 48;
const RANK_COLUMN = /^(source|destination|(\w+_)?rank)$/;
const FUNCTION_COLUMN = /(^|_)(function|caller)$/;

export function functionLink(name: string, ...shown: Child[]): HTMLElement {
  const made = link({ function: name }, ...(shown.length > 0 ? shown : [name]));
  made.title = name;
  return made;
}

const sourceFiles = new WeakMap<Table, Set<unknown>>();

function hasSource(file: string): boolean {
  const source = view("source");
  const files = sourceFiles.get(source) ?? new Set(source.rows.map((row) => row.file));
  sourceFiles.set(source, files);
  return files.has(file);
}

/** "heat.c:88", from the columns `file` and `line` with a prefix such as "cause_". */
export function placeLink(row: Row, prefix = ""): Child {
  const [file, line] = [textIn(row, `${prefix}file`), numberIn(row, `${prefix}line`)];
  if (!file) return null;
  const text = baseName(file) + (line > 0 ? `:${line}` : "");
  const target = { page: "code", code: "source", file, line: line || null };
  const made = hasSource(file) ? link(target, text) : html("span", {}, text);
  made.title = file;
  return made;
}

/** The link chooses the first of the ranks. */
export function ranksLink(row: Row, column: string): Child {
  const ranks = textIn(row, column) || formatValue(numberIn(row, column), "index");
  const first = Number.parseInt(ranks);
  const job = row[`${column.replace(/_ranks?$/, "")}_job`] ?? row.job;
  const key = rankKey(Number(job), first);
  // The holder of a minimum or maximum has no column for its job beside it.
  return first >= 0 ? link({ rank: key }, /^(min|max)_rank$/.test(column) ? key : ranks) : ABSENT;
}

/** With a share of the whole, the cell has a bar of that length behind its number. */
export function numberCell(value: number, unit: Unit, share?: number, colour?: string) {
  const cell = html("td", { class: "number" }, formatValue(value, unit));
  if (share === undefined) return cell;
  cell.classList.add("bar");
  cell.style.setProperty("--share", String(Math.abs(share) || 0));
  if (colour) cell.style.setProperty("--colour", colour);
  return cell;
}

function content(row: Row, { name, unit }: Column): Child {
  const text = textIn(row, name);
  if (unit === "flag") return name in row && (row[name] ? "yes" : "no");
  if (unit === "path") {
    const path = textsIn(row, name);
    const innermost = path.slice(-3).reverse().join(" ‹ ");
    return html("span", { title: path.join("\n") }, innermost);
  }
  if (unit !== "text") {
    return RANK_COLUMN.test(name) || unit === "ranks"
      ? ranksLink(row, name)
      : formatValue(numberIn(row, name), unit);
  }
  if (/(^|_)file$/.test(name) && name.replace(/file$/, "line") in row) {
    return placeLink(row, name.slice(0, -"file".length));
  }
  if (text && FUNCTION_COLUMN.test(name)) return functionLink(text);
  if (text && name === "event") return term(text, text);
  return text && name === "kind" ? kindInWords(text) : text;
}

export function cell(row: Row, column: Column, share?: number, colour?: string): HTMLElement {
  const { name, unit } = column;
  if (isQuantity(unit)) {
    const made = numberCell(numberIn(row, name), unit, share, colour);
    if (name.includes("change")) made.textContent = formatChange(numberIn(row, name), unit);
    return made;
  }
  const shown = content(row, column) || ABSENT;
  if (unit === "ranks") return html("td", { class: "ranks", title: textIn(row, name) }, shown);
  const isProse = typeof shown === "string" && shown.length > PROSE_FROM;
  return html("td", { class: unit === "index" ? "number" : isProse ? "prose" : undefined }, shown);
}
