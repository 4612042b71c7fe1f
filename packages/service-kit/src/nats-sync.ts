import { describeCause } from "@turnpike/contracts/error";
import { Gauge } from "prom-client";
import type { ServiceContext } from "./service.ts";

const TIMEOUT_MS = 2000;

export interface SyncReport {
  /** Undefined when that could not be learned. */
  readonly syncs: boolean | undefined;
  readonly text: string;
}

export const SYNCS: SyncReport = { syncs: true, text: "NATS syncs every write." };

/**
 * Checks whether NATS has every write on disk before it acknowledges it. Only a server's monitoring port reports that,
 * so this takes the servers' monitoring addresses, separated by commas.
 */
export async function checkNatsSync(monitorUrls: string | undefined): Promise<SyncReport> {
  if (!monitorUrls) {
    const text = `Cannot tell whether NATS syncs, and by default it does not. Give it "sync_interval: always", and set NATS_MONITOR_URL to its monitoring address.`;
    return { syncs: undefined, text };
  }
  const reports = await Promise.all(monitorUrls.split(",").map((url) => checkServer(url.trim())));
  const worst = reports.find(({ syncs }) => syncs === false) ?? reports.find(({ syncs }) => !syncs);
  return worst ?? SYNCS;
}

/** Logs the report unless NATS syncs, and exposes it as a metric for alerts. */
export function reportNatsSync({ logger, metrics }: ServiceContext, { syncs, text }: SyncReport): void {
  if (!syncs) logger[syncs === false ? "error" : "warn"](text);
  if (syncs === undefined) return;
  const help = "Whether NATS synced every write when this process started. Absent if that is not known.";
  new Gauge({ name: "turnpike_nats_syncs", help, registers: [metrics] }).set(Number(syncs));
}

async function checkServer(address: string): Promise<SyncReport> {
  type Varz = { jetstream?: { config?: { sync_always?: boolean } } };
  const url = URL.parse("/varz", address.includes("://") ? address : `http://${address}`);
  try {
    if (!url) throw new Error("NATS_MONITOR_URL must look like http://host:8222");
    const response = await fetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS) });
    if (!response.ok) throw new Error(`HTTP ${response.status} from ${url.host}`);
    const settings = ((await response.json()) as Varz).jetstream?.config;
    if (!settings) throw new Error(`${url.host} reports no JetStream`);
    if (settings.sync_always) return SYNCS;
    const text = `NATS at ${url.host} does not sync, so a power cut can lose accepted messages. Put "sync_interval: always" in its jetstream block.`;
    return { syncs: false, text };
  } catch (error) {
    return {
      syncs: undefined,
      text: `Cannot tell whether NATS syncs: ${describeCause(error)}.`,
    };
  }
}
