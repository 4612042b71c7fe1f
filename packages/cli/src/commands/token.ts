import type { Command } from "commander";
import { accessToken } from "../access-token.ts";
import { type JsonOption, print, withJson } from "../output.ts";

export function define(command: Command): Command {
  return withJson(command).action(async (options: JsonOption) => {
    const token = await accessToken(process.env.TURNPIKE_URL);
    print(options, { token }, () => token);
  });
}
