import { MutationCache, QueryCache, QueryClient } from "@tanstack/react-query";
import { TurnpikeError } from "@turnpike/contracts/error";
import { Status } from "@turnpike/contracts/event";
import type { Outcome } from "@turnpike/contracts/session_service";

/** How often a page that shows what is happening now reads it again. A hidden tab does not. */
export const POLL_MS = 5000;

export const isKind = (error: unknown, kind: TurnpikeError["kind"]) =>
  error instanceof TurnpikeError && error.kind === kind;

export const queries: QueryClient = new QueryClient({
  defaultOptions: {
    // The browser may be offline and still reach a Turnpike on the same machine.
    queries: { networkMode: "always", retry: (failures, error) => failures < 1 && isKind(error, "unavailable") },
    mutations: { networkMode: "always" },
  },
  queryCache: new QueryCache({
    // A key that has been withdrawn fails its profile too, which leads back to the sign-in.
    onError(error, { queryKey }) {
      if (isKind(error, "unauthenticated") && queryKey[0] !== "profile") {
        void queries.invalidateQueries({ queryKey: ["profile"] });
      }
    },
  }),
  // Whatever an action changes is read again, and so is whatever made it a conflict.
  mutationCache: new MutationCache({ onSettled: () => queries.invalidateQueries() }),
});

/** An outcome that failed or was refused is an error to the person who asked for it. */
export async function completed(pending: Promise<Outcome>): Promise<void> {
  const { status, failure } = await pending;
  if (status !== Status.COMPLETED) throw new Error(failure?.message ?? "It was not done.");
}
