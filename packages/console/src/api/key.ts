import { useSyncExternalStore } from "react";

const ITEM = "turnpike.key";

export const savedKey = (): string => localStorage.getItem(ITEM) ?? "";

/** An empty key signs out, in every tab. */
export function saveKey(key: string): void {
  if (key) localStorage.setItem(ITEM, key);
  else localStorage.removeItem(ITEM);
  // The browser tells only the other tabs.
  dispatchEvent(new StorageEvent("storage", { key: ITEM }));
}

export function useKey(): string {
  return useSyncExternalStore(subscribe, savedKey);
}

function subscribe(changed: () => void): () => void {
  addEventListener("storage", changed);
  return () => removeEventListener("storage", changed);
}

/** A link carries its key as `#key=…`, which no server sees. It is taken out of the address at once. */
export function followSignInLinks(): void {
  const follow = () => {
    const key = new URLSearchParams(location.hash.slice(1)).get("key");
    if (!key) return;
    history.replaceState(null, "", location.pathname + location.search);
    saveKey(key);
  };
  follow();
  addEventListener("hashchange", follow);
}
