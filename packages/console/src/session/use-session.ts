import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Backoff } from "@turnpike/concurrency";
import type { Outline } from "@turnpike/contracts/console_service";
import { Session } from "@turnpike/contracts/session_view";
import { useEffect, useReducer, useRef, useState, useSyncExternalStore } from "react";
import { api } from "../api/clients.ts";
import { applyLiveEvent, type LiveEvent, liveOf } from "./live.ts";

export type OpenSession = ReturnType<typeof useSession>;

/** Follows a session from its outline onwards. */
export function useSession(outline: Outline) {
  const info = outline.session ?? Session.create();
  const sessionId = info.id;
  const [live, dispatch] = useReducer(applyLiveEvent, outline, liveOf);
  const lost = useWatch(sessionId, outline.cursor, dispatch);
  const activity = useQuery({
    queryKey: ["activity", sessionId, live.commits],
    queryFn: ({ signal }) => api().console.getActivity({ sessionId }, signal),
    enabled: info.agent !== "",
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  return { ...live, sessionId, info, dispatch, lost, activity: activity.data };
}

/** Reads those of the nodes that the page does not have yet. An answer may bring only some, and the next the rest. */
export function useNodes({ sessionId, nodes, dispatch }: OpenSession, ids: readonly string[]) {
  const nodeIds = ids.filter((id) => !nodes.has(id));
  return useQuery({
    queryKey: ["nodes", sessionId, nodeIds],
    async queryFn({ signal }) {
      dispatch({ $case: "read", value: (await api().console.getNodes({ sessionId, nodeIds }, signal)).nodes });
      return null;
    },
    enabled: nodeIds.length > 0,
    gcTime: 0,
  });
}

/** The evidence around some nodes, and the session's totals. */
export function useStages({ sessionId, commits }: OpenSession, nodeIds: readonly string[]) {
  return useQuery({
    queryKey: ["stages", sessionId, nodeIds, commits],
    queryFn: ({ signal }) => api().console.getStages({ sessionId, nodeIds: [...nodeIds] }, signal),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
}

/** Returns why the watch is broken, while it is. A hidden tab lets go, because a browser has six connections in all. */
function useWatch(sessionId: string, from: string, dispatch: (news: LiveEvent) => void): Error | undefined {
  const cursor = useRef(from);
  const [lost, setLost] = useState<Error>();
  const isHidden = useSyncExternalStore(onVisibility, () => document.hidden);
  useEffect(() => {
    if (isHidden) return;
    const left = new AbortController();
    async function watch(): Promise<void> {
      const backoff = new Backoff({ initialDelayMs: 1000, maxDelayMs: 2000 });
      while (!left.signal.aborted) {
        try {
          // A watch of an idle session says nothing, so another call shows that the way is open again.
          await api().console.getProfile({}, left.signal);
          setLost(undefined);
          dispatch({ $case: "resumed" });
          for await (const update of api().sessions.watch({ sessionId, cursor: cursor.current }, left.signal)) {
            backoff.reset();
            cursor.current = update.cursor || cursor.current;
            if (update.kind) dispatch(update.kind);
          }
        } catch (error) {
          if (!left.signal.aborted) setLost(error as Error);
        }
        await backoff.wait(left.signal);
      }
    }
    void watch();
    return () => left.abort();
  }, [sessionId, dispatch, isHidden]);
  return lost;
}

function onVisibility(changed: () => void): () => void {
  document.addEventListener("visibilitychange", changed);
  return () => document.removeEventListener("visibilitychange", changed);
}
