import { TurnpikeError } from "@turnpike/contracts/error";

/** The newest stored format that this release reads and writes. */
export const FORMAT = 1;

/** Skipping the fields that it does not know could make an old replica act wrongly, so it refuses the record. */
export function checkFormat(format: number, what: string): void {
  if (format <= FORMAT) return;
  throw new TurnpikeError(
    "unavailable",
    "newer_format",
    `${what} has format ${format}, and this release reads up to ${FORMAT}. Upgrade this replica.`,
  );
}
