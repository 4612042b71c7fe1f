import { parseConfig } from "@turnpike/config";
import { SessionServiceDefinition } from "@turnpike/contracts/session_service";
import { createChannel, createClient, Status } from "nice-grpc";
import { HealthDefinition } from "nice-grpc-server-health";
import { expect, onTestFinished, test, vi } from "vitest";
import { AdmissionControl } from "./admission.ts";
import { startGrpc } from "./grpc.ts";

vi.mock("./http2-streams.ts", () => ({ currentHttp2Stream: () => undefined }));

test("without their HTTP/2 streams, calls are served, large messages are still limited, and one warning is logged", async () => {
  const warn = vi.fn();
  const config = parseConfig({ runtime: { maxBodyMbPerReplica: 128 } });
  const admission = new AdmissionControl(() => config);
  const { send } = SessionServiceDefinition.methods;
  const definition = { ...SessionServiceDefinition, methods: { send } };
  const handle = () => send.responseType.create({ sessionId: "served" });
  const server = await startGrpc(
    { logger: { warn }, bus: { nats: {} }, ledger: { budgetsUnder: () => [], warningOf() {} } },
    { host: "127.0.0.1", port: 0 },
    {
      services: [{ definition, methods: [{ ...send, key: "send", handle }] }],
      authenticate: async () => ({ tenant: "default" }),
      admission,
      count: () => {},
    },
  );
  const channel = createChannel(`127.0.0.1:${server.port}`);
  onTestFinished(async () => {
    channel.close();
    await server.stop();
  });
  const sessions = createClient(definition, channel);
  const large = { text: "x".repeat(2 ** 20) };

  expect(await createClient(HealthDefinition, channel).check({ service: "" })).toEqual({ status: 1 });
  expect(await sessions.send(large)).toMatchObject({ sessionId: "served" });
  using rival = admission.admit("default", "");
  rival.reserve(64 * 2 ** 20);
  await expect(sessions.send(large)).rejects.toMatchObject({ code: Status.RESOURCE_EXHAUSTED });
  expect(warn).toHaveBeenCalledOnce();
});
