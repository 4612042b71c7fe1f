import type { Conversion } from "./conversion.ts";
import type { Setting } from "./setting.ts";

export function convertMcpServers(root: Setting, conversion: Conversion): void {
  for (const source of root.at("mcp").at("servers").children()) {
    const take = (key: string) => source.at(key).take();
    const server = {
      ...{ command: take("command"), args: take("args"), env: take("env") },
      cwd: take("cwd") ?? take("workingDirectory"),
      ...{ url: take("url"), headers: take("headers") },
      connectTimeoutMs: take("connectionTimeoutMs"),
    };
    const transport = take("transport");
    if (take("enabled") === false) conversion.refuse(source, "it is turned off");
    else if (take("auth")) conversion.refuse(source, 'there is no OAuth for MCP; give it a token in "headers"');
    else if (server.url && transport !== "streamable-http") {
      conversion.refuse(source, 'it is set up for SSE; if it also speaks streamable HTTP, add that "url" by hand');
    } else conversion.offer(source, { mcpServers: { ...conversion.config.mcpServers, [source.key]: server } });
  }
}
