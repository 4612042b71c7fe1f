import type { Node } from "@turnpike/contracts/node";
import type {
  GetBranchRequest,
  GetTreeRequest,
  ListSessionsRequest,
  ListSessionsResponse,
  NodePage,
} from "@turnpike/contracts/session_view";
import type { Address } from "@turnpike/log";
import type { ServiceContext } from "@turnpike/service";
import { readBranch, readPath, readTree } from "./nodes.ts";
import { Reader } from "./reader.ts";
import { listSessions } from "./sessions.ts";

/**
 * What Postgres knows of the log. Every read sees the commits that were stored before it began. It throws
 * `unavailable` if Postgres is down, or if the projector does not get that far within a few seconds.
 */
export interface Projections {
  list(tenant: string, request: ListSessionsRequest): Promise<ListSessionsResponse>;
  tree(tenant: string, request: GetTreeRequest): Promise<NodePage>;
  branch(tenant: string, request: GetBranchRequest): Promise<NodePage>;
  /** The nodes from a root to this one. */
  path(address: Address, nodeId: string): Promise<Node[]>;
  close(): Promise<void>;
}

/** Connects at the first read. */
export function openProjections(context: ServiceContext): Projections {
  const reader = new Reader(context);
  return {
    list: (tenant, request) => reader.read((sql) => listSessions(sql, tenant, request)),
    tree: (tenant, request) => reader.read((sql) => readTree(sql, tenant, request)),
    branch: (tenant, request) => reader.read((sql) => readBranch(sql, tenant, request)),
    path: (address, nodeId) => reader.read((sql) => readPath(sql, address, nodeId)),
    close: () => reader.close(),
  };
}
