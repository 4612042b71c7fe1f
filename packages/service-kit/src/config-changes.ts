import { isDeepStrictEqual } from "node:util";
import type { Config, Reloading } from "@turnpike/config";
import { describeError } from "@turnpike/contracts/error";
import { Gauge } from "prom-client";
import type { ServiceContext } from "./service.ts";

/** The settings that a process reads only at start-up, so that changing them needs a restart. */
function fixedAtStart({ channels, runtime: { leaseMs, maxTurnsPerReplica, streamReplicas } }: Config) {
  return Object.entries({
    channels,
    "runtime.leaseMs": leaseMs,
    "runtime.maxTurnsPerReplica": maxTurnsPerReplica,
    "runtime.streamReplicas": streamReplicas,
  });
}

/** Logs whether each edit of the config file was applied or refused, reports that in a metric, and tells the services. */
export function reportConfigChanges({ logger, metrics, reloads }: ServiceContext, config: Reloading<Config>): void {
  const help = "Whether the config file is the one in force. It is 0 after an edit that was refused.";
  const inForce = new Gauge({ name: "turnpike_config_in_force", help, registers: [metrics] });
  const atStart = new Map(fixedAtStart(config.current()));
  inForce.set(1);
  config.on("fault", (error) => {
    inForce.set(0);
    logger.error(`The running config stays in force. ${describeError(error)}`);
  });
  config.on("change", (now, before) => {
    inForce.set(1);
    const waiting = fixedAtStart(now).filter(([name, value]) => !isDeepStrictEqual(value, atStart.get(name)));
    const notes = waiting.map(([name]) => `The edit of ${name} waits for a restart.`);
    if (!isDeepStrictEqual(now.plans, before.plans)) notes.push('Edits to plans wait for "turnpike plan publish".');
    logger.warn(["Reloaded the config.", ...notes].join(" "));
    reloads.emit("reload");
  });
}
