import { Role } from "@turnpike/contracts/message";
import type { Node } from "@turnpike/contracts/node";
import { callsOf, resultsOf, textOf } from "@turnpike/contracts/parts";
import { Bot, Layers, User, Wrench } from "lucide-react";
import type { Tone } from "../ui/marks.tsx";

/** Shows a node's speaker and first words. `tone` is the colour of the group that answered. */
export function NodeSummary({ node: { message, model, sender }, tone }: { node: Node; tone: Tone }) {
  const parts = message?.parts ?? [];
  const calls = callsOf(parts).map(({ name }) => name);
  const text =
    textOf(resultsOf(parts)[0]?.parts ?? parts) || (calls.length > 0 ? `Calls ${calls.join(", ")}` : "No text");
  const [Icon, speaker] = (
    {
      [Role.UNSPECIFIED]: [Bot, ""],
      [Role.USER]: [User, sender?.name || "User"],
      [Role.ASSISTANT]: [Bot, model || "Assistant"],
      [Role.TOOL]: [Wrench, "Tool result"],
      [Role.SYSTEM]: [Layers, "Summary"],
    } as const
  )[message?.role ?? Role.UNSPECIFIED];
  return (
    <>
      <span className={`avatar ${tone}`}>
        <Icon />
      </span>
      <span className="words">
        <span className="muted small clip">{tone === "plain" ? speaker : `${speaker} · ${tone}`}</span>
        <span className="clip">{text.slice(0, 120)}</span>
      </span>
    </>
  );
}
