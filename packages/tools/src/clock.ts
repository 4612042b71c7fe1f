import type { BuiltInTool } from "./tool.ts";

export const clock: BuiltInTool = {
  definition: {
    name: "clock",
    description: "Returns the current date and time in UTC, in ISO 8601.",
    parameters: JSON.stringify({ type: "object", properties: {} }),
  },
  readOnly: true,
  run: async () => new Date().toISOString(),
};
