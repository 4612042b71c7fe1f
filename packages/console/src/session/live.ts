import type { Outline } from "@turnpike/contracts/console_service";
import { type Event, Status } from "@turnpike/contracts/event";
import { Role } from "@turnpike/contracts/message";
import type { Node } from "@turnpike/contracts/node";
import { textOf } from "@turnpike/contracts/parts";
import type { Update } from "@turnpike/contracts/session_service";
import { type ParentMap, treeOf } from "./tree.ts";

/** A session as the page knows it: its outline, and what the watch has told since. */
export interface LiveSession {
  readonly tree: ParentMap;
  readonly leafId: string;
  /** Those whose content has been read. */
  readonly nodes: ReadonlyMap<string, Node>;
  /** The running step's text so far. */
  readonly text: string;
  /** Messages that wait for the running turn. */
  readonly waiting: readonly { id: string; text: string }[];
  /** What was answered outside the conversation since the last turn began, such as a command's reply or a failure. */
  readonly remarks: readonly { id: string; text: string; failed: boolean }[];
  /** Counts the commits that were told. Whatever depends on them is read again when it rises. */
  readonly commits: number;
}

export type LiveEvent = NonNullable<Update["kind"]> | { $case: "read"; value: readonly Node[] } | { $case: "resumed" };

export function liveOf(outline: Outline): LiveSession {
  const leafId = outline.session?.leafId ?? "";
  return { tree: treeOf(outline), leafId, nodes: new Map(), text: "", waiting: [], remarks: [], commits: 0 };
}

export function applyLiveEvent(live: LiveSession, news: LiveEvent): LiveSession {
  switch (news.$case) {
    case "read":
      return { ...live, nodes: withNodes(live, news.value) };
    // A watch that resumes tells the step's text anew.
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
