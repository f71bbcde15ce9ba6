// Light or dark: the system's setting, unless the reader chose the other.
import { choose, chosen } from "../model/state";
import { button } from "./controls";

export const systemDark = matchMedia("(prefers-color-scheme: dark)");

export function isDark(): boolean {
  const theme = chosen("theme");
  return theme ? theme === "dark" : systemDark.matches;
}

export function applyTheme(): void {
  document.documentElement.dataset.theme = isDark() ? "dark" : "light";
}

export function themeButton(): HTMLElement {
  const flip = (): void => {
    choose({ theme: isDark() ? "light" : "dark" }, true);
  };
  return button(isDark() ? "Light" : "Dark", flip, "theme");
}
