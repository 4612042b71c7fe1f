import { GitBranch } from "lucide-react";
import { type KeyboardEvent, useCallback, useLayoutEffect, useMemo, useRef, useState } from "react";
import { Link } from "wouter";
import { sessionHref, useParameter } from "../ui/address.ts";
import { Badge, toneOf } from "../ui/marks.tsx";
import { Empty, Problem } from "../ui/states.tsx";
import { NodeSummary } from "./node-summary.tsx";
import { childrenIn, type GridPosition, layOut, pathTo } from "./tree.ts";
import { type OpenSession, useNodes, useStages } from "./use-session.ts";

/** Sizes in pixels. A cell is a card plus the gaps to its right and below it. */
const CARD = { width: 288, height: 48 };
const CELL = { width: 320, height: 68 };
const MARGIN = 28;
/** The distance from a card's left edge to the lines that connect it to other cards. */
const STEM = 24;

const xOf = ({ column }: GridPosition) => MARGIN + column * CELL.width;
const yOf = ({ row }: GridPosition) => MARGIN + row * CELL.height;

/** Draws a session's whole tree. Only nodes near the viewport are fetched and rendered, so any size works. */
export function TreePicture({ session }: { session: OpenSession }) {
  const { sessionId, tree, leafId, nodes } = session;
  const [linked] = useParameter("node");
  const places = useMemo(() => layOut(tree, leafId), [tree, leafId]);
  const active = useMemo(() => new Set(pathTo(tree, leafId)), [tree, leafId]);
  const [cursor, setCursor] = useState([linked, leafId].find((id) => tree.has(id)) ?? tree.keys().next().value ?? "");
  const { ref, onScroll, view } = useView(places.get(cursor));

  const inRows = [...places].filter(([, { row }]) => row >= view.top && row <= view.bottom);
  const cards = inRows.filter(([, { column }]) => column >= view.left && column <= view.right);
  const ids = cards.map(([id]) => id).slice(0, 500);
  const reading = useNodes(session, ids);
  const groups = new Map<string, string>(
    useStages(session, ids).data?.stages.flatMap(
      ({ turn, execution }) =>
        execution?.answeredBy.map(({ provider, model, group }) => [`${turn} ${provider}/${model}`, group] as const) ??
        [],
    ),
  );
  const size = useMemo(() => {
    const far = [...places.values()].reduce(
      (most, { column, row }) => ({ column: Math.max(most.column, column), row: Math.max(most.row, row) }),
      { column: 0, row: 0 },
    );
    return { width: xOf(far) + CARD.width + MARGIN, height: yOf(far) + CARD.height + MARGIN };
  }, [places]);

  function onKeyDown(event: KeyboardEvent) {
    const children = childrenIn(tree);
    const byColumn = (ids: readonly string[] = []) =>
      ids.toSorted((one, other) => (places.get(one)?.column ?? 0) - (places.get(other)?.column ?? 0));
    const beside = byColumn(inRows.flatMap(([id, { row }]) => (row === places.get(cursor)?.row ? id : [])));
    const moves: Record<string, string | undefined> = {
      ArrowUp: tree.get(cursor),
      ArrowDown: byColumn(children.get(cursor))[0],
      ArrowLeft: beside[beside.indexOf(cursor) - 1],
      ArrowRight: beside[beside.indexOf(cursor) + 1],
      Home: pathTo(tree, cursor)[0],
      End: leafId,
    };
    const next = moves[event.key];
    if (!next) return;
    event.preventDefault();
    setCursor(next);
  }

  if (tree.size === 0) return <Empty icon={GitBranch} title="This session has no nodes" />;
  const isDrawn = ids.includes(cursor);
  return (
    <>
      <Problem error={reading.error} retry={reading.refetch} />
      <section className="scroller canvas" aria-label="Tree" ref={ref} onScroll={onScroll} onKeyDown={onKeyDown}>
        <div style={size}>
          <svg
            aria-hidden
            width={size.width}
            height={(view.bottom - view.top + 2) * CELL.height}
            style={{ top: view.top * CELL.height }}
            role="presentation"
          >
            <g transform={`translate(0 ${-view.top * CELL.height})`}>
              {inRows.toReversed().map(([id, place]) => {
                const parent = places.get(tree.get(id) ?? "");
                return (
                  parent && <path key={id} d={line(parent, place)} className={active.has(id) ? "active" : undefined} />
                );
              })}
            </g>
          </svg>
          {(isDrawn ? cards : [...cards, ...[...places].filter(([id]) => id === cursor)]).map(([id, place]) => {
            const node = nodes.get(id);
            return (
              <Link
                key={id}
                href={sessionHref(sessionId, { node: id })}
                className={active.has(id) ? "node active" : "node"}
                style={{ left: xOf(place), top: yOf(place), ...CARD }}
                tabIndex={id === cursor ? 0 : -1}
                data-cursor={id === cursor || undefined}
              >
                {node ? (
                  <NodeSummary node={node} tone={toneOf(groups.get(`${node.turn} ${node.model}`) ?? "")} />
                ) : (
                  <span className="muted">Loading</span>
                )}
                {id === leafId && <Badge tone="regular">Active</Badge>}
              </Link>
            );
          })}
        </div>
      </section>
    </>
  );
}

/** Returns the SVG path from a parent's card to a child's: straight down, or across and then down. */
function line(from: GridPosition, to: GridPosition): string {
  const [x, y, turn] = [xOf(to) + STEM, yOf(to), (CELL.height - CARD.height) / 2];
  const start = `M${xOf(from) + STEM} ${yOf(from) + CARD.height}`;
  return from.column === to.column
    ? `${start}V${y}`
    : `${start}q0 ${turn} ${turn} ${turn}H${x - turn}q${turn} 0 ${turn} ${turn}`;
}

/**
 * Tracks the rows and columns that are in view, and scrolls to keep the cursor's card visible. The range changes in
 * coarse steps, so that most scrolling causes no render.
 */
function useView(cursor: GridPosition | undefined) {
  const ref = useRef<HTMLElement>(null);
  const [view, setView] = useState({ top: 0, bottom: -1, left: 0, right: 0 });
  const measure = useCallback(() => {
    if (!ref.current) return;
    const { scrollTop, scrollLeft } = ref.current;
    const top = Math.max(0, 8 * Math.floor(scrollTop / CELL.height / 8) - 8);
    const left = Math.max(0, Math.floor(scrollLeft / CELL.width) - 1);
    const [bottom, right] = [
      top + 16 + Math.ceil(Math.max(screen.height, innerHeight) / CELL.height),
      left + 2 + Math.ceil(Math.max(screen.width, innerWidth) / CELL.width),
    ];
    setView((old) =>
      old.top === top && old.left === left && old.bottom === bottom ? old : { top, bottom, left, right },
    );
  }, []);
  const { row, column } = cursor ?? {};
  useLayoutEffect(() => {
    if (row === undefined || column === undefined) return;
    const card = ref.current?.querySelector<HTMLElement>("[data-cursor]");
    card?.scrollIntoView({ block: "nearest", inline: "nearest" });
    card?.focus({ preventScroll: true });
    measure();
  }, [row, column, measure]);
  return { ref, onScroll: measure, view };
}
