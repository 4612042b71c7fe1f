import { z } from "zod";
import { defineTool } from "../tool.ts";
import { NOTE_CHARS, pageEnd, readOn, readWhole } from "./store.ts";

export const readResult = defineTool({
  name: "read_result",
  description: "Reads more of a tool result that was too long to show whole. That result gives the id.",
  parameters: {
    id: z.string().regex(/^[\da-f]{12}$/),
    offset: z.int().nonnegative().default(0).describe("The first character to read."),
  },
  readOnly: true,
  local: true,
  async run({ id, offset }, context) {
    const text = await readWhole(id, context);
    if (offset >= text.length) throw new Error(`The result has only ${text.length} characters.`);
    const end = pageEnd(text, offset + context.agent.tools.maxResultChars - NOTE_CHARS);
    const page = text.slice(offset, end);
    return end === text.length ? page : `${page}\n[${text.length - end} characters follow. ${readOn(id, end)}]`;
  },
});
