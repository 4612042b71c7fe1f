import { TurnpikeError } from "@turnpike/contracts/error";

// Each stored record names the lowest format that may read it. So during an upgrade, an older replica goes on with all
// that it understands, and leaves only the rest to the newer ones.

/** The newest stored format that this release reads. */
export const FORMAT = 2;

/** The format of a record that every release can read. */
export const BASE_FORMAT = 1;

/** Skipping the fields that it does not know could make an old replica act wrongly, so it refuses the record. */
export function checkFormat(format: number, what: string): void {
  if (format <= FORMAT) return;
  throw new TurnpikeError(
    "unavailable",
    "newer_format",
    `${what} has format ${format}, and this release reads up to ${FORMAT}. Upgrade this replica.`,
  );
}
