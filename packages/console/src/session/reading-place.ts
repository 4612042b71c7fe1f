import { useLayoutEffect, useRef, useState } from "react";

/** A long branch is shown a part at a time. These count nodes. */
const STEP = 20;
const MOST_SHOWN = 400;
/** A reader this near the end is following it. */
const FOLLOW_PX = 80;

/** The part of a branch that is shown. One that reaches the end grows with the branch. */
export function useWindow(branch: readonly string[], focus: string) {
  const [wanted, setWanted] = useState(() => {
    const at = branch.indexOf(focus);
    if (at < 0 || at + STEP >= branch.length) return { start: (at < 0 ? branch.length : at) - STEP, end: Infinity };
    return { start: at - STEP, end: at + STEP };
  });
  const end = Math.min(wanted.end, branch.length);
  const start = Math.max(0, Math.min(wanted.start, end - STEP), end - MOST_SHOWN);
  const show = (start: number, end: number) => setWanted({ start, end: end < branch.length ? end : Infinity });
  return {
    start,
    end,
    showEarlier: () => show(start - STEP, Math.min(end, start - STEP + MOST_SHOWN)),
    showLater: () => show(start, end + STEP),
  };
}

/** Goes to the focused node once it is drawn, and otherwise stays at the end while the reader does. */
export function useScrolling(hasFocus: boolean, isDrawn: boolean) {
  const ref = useRef<HTMLElement>(null);
  const place = useRef<"focus" | "end" | "own">(hasFocus ? "focus" : "end");
  const held = useRef<{ exchange: Element; top: number }>(undefined);
  useLayoutEffect(() => {
    const element = ref.current;
    if (held.current) element?.scrollBy(0, held.current.exchange.getBoundingClientRect().top - held.current.top);
    if (isDrawn) held.current = undefined;
    if (place.current === "end") element?.scrollTo({ top: element.scrollHeight });
    if (place.current !== "focus" || !isDrawn) return;
    element?.querySelector(".focused")?.scrollIntoView({ block: "center" });
    place.current = "own";
  });
  const lastTop = useRef(0);
  const onScroll = () => {
    const { scrollTop = 0, scrollHeight = 0, clientHeight = 0 } = ref.current ?? {};
    if (scrollHeight - scrollTop - clientHeight < FOLLOW_PX) place.current = "end";
    else if (scrollTop < lastTop.current) place.current = "own";
    lastTop.current = scrollTop;
  };
  /** Keeps what is on the screen there while more is drawn above it. The first exchange may be cut, and be replaced. */
  const holdPlace = () => {
    const exchange = ref.current?.querySelector(".exchange + .exchange");
    if (exchange) held.current = { exchange, top: exchange.getBoundingClientRect().top };
    place.current = "own";
  };
  return { ref, onScroll, holdPlace };
}
