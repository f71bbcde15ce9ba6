// Saves charts as SVG or PNG, and tables as CSV.
import { html, svg } from "./dom";

const PNG_SCALE = 2;
const INHERITED_STYLES = [
  ...["fill", "fill-opacity", "stroke", "stroke-width", "stroke-dasharray", "opacity"],
  ...["font-family", "font-size", "font-weight", "text-anchor", "dominant-baseline", "paint-order"],
];

function download(name: string, content: Blob): void {
  const address = URL.createObjectURL(content);
  html("a", { href: address, download: name }).click();
  setTimeout(() => {
    URL.revokeObjectURL(address);
  }, 60_000);
}

/** The chart as a file that needs neither this page's style sheet nor its canvases. */
function standalone(chart: SVGSVGElement): string {
  const copy = chart.cloneNode(true) as SVGSVGElement;
  const copies = copy.querySelectorAll("*");
  chart.querySelectorAll("*").forEach((original, index) => {
    const twin = copies[index];
    if (original instanceof HTMLCanvasElement) {
      const image = svg("image", { href: original.toDataURL(), preserveAspectRatio: "none" });
      for (const { name, value } of original.parentElement?.attributes ?? []) {
        image.setAttribute(name, value);
      }
      image.style.imageRendering = "pixelated";
      twin?.parentElement?.replaceWith(image);
      return;
    }
    const style = getComputedStyle(original);
    twin?.removeAttribute("style");
    for (const name of INHERITED_STYLES) twin?.setAttribute(name, style.getPropertyValue(name));
  });
  copy.querySelector(".cursor")?.remove();
  const fill = getComputedStyle(chart).getPropertyValue("--card");
  copy.prepend(svg("rect", { width: "100%", height: "100%", fill }));
  // XML has no way to write control characters, which a name may hold.
  return new XMLSerializer().serializeToString(copy).replace(/\p{Cc}/gu, " ");
}

export function saveSvg(name: string, chart: SVGSVGElement): void {
  download(`${name}.svg`, new Blob([standalone(chart)], { type: "image/svg+xml" }));
}

export async function savePng(name: string, chart: SVGSVGElement): Promise<void> {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(standalone(chart))}`;
  await image.decode();
  const canvas = new OffscreenCanvas(image.width * PNG_SCALE, image.height * PNG_SCALE);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  download(`${name}.png`, await canvas.convertToBlob());
}

function csvField(value: unknown): string {
  if (typeof value === "number" || typeof value === "boolean") return String(value);
  const text = Array.isArray(value) ? value.join(" > ") : typeof value === "string" ? value : "";
  // A spreadsheet would run text that starts like a formula.
  const inert = /^[=+\-@\t\r]/.test(text) ? `'${text}` : text;
  return /[",\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

export function saveCsv(name: string, lines: unknown[][]): void {
  const text = lines.map((line) => `${line.map(csvField).join(",")}\r\n`).join("");
  download(`${name}.csv`, new Blob([text], { type: "text/csv" }));
}
