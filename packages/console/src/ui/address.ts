import { navigate, useLocationProperty } from "wouter/use-browser-location";

/** State that is kept in a URL query parameter, so that a link restores it. An empty string means the default. */
export function useParameter(name: string): [string, (value: string) => void] {
  const value = useLocationProperty(() => new URLSearchParams(location.search).get(name) ?? "");
  const choose = (chosen: string) => {
    const url = new URL(location.href);
    if (chosen) url.searchParams.set(name, chosen);
    else url.searchParams.delete(name);
    navigate(url.pathname + url.search, { replace: true });
  };
  return [value, choose];
}

export function sessionHref(id: string, { tab = "", node = "" } = {}): string {
  return `/sessions/${encodeURIComponent(id)}${tab && `/${tab}`}${node && `?${new URLSearchParams({ node })}`}`;
}

export function planHref(name: string, tab = ""): string {
  return `/plans/${encodeURIComponent(name)}${tab && `/${tab}`}`;
}

export function evalHref(set: string, runId = ""): string {
  return `/evals/${encodeURIComponent(set)}${runId && `/${encodeURIComponent(runId)}`}`;
}

export function agentHref(name: string, tab = ""): string {
  return `/agents/${encodeURIComponent(name)}${tab && `/${tab}`}`;
}
