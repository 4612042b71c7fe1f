import { MutationCache, QueryCache, QueryClient } from "@tanstack/react-query";
import { TurnpikeError } from "@turnpike/contracts/error";
import { Status } from "@turnpike/contracts/event";
import type { Outcome } from "@turnpike/contracts/session_service";

/** How often pages that show current activity refetch it. Hidden tabs do not poll. */
export const POLL_MS = 5000;

export const isKind = (error: unknown, kind: TurnpikeError["kind"]) =>
  error instanceof TurnpikeError && error.kind === kind;

export const hasCode = (error: unknown, ...codes: string[]) =>
  error instanceof TurnpikeError && codes.includes(error.code);

/** Whether only signing in again can help. */
export const isSignedOut = (error: unknown) =>
  isKind(error, "unauthenticated") || hasCode(error, "no_group", "origin_not_allowed");

export const queries: QueryClient = new QueryClient({
  defaultOptions: {
    // The browser may be offline and still reach a Turnpike on the same machine.
    queries: { networkMode: "always", retry: (failures, error) => failures < 1 && isKind(error, "unavailable") },
    mutations: { networkMode: "always" },
  },
  queryCache: new QueryCache({
    // The key or the sign-in may have ended. Refetching the profile then fails too, which shows the sign-in page.
    onError(error, { queryKey }) {
      if (isSignedOut(error) && queryKey[0] !== "profile") {
        void queries.invalidateQueries({ queryKey: ["profile"] });
      }
    },
  }),
  // Refetch everything after an action, to show what it changed or the newer data that it conflicted with.
  mutationCache: new MutationCache({ onSettled: () => queries.invalidateQueries() }),
});

/** Waits for an outcome and throws unless it completed, so that a failure or refusal is shown as an error. */
export async function completed(pending: Promise<Outcome>): Promise<void> {
  const { status, failure } = await pending;
  if (status !== Status.COMPLETED) throw new Error(failure?.message ?? "It was not done.");
}
