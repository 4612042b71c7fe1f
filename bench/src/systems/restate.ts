import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { request } from "undici";
import { httpClient } from "../http-client.ts";
import { loopback } from "../rig.ts";
import type { System } from "../system.ts";
import { install, peerDir, startApp } from "./peer.ts";

/** Everything optional that costs CPU is off. The log's fsync stays on. */
const config = (partitions: number, ports: Record<"node" | "admin" | "ingress", number>) => `
listen-mode = "tcp"
bind-address = "127.0.0.1:${ports.node}"
advertised-host = "127.0.0.1"
default-num-partitions = ${partitions}
default-journal-retention = "0s"
disable-telemetry = true
disable-prometheus = true
log-filter = "warn"
rocksdb-perf-level = "disable"

[admin]
bind-address = "127.0.0.1:${ports.admin}"
disable-web-ui = true

[ingress]
bind-address = "127.0.0.1:${ports.ingress}"

[networking]
disable-compression = true

[worker.storage]
rocksdb-disable-statistics = true

[log-server]
rocksdb-disable-statistics = true
rocksdb-disable-wal-fsync = false
`;

// The binary is run directly, because the package's launcher would add a Node process to the measurement.
const server = join(
  peerDir("restate"),
  `node_modules/@restatedev/restate-server-linux-${process.arch}/bin/restate-server`,
);

export const restate: System = {
  name: "restate",
  serves: ["turns"],
  prepare: () => install("restate"),
  async start(setting) {
    const { rig, options } = setting;
    const ports = { node: await rig.freePort(), admin: await rig.freePort(), ingress: await rig.freePort() };
    const file = join(rig.dir, "restate.toml");
    writeFileSync(file, config(options["restate-partitions"], ports));
    rig.spawn("restate-server", server, ["--config-file", file, "--base-dir", join(rig.dir, "restate")]);

    const endpointPort = await rig.freePort();
    const more = { endpointPort, ingressOrigin: loopback(ports.ingress) };
    const origin = await startApp(setting, "restate", more, { RESTATE_LOGGING: "WARN" });
    await rig.ready(`${loopback(ports.admin)}/deployments`);
    const { statusCode, body } = await request(`${loopback(ports.admin)}/deployments`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ uri: loopback(endpointPort) }),
    });
    const answer = await body.text();
    if (statusCode >= 300) throw new Error(`Restate did not register the app: ${answer}`);
    await rig.ready(`${loopback(ports.ingress)}/restate/health`);
    return { client: httpClient(rig, { origin }) };
  },
};
