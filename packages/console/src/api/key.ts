import { useSyncExternalStore } from "react";

const ITEM = "turnpike.key";

export const savedKey = (): string => localStorage.getItem(ITEM) ?? "";

/** Stores the API key for all tabs. An empty key signs every tab out. */
export function saveKey(key: string): void {
  if (key) localStorage.setItem(ITEM, key);
  else localStorage.removeItem(ITEM);
  // The browser sends the storage event only to the other tabs, so send one to this tab too.
  dispatchEvent(new StorageEvent("storage", { key: ITEM }));
}

export function useKey(): string {
  return useSyncExternalStore(subscribe, savedKey);
}

function subscribe(changed: () => void): () => void {
  addEventListener("storage", changed);
  return () => removeEventListener("storage", changed);
}

/**
 * Signs in from a link that ends in `#key=…`, and at once removes the key from the address bar. Browsers never send the
 * fragment to a server.
 */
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
