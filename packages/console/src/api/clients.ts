import { clientOver, type Definition, type Post } from "@turnpike/client/core";
import { AgentServiceDefinition } from "@turnpike/contracts/agent_service";
import { ApprovalServiceDefinition } from "@turnpike/contracts/approval_service";
import { ChannelServiceDefinition } from "@turnpike/contracts/channel_service";
import { ConsoleServiceDefinition } from "@turnpike/contracts/console_service";
import { EvalServiceDefinition } from "@turnpike/contracts/eval_service";
import { EvidenceServiceDefinition } from "@turnpike/contracts/evidence_service";
import { KeyServiceDefinition } from "@turnpike/contracts/key_service";
import { PairServiceDefinition } from "@turnpike/contracts/pair_service";
import { PersonServiceDefinition } from "@turnpike/contracts/person_service";
import { PlanServiceDefinition } from "@turnpike/contracts/plan_service";
import { ProofServiceDefinition } from "@turnpike/contracts/proof_service";
import { SessionServiceDefinition } from "@turnpike/contracts/session_service";
import { TaskServiceDefinition } from "@turnpike/contracts/task_service";
import { TenantServiceDefinition } from "@turnpike/contracts/tenant";
import { savedOpener } from "./credentials.ts";

const post: Post = async (url, request) => {
  const { status, body } = await fetch(url, { ...request, method: "POST" });
  return { status, text: textOf(body ?? new Blob().stream()) };
};

/** Yields a response body as text. It uses a reader, because Safari cannot iterate over a ReadableStream. */
async function* textOf(body: ReadableStream<Uint8Array<ArrayBuffer>>): AsyncGenerator<string> {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
  } finally {
    await reader.cancel();
  }
}

/** Creates the API clients. They use the key that `opener` opens, or without one the person's cookie. */
export function clientsOf(opener: string) {
  const connection = { url: location.origin, key: opener };
  const client = <D extends Definition>(definition: D) => clientOver(post, definition, connection);
  return {
    console: client(ConsoleServiceDefinition),
    sessions: client(SessionServiceDefinition),
    approvals: client(ApprovalServiceDefinition),
    tasks: client(TaskServiceDefinition),
    channels: client(ChannelServiceDefinition),
    keys: client(KeyServiceDefinition),
    people: client(PersonServiceDefinition),
    plans: client(PlanServiceDefinition),
    tenants: client(TenantServiceDefinition),
    agents: client(AgentServiceDefinition),
    evidence: client(EvidenceServiceDefinition),
    evals: client(EvalServiceDefinition),
    proofs: client(ProofServiceDefinition),
    pairs: client(PairServiceDefinition),
  };
}

export const api = () => clientsOf(savedOpener());
