import { TurnpikeError } from "@turnpike/contracts/error";

// Each stored record names the lowest format that may read it. So during an upgrade, an older replica keeps handling
// the records that it understands, and leaves the others to newer replicas.

/** The newest stored format that this release reads. */
export const FORMAT = 2;

/** The format of a record that every release can read. */
export const BASE_FORMAT = 1;

/**
 * Throws if a record's format is too new. An old replica that skipped the fields it does not know could act wrongly.
 */
export function checkFormat(format: number, what: string): void {
  if (format <= FORMAT) return;
  throw new TurnpikeError(
    "unavailable",
    "newer_format",
    `${what} has format ${format}, and this release reads up to ${FORMAT}. Upgrade this replica.`,
  );
}
