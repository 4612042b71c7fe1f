import type { Command } from "commander";
import { accessToken } from "../access-token.ts";
import { type JsonOption, print, resultCommand } from "../output.ts";

export function command(): Command {
  return resultCommand("token", "print a token of your sign-in, for other tools to send in place of an API key").action(
    async (options: JsonOption) => {
      const token = await accessToken(process.env.TURNPIKE_URL);
      print(options, { token }, () => token);
    },
  );
}
