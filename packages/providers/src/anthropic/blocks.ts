import { CallIds } from "../call-ids.ts";

/** A content block, with the fields that Turnpike reads. */
export type Block = {
  type: string;
  text?: string;
  thinking?: string;
  signature?: string;
  data?: string;
  id?: string;
  name?: string;
  input?: object;
  tool_use_id?: string;
  [other: string]: unknown;
};

export type WireMessage = { role: string; content: Block[] };

/** The prefix of a redacted thinking block's signature. The rest of the signature is the block's data. */
export const redacted = "redacted:";

export const callIds = () => new CallIds(/^[\w-]+$/);
