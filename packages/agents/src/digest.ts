import { hash } from "node:crypto";

/** A short digest of a JSON value. The order of keys does not count, because not every protobuf library keeps it. */
export function digestOf(value: unknown): string {
  const text = JSON.stringify(value, (_, item: unknown) =>
    typeof item === "object" && item !== null && !Array.isArray(item)
      ? Object.fromEntries(Object.entries(item).sort(([one], [other]) => (one < other ? -1 : 1)))
      : item,
  );
  return hash("sha256", text).slice(0, 16);
}
