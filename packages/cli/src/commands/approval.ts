import { ApprovalServiceDefinition } from "@turnpike/contracts/approval_service";
import { Outcome } from "@turnpike/contracts/session_service";
import { Command } from "commander";
import { api } from "../connection.ts";
import { type JsonOption, print, resultCommand } from "../output.ts";

export function command(): Command {
  return new Command("approval")
    .description("answer the calls that wait for a person")
    .addCommand(answerCommand("approve", "let a call run", true))
    .addCommand(answerCommand("deny", "refuse a call; the model reads the comment", false));
}

function answerCommand(name: string, description: string, approved: boolean): Command {
  return resultCommand(name, description)
    .argument("<id>")
    .argument("[comment...]")
    .action(async (id: string, words: string[], options: JsonOption) => {
      const outcome = await api(ApprovalServiceDefinition).answer({ id, approved, comment: words.join(" ") });
      print(options, Outcome.toJSON(outcome), () => outcome.text);
    });
}
