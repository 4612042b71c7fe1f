import { useEffect, useRef } from "react";
import { navigate } from "wouter/use-browser-location";
import type { Section } from "./sections.ts";

/** Whether a key press can be a shortcut: it has no modifier, and is not meant for a field or a dialog. */
export function isShortcut(event: KeyboardEvent): boolean {
  const isTyping = event.target instanceof Element && event.target.closest("input, textarea, select, dialog");
  return !(isTyping || event.ctrlKey || event.metaKey || event.altKey);
}

/**
 * Installs the keyboard shortcuts. "g" and then a section's key opens it, and "/" focuses the search or message box.
 */
export function useShortcuts(sections: readonly Section[]): void {
  // It outlasts the effect, which may run again between the two keys.
  const previous = useRef("");
  useEffect(() => {
    const onKey = (event: KeyboardEvent) => {
      if (!isShortcut(event)) return;
      const section = previous.current === "g" && sections.find(({ key }) => key === event.key);
      previous.current = event.key;
      if (section) navigate(section.href);
      const box = event.key === "/" && document.querySelector<HTMLElement>('[aria-keyshortcuts="/"]');
      if (!box) return;
      event.preventDefault();
      box.focus();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, [sections]);
}
