// What a tenant may store. Every replica holds the drafts and the newest versions of all tenants in memory.
import { TurnpikeError } from "@turnpike/contracts/error";

/** A draft may be any JSON, but every replica has to be able to decode it. No valid one is even half this deep. */
const MAX_DRAFT_DEPTH = 16;
const MAX_OWNED_DRAFT_BYTES = 128 * 1024;
/** Versions are kept for ever. Autopilot's moves do not count. */
const MAX_OWNED_VERSIONS = 1000;
const MAX_HELD_MB = 64;
/** A retired name keeps its versions, so a tenant may only ever use this many times the names that it may have at once. */
const NAMES_PER_PLACE = 10;

export function checkDraftSize(noun: string, settings: object, isOwned: boolean): void {
  if (isDeeper(settings, MAX_DRAFT_DEPTH)) {
    throw new TurnpikeError("invalid", `bad_${noun}`, `The draft is nested more than ${MAX_DRAFT_DEPTH} levels deep.`);
  }
  if (isOwned && Buffer.byteLength(JSON.stringify(settings)) > MAX_OWNED_DRAFT_BYTES) {
    const message = `The draft is larger than ${MAX_OWNED_DRAFT_BYTES / 1024} KB as JSON.`;
    throw new TurnpikeError("too_large", `${noun}_too_large`, message);
  }
}

/** Throws unless a tenant that has `current` things, and has used `used` names besides the new one, may add one. */
export function checkCount(noun: string, max: number, { current, used }: { current: number; used: number }): void {
  if (current < max && used < max * NAMES_PER_PLACE) return;
  const message =
    current < max
      ? `This tenant has used ${used} names for ${noun}s, which is the most that it may. Use a retired name again.`
      : `The operator allows this tenant ${max} ${noun}${max === 1 ? "" : "s"} of its own. Retire one, or ask for more.`;
  throw new TurnpikeError("forbidden", `too_many_${noun}s`, message);
}

export function checkVersionCount(title: string, edits: number): void {
  if (edits < MAX_OWNED_VERSIONS) return;
  const message = `${title} has ${MAX_OWNED_VERSIONS} versions, which is the most that are kept. Go on under a new name.`;
  throw new TurnpikeError("forbidden", "too_many_versions", message);
}

export function checkHeldSize(noun: string, bytes: number): void {
  if (bytes < MAX_HELD_MB * 1024 ** 2) return;
  const message = `The versions of this tenant's ${noun}s take ${MAX_HELD_MB} MB of memory, which is the most that they may.`;
  throw new TurnpikeError("forbidden", "too_many_versions", message);
}

function isDeeper(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((item) => isDeeper(item, levels - 1));
}
