import type { Fields, Json } from "./fields.ts";

/**
 * Memoises a reader of messages or tools. Only frozen objects are cached, since those are the ones that later requests
 * will contain again. Callers must not mutate a result. A read that may have recorded a gap is not cached.
 */
export function once<Result>(read: (element: Fields) => Result): (element: Fields) => Result {
  const results = new WeakMap<Json, Result>();
  return (element) => {
    const { json, gaps } = element;
    const known = results.get(json);
    if (known) return known;
    const result = read(element);
    if (Object.isFrozen(json) && !gaps.untranslatable && gaps.ignored.size === 0) results.set(json, result);
    return result;
  };
}
