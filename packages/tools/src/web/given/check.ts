import type { ToolContext } from "../../tool.ts";
import { isOnListedHost } from "./hosts.ts";
import { passagesOf } from "./passages.ts";
import { findGiven } from "./rule.ts";

/** Returns the address that `web_fetch` may open for the one that the model asked for, or throws the refusal. */
export async function allowedAddress(asked: URL, context: ToolContext): Promise<URL> {
  const { agent, job } = context;
  if (isOnListedHost(asked, agent)) return asked;
  const given = await findGiven(asked, passagesOf(context));
  if (given) return given;
  throw new Error(
    "This address was not opened, because no user, instruction, search result or page has given it. " +
      "Use a given address exactly as it is, find the page by searching for words, or ask the user for the link. " +
      (job.agentRef?.own
        ? "A tenant's own agent opens no other address."
        : `To allow any address on this host, the operator can add "${asked.host}" to agents.${job.agent}.tools.fetchHosts.`),
  );
}
