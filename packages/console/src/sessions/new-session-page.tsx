import { Bot } from "lucide-react";
import { useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { useProfile } from "../api/profile.ts";
import { type ComposedMessage, Composer } from "../session/composer.tsx";
import { startSession } from "../session/use-session.ts";
import { sessionHref } from "../ui/address.ts";
import { Select } from "../ui/controls.tsx";
import { Page } from "../ui/page.tsx";
import { Empty } from "../ui/states.tsx";

export function NewSessionPage() {
  const { agents, mayWrite } = useProfile();
  const [agent, setAgent] = useState(agents[0] ?? "");
  const [session, setSession] = useState("");

  async function start(message: ComposedMessage): Promise<void> {
    navigate(sessionHref(await startSession({ agent, session, ...message })));
  }

  return (
    <Page title="New session" parent={{ href: "/sessions", label: "Sessions" }}>
      {mayWrite && agents.length > 0 ? (
        <div className="card stack narrow">
          <div className="fields">
            <Select label="Agent" options={agents} value={agent} onChange={setAgent} />
            <label className="field">
              Name (optional)
              <input value={session} onChange={({ target }) => setSession(target.value)} />
            </label>
          </div>
          <Composer send={start} />
          <p className="muted small">A name that the agent already has continues that session.</p>
        </div>
      ) : (
        <Empty
          icon={Bot}
          title={mayWrite ? "This key has no agent to talk to" : "A viewer's key cannot send messages"}
        />
      )}
    </Page>
  );
}
