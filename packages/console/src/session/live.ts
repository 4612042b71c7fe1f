import type { Outline } from "@turnpike/contracts/console_service";
import { type Event, Status } from "@turnpike/contracts/event";
import { Role } from "@turnpike/contracts/message";
import type { Node } from "@turnpike/contracts/node";
import { textOf } from "@turnpike/contracts/parts";
import type { Update } from "@turnpike/contracts/session_service";
import { type ParentMap, treeOf } from "./tree.ts";

/** The page's state of a session: its outline, plus the updates that the watch has delivered since. */
export interface LiveSession {
  readonly tree: ParentMap;
  readonly leafId: string;
  /** The nodes whose content has been fetched, by id. */
  readonly nodes: ReadonlyMap<string, Node>;
  /** The running step's text so far. */
  readonly text: string;
  /** Messages that are queued behind the running turn. */
  readonly waiting: readonly { id: string; text: string }[];
  /** Replies since the last turn began that are not part of the conversation, such as command output or a failure. */
  readonly remarks: readonly { id: string; text: string; failed: boolean }[];
  /** How many commits the watch has delivered. Queries that depend on the log refetch when this rises. */
  readonly commits: number;
}

export type LiveEvent = NonNullable<Update["kind"]> | { $case: "read"; value: readonly Node[] } | { $case: "resumed" };

/** Returns the initial live state for a session's outline. */
export function liveOf(outline: Outline): LiveSession {
  const leafId = outline.session?.leafId ?? "";
  return { tree: treeOf(outline), leafId, nodes: new Map(), text: "", waiting: [], remarks: [], commits: 0 };
}

export function applyLiveEvent(live: LiveSession, news: LiveEvent): LiveSession {
  switch (news.$case) {
    case "read":
      return { ...live, nodes: withNodes(live, news.value) };
    // A resumed watch sends the running step's text again from its start.
    case "resumed":
      return { ...live, text: "" };
    case "text":
      return { ...live, text: live.text + news.value };
    case "discard":
      return { ...live, text: live.text.slice(0, Math.max(0, live.text.length - news.value.length)) };
    case "events":
      return news.value.events.reduce(evolve, { ...live, commits: live.commits + 1 });
    default:
      return live;
  }
}

function evolve(live: LiveSession, { kind }: Event): LiveSession {
  const notWaiting = (messageId: string) => live.waiting.filter(({ id }) => id !== messageId);
  switch (kind?.$case) {
    case "nodeAdded": {
      const { id, parentId, message, messageId } = kind.value;
      return {
        ...live,
        tree: live.tree.has(id) ? live.tree : new Map(live.tree).set(id, live.tree.has(parentId) ? parentId : ""),
        leafId: id,
        nodes: withNodes(live, [kind.value]),
        text: message?.role === Role.ASSISTANT ? "" : live.text,
        waiting: notWaiting(messageId),
      };
    }
    case "branchActivated":
      return { ...live, leafId: kind.value.branch?.leafId ?? "" };
    case "turnStarted":
      return { ...live, remarks: [] };
    case "messageAdmitted": {
      const { messageId: id, waiting } = kind.value;
      return waiting ? { ...live, waiting: [...notWaiting(id), { id, text: textOf(waiting.parts) }] } : live;
    }
    case "messageEnded": {
      const { messageId: id, status, failure, text } = kind.value;
      const remark = {
        id,
        text: failure?.message ?? text,
        failed: status === Status.FAILED || status === Status.REFUSED,
      };
      const remarks = remark.text ? [...live.remarks.filter((earlier) => earlier.id !== id), remark] : live.remarks;
      return { ...live, waiting: notWaiting(id), remarks };
    }
    default:
      return live;
  }
}

function withNodes({ nodes }: LiveSession, more: readonly Node[]): LiveSession["nodes"] {
  return new Map([...nodes, ...more.map((node) => [node.id, node] as const)]);
}
