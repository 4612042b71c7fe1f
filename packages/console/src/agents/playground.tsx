import type { AgentInfo } from "@turnpike/contracts/agent_service";
import type { Outline } from "@turnpike/contracts/console_service";
import { FlaskConical, RotateCcw } from "lucide-react";
import { Link } from "wouter";
import { useProfile } from "../api/profile.ts";
import { type ComposedMessage, Composer } from "../session/composer.tsx";
import { Conversation } from "../session/conversation.tsx";
import { startSession, useOutline, useSession } from "../session/use-session.ts";
import { agentHref } from "../ui/address.ts";
import { Empty, Loaded, Notice } from "../ui/states.tsx";
import { PublishButton } from "../versions/publish.tsx";
import { hasUnsaved, unsavedKey, useUnsaved } from "../versions/use-unsaved.ts";

/** A chat with the agent's saved draft, in a session of its own. Each message runs on the draft as it is then. */
export function Playground({ agent }: { agent: AgentInfo }) {
  const { name, own, draft, active } = agent;
  const profile = useProfile();
  // The chat is still there after a visit to the settings.
  const [sessionId, setSessionId] = useUnsaved<string>(unsavedKey(profile, "playground", name));
  const start = async (message: ComposedMessage) =>
    setSessionId(await startSession({ agent: name, draft: own, ...message }));
  if (!draft && !active) return <Empty icon={FlaskConical} title="This agent has no draft and no active version" />;

  const isEdited = hasUnsaved(unsavedKey(profile, "agent", name));
  const problem = draft?.problems[0];
  const actions = (
    <div className="row wrap">
      {sessionId && (
        <button type="button" className="button" onClick={() => setSessionId(undefined)}>
          <RotateCcw /> Start again
        </button>
      )}
      {draft && (
        <Link href="/evals" className="button">
          Regression sets
        </Link>
      )}
      {draft && <PublishButton noun="agent" info={agent} isBlocked={isEdited} />}
    </div>
  );
  return (
    <>
      <Notice tone={isEdited || problem ? "warn" : "plain"} icon={FlaskConical} actions={actions}>
        {draft ? "You are talking to the saved draft." : `There is no draft, so this is version ${active?.number}.`}{" "}
        {isEdited && <Link href={agentHref(name)}>Your edits are not saved yet. </Link>}
        {problem ? `It has a problem: ${problem}` : "Its tools really run, and its calls are charged."}
      </Notice>
      {sessionId ? (
        <Chat key={sessionId} sessionId={sessionId} />
      ) : (
        <div className="scroller padded">
          <div className="stack narrow">
            <Composer send={start} />
          </div>
        </div>
      )}
    </>
  );
}

function Chat({ sessionId }: { sessionId: string }) {
  return <Loaded query={useOutline(sessionId)}>{(outline) => <OpenChat outline={outline} />}</Loaded>;
}

function OpenChat({ outline }: { outline: Outline }) {
  const session = useSession(outline);
  return (
    <>
      {session.lost && (
        <Notice tone="warn">Live updates are paused, and resume by themselves. {session.lost.message}</Notice>
      )}
      <Conversation session={session} />
    </>
  );
}
