import { describeError } from "@turnpike/contracts/error";

/** The innermost cause of a network error, since fetch itself says only that it failed. */
export function reasonOf(error: unknown): string {
  if (error instanceof AggregateError) return error.errors.map(reasonOf).join("; ");
  return error instanceof Error && error.cause ? reasonOf(error.cause) : describeError(error);
}
