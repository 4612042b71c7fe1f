import { useMutation } from "@tanstack/react-query";
import { GitBranch, MessagesSquare } from "lucide-react";
import { useLayoutEffect, useMemo, useRef, useState } from "react";
import { api } from "../api/clients.ts";
import { useProfile } from "../api/profile.ts";
import { completed } from "../api/queries.ts";
import { useParameter } from "../ui/address.ts";
import { counted } from "../ui/format.ts";
import { Empty, Loading, Notice, Problem } from "../ui/states.tsx";
import { Composer } from "./composer.tsx";
import { exchangesOf } from "./exchanges.ts";
import { LiveTail } from "./live-tail.tsx";
import { Messages } from "./messages.tsx";
import { StageCard } from "./stage-card.tsx";
import { branchThrough, childrenIn } from "./tree.ts";
import { type OpenSession, useNodes, useStages } from "./use-session.ts";

/** A long branch is shown a part at a time. These count nodes. */
const STEP = 40;
const MOST_SHOWN = 400;
/** A reader this near the end is following it. */
const FOLLOW_PX = 80;

export function Conversation({ session }: { session: OpenSession }) {
  const { sessionId, tree, leafId, info, activity } = session;
  const { mayWrite } = useProfile();
  const [node, setNode] = useParameter("node");
  const branch = useMemo(() => branchThrough(tree, node, leafId), [tree, node, leafId]);
  const isActive = (branch.at(-1) ?? "") === leafId;
  const mayChat = mayWrite && info.agent !== "";
  const activate = useMutation({
    mutationFn: () => completed(api().sessions.activate({ sessionId, nodeId: branch.at(-1) })),
    onSuccess: () => setNode(""),
  });
  return (
    <>
      <h2 className="routing-title">Routing timeline</h2>
      <Branch key={node} session={session} branch={branch} focus={node} isActive={isActive} mayChat={mayChat} />
      <div className="dock">
        <Problem error={activate.error} />
        {isActive && mayChat && (
          <Composer
            send={(message) =>
              api()
                .sessions.send({ sessionId, ...message })
                .then(() => setNode(""))
            }
            stop={activity?.doing || session.text ? () => completed(api().sessions.stop({ sessionId })) : undefined}
          />
        )}
        {!isActive && (
          <Notice
            icon={GitBranch}
            actions={
              <>
                <button type="button" className="button" onClick={() => setNode("")}>
                  Show the active one
                </button>
                {mayChat && (
                  <button type="button" className="button main" onClick={() => activate.mutate()}>
                    Continue here
                  </button>
                )}
              </>
            }
          >
            This is not the active branch.
          </Notice>
        )}
      </div>
    </>
  );
}

interface BranchProps {
  session: OpenSession;
  branch: readonly string[];
  /** The node to start at, or else the end. */
  focus: string;
  isActive: boolean;
  mayChat: boolean;
}

function Branch({ session, branch, focus, isActive, mayChat }: BranchProps) {
  const { start, end, showEarlier, showLater } = useWindow(branch, focus);
  const ids = useMemo(() => branch.slice(start, end), [branch, start, end]);
  const reading = useNodes(session, ids);
  const evidence = useStages(session, ids);
  const siblings = useMemo(() => childrenIn(session.tree), [session.tree]);
  const isLive = isActive && end === branch.length;
  const isRunning = isLive && Boolean(session.activity?.doing);
  const exchanges = useMemo(() => {
    const nodes = ids.flatMap((id) => session.nodes.get(id) ?? []);
    return exchangesOf(nodes, evidence.data?.stages ?? [], isRunning);
  }, [ids, session.nodes, evidence.data, isRunning]);
  const scroller = useScrolling(branch.includes(focus), !reading.isFetching && !evidence.isPending);

  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <section className="scroller" aria-label="Conversation and routing timeline" tabIndex={0} {...scroller}>
      <div className="exchanges">
        <Problem error={reading.error} retry={reading.refetch} />
        <Problem error={evidence.error} retry={evidence.refetch} />
        {start > 0 && (
          <button type="button" className="button centred" onClick={showEarlier}>
            Show earlier ({counted(start, "node")})
          </button>
        )}
        {branch.length === 0 && (
          <Empty icon={MessagesSquare} title="This branch is empty">
            {session.info.agent
              ? "The next message starts it. The tree keeps whatever came before."
              : "No text is stored. Its stages are under All stages."}
          </Empty>
        )}
        {exchanges.length === 0 && reading.isFetching && <Loading />}
        {exchanges.map(({ nodes, stages }, index) => (
          <article key={nodes[0]?.id} className="exchange">
            <div className="messages">
              <Messages sessionId={session.sessionId} {...{ nodes, siblings, focus, mayChat }} />
              {isLive && index === exchanges.length - 1 && <LiveTail session={session} />}
            </div>
            <div className="routing">
              {stages.map((stage) => (
                <StageCard key={stage.stage} sessionId={session.sessionId} evidence={stage} />
              ))}
            </div>
          </article>
        ))}
        {isLive && branch.length === 0 && <LiveTail session={session} />}
        {end < branch.length && (
          <button type="button" className="button centred" onClick={showLater}>
            Show later ({counted(branch.length - end, "node")})
          </button>
        )}
      </div>
    </section>
  );
}

/** The part of a branch that is shown. One that reaches the end grows with the branch. */
function useWindow(branch: readonly string[], focus: string) {
  const [wanted, setWanted] = useState(() => {
    const at = branch.indexOf(focus);
    if (at < 0 || at + STEP >= branch.length) return { start: (at < 0 ? branch.length : at) - STEP, end: Infinity };
    return { start: at - STEP, end: at + STEP };
  });
  const end = Math.min(wanted.end, branch.length);
  const start = Math.max(0, Math.min(wanted.start, end - STEP), end - MOST_SHOWN);
  const show = (start: number, end: number) => setWanted({ start, end: end < branch.length ? end : Infinity });
  return {
    start,
    end,
    showEarlier: () => show(start - STEP, Math.min(end, start - STEP + MOST_SHOWN)),
    showLater: () => show(start, end + STEP),
  };
}

/** Goes to the focused node once it is drawn, and otherwise stays at the end while the reader does. */
function useScrolling(hasFocus: boolean, isDrawn: boolean) {
  const ref = useRef<HTMLElement>(null);
  const place = useRef<"focus" | "end" | "own">(hasFocus ? "focus" : "end");
  useLayoutEffect(() => {
    const element = ref.current;
    if (place.current === "end") element?.scrollTo({ top: element.scrollHeight });
    if (place.current !== "focus" || !isDrawn) return;
    element?.querySelector(".focused")?.scrollIntoView({ block: "center" });
    place.current = "own";
  });
  const lastTop = useRef(0);
  const onScroll = () => {
    const { scrollTop = 0, scrollHeight = 0, clientHeight = 0 } = ref.current ?? {};
    if (scrollHeight - scrollTop - clientHeight < FOLLOW_PX) place.current = "end";
    else if (scrollTop < lastTop.current) place.current = "own";
    lastTop.current = scrollTop;
  };
  return { ref, onScroll };
}
