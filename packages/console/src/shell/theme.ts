const ITEM = "turnpike.theme";

export const savedTheme = (): string => localStorage.getItem(ITEM) ?? "system";

/** Applies and saves a theme: "light", "dark" or "system". */
export function applyTheme(theme: string): void {
  localStorage.setItem(ITEM, theme);
  document.documentElement.dataset.theme = theme;
}
