// One process hands a message over, and another one fetches the answer later.
import { Turnpike } from "turnpike/client";

const { sessions } = new Turnpike();
// With a key of your own, even a rerun of this program sends the message only once.
const accepted = await sessions.send({ session: "order-1042", text: "Summarise it.", idempotencyKey: "summary-1" });
const ticket = JSON.stringify(accepted);

for await (const { kind } of sessions.watch(JSON.parse(ticket))) {
  if (kind?.$case === "outcome") console.log(kind.value.failure?.message ?? kind.value.text);
}
