// An answer as it is written. Restart Turnpike meanwhile, and the loop goes on.
import { Turnpike } from "turnpike/client";

let answer = "";
for await (const { kind } of new Turnpike().sessions.chat({ text: "Tell me about toll roads." })) {
  if (kind?.$case === "text") answer += kind.value;
  else if (kind?.$case === "discard") answer = answer.slice(0, -kind.value.length);
  else continue;
  console.log(answer);
}
