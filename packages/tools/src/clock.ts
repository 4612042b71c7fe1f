import { defineTool } from "./tool.ts";

export const clock = defineTool({
  name: "clock",
  description: "Returns the current date and time in UTC, in ISO 8601.",
  parameters: {},
  readOnly: true,
  local: true,
  run: async () => new Date().toISOString(),
});
