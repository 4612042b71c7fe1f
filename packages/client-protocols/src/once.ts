import type { Fields, Json } from "./fields.ts";

/**
 * Makes a reader of messages or tools remember its results. It does so for frozen objects, which are those that later
 * requests will hold again, so nobody may change a result. One that may have noted a gap is read each time.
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
