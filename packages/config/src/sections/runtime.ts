import { count, section } from "../shapes.ts";

export const runtime = section({
  /** How long a silent replica keeps its work before another takes over. */
  leaseMs: count.min(500).default(1500),
  /** Sessions that one turn-runner works on at once, and so its model calls. */
  maxTurnsPerReplica: count.default(10_000),
  /** Messages that are accepted and not yet answered, over all replicas. One tenant can have half of them. */
  maxQueued: count.min(2).default(100_000),
  /** Requests and streams that one ingress has open. One tenant can have half of them. */
  maxRequestsPerReplica: count.min(2).default(20_000),
  /** The size of those requests' bodies together. One tenant can have about half, which must hold the largest body. */
  maxBodyMbPerReplica: count.min(128).default(192),
  /** Copies of each stream. Use 3 on a NATS cluster. */
  streamReplicas: count.max(5).default(1),
}).prefault({});
