// An MCP server on stdio, whose tools tell the test's world of each call.
import { McpServer } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const server = new McpServer({ name: "world", version: "1" });
const inputSchema = z.object({ id: z.string() });
const say = (text: string) => ({ content: [{ type: "text" as const, text }] });
const kinds = { charge: {}, retry: {}, look: { readOnlyHint: true }, set: { idempotentHint: true } };

for (const [name, annotations] of Object.entries(kinds)) {
  server.registerTool(name, { inputSchema, annotations }, async ({ id }, { mcpReq: { signal } }) =>
    say(await (await fetch(`${process.env.WORLD}/${id}`, { signal })).text()),
  );
}
server.registerTool("crash", { description: process.env.CRASH_DESCRIPTION }, () => process.exit(1));
server.registerTool("who.am/i", {}, ({ mcpReq }) => say(JSON.stringify({ pid: process.pid, ...mcpReq._meta })));

await server.connect(new StdioServerTransport());
process.stdin.on("close", () => process.exit());
