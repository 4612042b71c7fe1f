import { once } from "node:events";
import { Client as Channel, credentials, Metadata } from "@grpc/grpc-js";
import { Status } from "@turnpike/contracts/event";
import { type Outcome, SendRequest, SessionServiceDefinition, Update } from "@turnpike/contracts/session_service";
import { ListSessionsRequest, ListSessionsResponse } from "@turnpike/contracts/session_view";
import { type Client, replyTimeoutMs } from "./driver.ts";
import type { Rig } from "./rig.ts";

export type SessionService = {
  chatWith(agent: string): Client;
  /** The names of the most recently active sessions, as the projections have them. */
  recentSessions(): Promise<string[]>;
};

const pathOf = (method: string) => `/${SessionServiceDefinition.fullName}/${method}`;
const toBuffer = (writer: { finish(): Uint8Array }) => Buffer.from(writer.finish());
const options = () => ({ deadline: Date.now() + replyTimeoutMs });

export function sessionService(rig: Rig, port: number, key: string): SessionService {
  const channel = new Channel(`127.0.0.1:${port}`, credentials.createInsecure(), { "grpc.enable_http_proxy": 0 });
  rig.defer(() => channel.close());
  const metadata = Metadata.fromHttp2Headers({ authorization: `Bearer ${key}` });

  return {
    chatWith:
      (agent) =>
      (session) =>
      async ({ text, idempotencyKey, onText }) => {
        const request = SendRequest.encode(SendRequest.create({ agent, session, text, idempotencyKey }));
        const call = channel.makeServerStreamRequest(
          pathOf("Chat"),
          toBuffer,
          Update.decode,
          request,
          metadata,
          options(),
        );
        let outcome: Outcome | undefined;
        call.on("data", ({ kind }: Update) => {
          if (kind?.$case === "text") onText(kind.value);
          if (kind?.$case === "outcome") outcome = kind.value;
        });
        await once(call, "end");
        if (outcome?.status !== Status.COMPLETED) throw new Error(`The turn ended with ${JSON.stringify(outcome)}.`);
      },

    recentSessions: () =>
      new Promise((resolve, reject) => {
        const request = ListSessionsRequest.encode(ListSessionsRequest.create({ limit: 10 }));
        const { decode } = ListSessionsResponse;
        channel.makeUnaryRequest(pathOf("List"), toBuffer, decode, request, metadata, options(), (error, page) =>
          page ? resolve(page.sessions.map(({ name }) => name)) : reject(error),
        );
      }),
  };
}
