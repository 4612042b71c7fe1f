import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Backoff } from "@turnpike/concurrency";
import type { Outline } from "@turnpike/contracts/console_service";
import type { SendRequest } from "@turnpike/contracts/session_service";
import { Session } from "@turnpike/contracts/session_view";
import { useEffect, useReducer, useRef, useState, useSyncExternalStore } from "react";
import { api } from "../api/clients.ts";
import { applyLiveEvent, type LiveEvent, liveOf } from "./live.ts";

export type OpenSession = ReturnType<typeof useSession>;

/** Sends a session's first message, and returns the session's id as soon as the session can be read. */
export async function startSession(request: Partial<SendRequest>): Promise<string> {
  let sessionId = "";
  for await (const { kind } of api().sessions.chat({ ...request, commands: true })) {
    if (kind?.$case === "accepted") sessionId = kind.value.sessionId;
    // Wait for the first update after "accepted", because a session cannot be read before its first commit.
    else break;
  }
  return sessionId;
}

/** The outline is fetched only once. After that, `useSession` keeps the page up to date. */
export function useOutline(sessionId: string) {
  return useQuery({
    queryKey: ["outline", sessionId],
    queryFn: () => api().console.getOutline({ sessionId }),
    staleTime: "static",
    gcTime: 0,
  });
}

/** Returns a session's live state, which starts from the outline and is kept up to date by a watch. */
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

/** Fetches the given nodes that the page lacks. If a response holds only some, the next query asks for the rest. */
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

/** Fetches the session's totals and the stages decided next to the given nodes. Some may belong to other branches. */
export function useStages({ sessionId, commits }: OpenSession, nodeIds: readonly string[]) {
  return useQuery({
    queryKey: ["stages", sessionId, nodeIds, commits],
    queryFn: ({ signal }) => api().console.getStages({ sessionId, nodeIds: [...nodeIds] }, signal),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
}

/**
 * Watches a session, reconnecting after failures, and returns the error while the watch is broken. A hidden tab closes
 * its watch, because a browser allows only six connections to a host across all tabs.
 */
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
          // A watch of an idle session sends nothing, so use another call to check that the server is reachable.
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
