import { useMutation } from "@tanstack/react-query";
import { treeToExport } from "@turnpike/client/nodes";
import { costOf } from "@turnpike/client/units";
import type { Outline } from "@turnpike/contracts/console_service";
import { exportLines } from "@turnpike/importers/tree";
import { Download } from "lucide-react";
import { api } from "../api/clients.ts";
import { AddToSet } from "../evals/add-to-set.tsx";
import { sessionHref, useParameter } from "../ui/address.ts";
import { counted } from "../ui/format.ts";
import { Badge } from "../ui/marks.tsx";
import { Page, Tabs } from "../ui/page.tsx";
import { Loaded, Notice, Problem } from "../ui/states.tsx";
import { ContextMeter } from "./context-meter.tsx";
import { Conversation } from "./conversation.tsx";
import { download } from "./download.ts";
import { StageList } from "./stage-list.tsx";
import { TreePicture } from "./tree-picture.tsx";
import { useOutline, useSession, useStages } from "./use-session.ts";

const PARENT = { href: "/sessions", label: "Sessions" };

const VIEWS = [
  { tab: "", label: "Conversation", View: Conversation },
  { tab: "tree", label: "Tree", View: TreePicture },
  { tab: "stages", label: "All stages", View: StageList },
] as const;

export function SessionPage({ id, tab = "" }: { id: string; tab: string | undefined }) {
  const outline = useOutline(id);
  if (outline.data) return <Opened outline={outline.data} tab={tab} />;
  return (
    <Page title="Session" parent={PARENT}>
      <Loaded query={outline}>{() => null}</Loaded>
    </Page>
  );
}

function Opened({ outline, tab }: { outline: Outline; tab: string }) {
  const session = useSession(outline);
  const { sessionId, activity, lost } = session;
  const { name, agent, conversation, turns, spend } = useStages(session, []).data?.session ?? session.info;
  const [node] = useParameter("node");
  const exporting = useMutation({ mutationFn: () => exportSession(sessionId) });
  const view = VIEWS.find((one) => one.tab === tab) ?? VIEWS[0];
  const tabs = VIEWS.map((one) => ({
    label: one.label,
    href: sessionHref(sessionId, { tab: one.tab, node }),
    current: one === view,
  }));
  return (
    <Page
      fills
      title={name || sessionId}
      parent={PARENT}
      about={
        <>
          <Badge>{agent || "gateway"}</Badge>
          <span>{conversation?.channel || "api"}</span>
          <span>{counted(turns, agent ? "turn" : "stage")}</span>
          <span>{counted(session.tree.size, "node")}</span>
          <span>cost {costOf(spend)}</span>
        </>
      }
      actions={
        <>
          {activity?.context && <ContextMeter {...activity.context} />}
          {agent && <AddToSet sessionId={sessionId} />}
          <button
            type="button"
            className="button export"
            disabled={exporting.isPending}
            onClick={() => exporting.mutate()}
          >
            <Download /> Export
          </button>
        </>
      }
      tabs={<Tabs tabs={tabs} />}
    >
      <Problem error={exporting.error} />
      {lost && <Notice tone="warn">Live updates are paused, and resume by themselves. {lost.message}</Notice>}
      <view.View session={session} />
    </Page>
  );
}

async function exportSession(sessionId: string): Promise<void> {
  const lines = exportLines(await treeToExport(api().sessions, sessionId));
  download(
    `${sessionId}.jsonl`,
    Array.from(lines, (line) => `${line}\n`),
  );
}
