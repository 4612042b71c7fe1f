type Cause = "timeout" | "unavailable" | "rejected_input" | "invalid_output" | "input_too_large" | "not_configured";

/**
 * Why an external decider gave no answers. The message is stored as evidence, so it never quotes a request or a reply.
 */
export class DeciderFailure extends Error {
  override readonly name = "DeciderFailure";

  constructor(cause: Cause, detail: string, options?: ErrorOptions) {
    super(`${cause}: ${detail}`, options);
  }
}
