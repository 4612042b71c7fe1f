const ITEM = "turnpike.theme";

export const savedTheme = (): string => localStorage.getItem(ITEM) ?? "system";

/** "light", "dark" or "system". */
export function applyTheme(theme: string): void {
  localStorage.setItem(ITEM, theme);
  document.documentElement.dataset.theme = theme;
}
