import type { Json } from "../protocol.ts";

type Named = { id?: string };
type Event = { output_index?: number; item_id?: string; item?: Named; response?: Named & { output?: Named[] } };

/**
 * Keeps the ids of a response and its items at their first values. Some servers send new ids in every event, which the
 * SDKs reject.
 */
export function createNormaliser(): (event: Json) => boolean {
  const firstIds = new Map<number | "response", string>();
  return (event: Event) => {
    let isChanged = false;
    const pin = <Field extends string>(
      holder: { [Key in Field]?: string },
      field: Field,
      place: number | "response",
    ) => {
      const id = holder[field];
      if (!id) return;
      const first = firstIds.get(place) ?? id;
      firstIds.set(place, first);
      holder[field] = first;
      isChanged ||= id !== first;
    };
    const { output_index: index, item, response } = event;
    if (index !== undefined) pin(event, "item_id", index);
    if (index !== undefined && item) pin(item, "id", index);
    if (response) pin(response, "id", "response");
    for (const [place, whole] of response?.output?.entries() ?? []) pin(whole, "id", place);
    return isChanged;
  };
}
