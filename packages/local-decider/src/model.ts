import { createHash } from "node:crypto";
import { describeError, TurnpikeError } from "@turnpike/contracts/error";
import { z } from "zod";
import type { Reading } from "./reading.ts";
import { ruleLogOdds } from "./rules.ts";
import { sigmoid } from "./statistics.ts";

const FORMAT = 1;
/** A plan's version carries its model in one NATS message. */
const MAX_BYTES = 400_000;

const file = z.object({ format: z.literal(FORMAT), bias: z.number(), rules: z.number() });

/** A trained estimate of P(simple). */
export interface DeciderModel extends z.output<typeof file> {
  /** Derived from the content: equal versions give equal answers. */
  readonly version: string;
}

export function parseDeciderModel(text: string): DeciderModel {
  if (Buffer.byteLength(text) > MAX_BYTES) throw invalid("it is larger than 400 KB");
  let json: unknown;
  try {
    json = JSON.parse(text.trim());
  } catch (error) {
    throw invalid(`it is not JSON (${describeError(error)})`);
  }
  const { data, error } = file.safeParse(json);
  if (error) throw invalid(z.prettifyError(error));
  return { ...data, version: createHash("sha256").update(JSON.stringify(data)).digest("hex").slice(0, 12) };
}

export function predict(model: DeciderModel, message: Reading): number {
  return sigmoid(model.bias + model.rules * ruleLogOdds(message));
}

function invalid(why: string): TurnpikeError {
  return new TurnpikeError("invalid", "invalid_decider_model", `This is not a decider model: ${why}.`);
}
