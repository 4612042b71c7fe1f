import type { Table } from "./table.ts";

const session = { tenant: "text", session_id: "text" } as const;
/** A commit's sequence, and a count within the commit. */
const place = { sequence: "int8", position: "int4" } as const;

/** `body` is a Session, and `sequence` is its newest commit's. */
export const sessions = {
  name: "sessions",
  key: session,
  values: { agent: "text", name: "text", sequence: "int8", body: "bytea" },
  rewrite: "replace",
  indexes: ["(tenant, sequence)", "(tenant, agent, sequence)", "(tenant, name, sequence)"],
} as const satisfies Table;

/** `body` is a Node. */
export const nodes = {
  name: "nodes",
  key: { ...session, ...place },
  values: { id: "text", parent_id: "text", body: "bytea" },
  rewrite: "never",
} as const satisfies Table;

export const TABLES: readonly Table[] = [sessions, nodes];
