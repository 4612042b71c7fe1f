// Two messages in one session. Turnpike keeps the history.
import { Turnpike } from "turnpike/client";

const turnpike = new Turnpike();
for (const text of ["Hello!", "What time is it?"]) {
  const answer = await turnpike.ask({ session: "example", text });
  console.log(`${answer.model}: ${answer.text}`);
}
