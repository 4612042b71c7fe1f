// A person's sign-in is a cookie that no script can read. So is an API key, which is encrypted there. Local storage
// holds only the opener of that cookie, which the page sends as its bearer token.
import { TurnpikeError } from "@turnpike/contracts/error";
import { useSyncExternalStore } from "react";

const ITEM = "turnpike.sign-in";
/** Where earlier releases kept the key itself. */
const KEY_ITEM = "turnpike.key";
const SIGNED_OUT = "signed out ";

const saved = (): string => localStorage.getItem(ITEM) ?? "";

/** It is empty unless this browser has signed in with a key. */
export const savedOpener = (): string => (saved().startsWith(SIGNED_OUT) ? "" : saved());

/** Stores the opener for all tabs. An empty one tells them to stop using a key. */
export function saveOpener(opener: string): void {
  // The other tabs are told only if the value changes.
  localStorage.setItem(ITEM, opener || SIGNED_OUT + Date.now());
  // The browser sends the storage event only to the other tabs, so send one to this tab too.
  dispatchEvent(new StorageEvent("storage", { key: ITEM }));
}

/** A value that changes whenever a tab signs out, or signs in with a key. */
export function useSignInChanges(): string {
  return useSyncExternalStore(subscribe, saved);
}

function subscribe(changed: () => void): () => void {
  addEventListener("storage", changed);
  return () => removeEventListener("storage", changed);
}

/** Calls a path under `/auth/`, with POST if there is a body. */
export async function callAuth<Answer>(path: string, body?: object, headers = {}): Promise<Answer> {
  const post = body && { method: "POST", body: JSON.stringify(body) };
  const request = { ...post, headers: { "content-type": "application/json", ...headers } };
  const answer = await fetch(`/auth/${path}`, request)
    .then((response) => response.json())
    .catch((cause: unknown) => {
      throw new TurnpikeError("unavailable", "unreachable", `Cannot reach Turnpike at ${location.origin}.`, { cause });
    });
  if (answer.error) throw new TurnpikeError(answer.error.type, answer.error.code, answer.error.message);
  return answer;
}

/** Has ingress put a key in the cookie, and returns the opener. */
export async function keepKey(key: string): Promise<string> {
  // Send the key as UTF-8 bytes, because a header holds bytes and ingress decodes them as UTF-8.
  const authorization = `Bearer ${String.fromCharCode(...new TextEncoder().encode(key))}`;
  return (await callAuth<{ opener: string }>("key", {}, { authorization })).opener;
}

export async function signOut(): Promise<void> {
  await callAuth("logout", {});
  saveOpener("");
}

/**
 * Signs in from a link that ends in `#key=…`, and at once removes the key from the address bar. Browsers never send the
 * fragment to a server.
 */
export async function followSignInLinks(): Promise<void> {
  const follow = async () => {
    const linked = new URLSearchParams(location.hash.slice(1)).get("key");
    if (linked) history.replaceState(null, "", location.pathname + location.search);
    const key = linked || localStorage.getItem(KEY_ITEM);
    if (!key) return;
    // A key that cannot be kept leaves the browser signed out, and not signed in with an earlier one.
    saveOpener(await keepKey(key).catch(() => ""));
    localStorage.removeItem(KEY_ITEM);
  };
  addEventListener("hashchange", follow);
  await follow();
}
