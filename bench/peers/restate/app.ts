import { createServer } from "node:http2";
import { createEndpointHandler, type ObjectContext, object } from "@restatedev/restate-sdk";
import { Pool } from "undici";
import { type Message, runTurn } from "../agent.ts";
import { serveTurns, type Turn } from "../front.ts";
import { readSettings } from "../settings.ts";

const { endpointPort, ingressOrigin } = readSettings<{ endpointPort: number; ingressOrigin: string }>();

const sessions = object({
  name: "session",
  handlers: {
    async turn(ctx: ObjectContext, turn: Turn) {
      const history = (await ctx.get<Message[]>("history")) ?? [];
      const added = await runTurn(
        turn,
        async () => history,
        (name, work) => ctx.run(name, work),
      );
      ctx.set("history", [...history, ...added]);
      // Restate returns this result to a repeated request with the same idempotency key.
      return added.at(-1)?.content;
    },
  },
});

createServer(createEndpointHandler({ services: [sessions] })).listen(endpointPort, "127.0.0.1");

const ingress = new Pool(ingressOrigin);

serveTurns(async (turn) => {
  const { statusCode, body } = await ingress.request({
    method: "POST",
    path: `/session/${turn.session}/turn`,
    headers: { "content-type": "application/json", "idempotency-key": turn.key },
    body: JSON.stringify(turn),
  });
  const answer = await body.text();
  if (statusCode !== 200) throw new Error(`Restate answered ${statusCode}: ${answer}`);
});
