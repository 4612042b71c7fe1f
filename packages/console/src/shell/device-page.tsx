import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { callAuth } from "../api/credentials.ts";
import { useProfile } from "../api/profile.ts";
import { Loaded, Notice, Problem } from "../ui/states.tsx";
import logo from "./logo.svg";
import { SingleSignOn, useSignInOptions } from "./sign-in.tsx";

/** Where somebody confirms the code that `turnpike login` or Claude Code shows. */
export function DevicePage() {
  const isPerson = useProfile().key.startsWith("person:");
  return (
    <main className="gate">
      <title>Sign in a terminal · Turnpike</title>
      <div className="card stack">
        <img src={logo} alt="" width={40} height={40} />
        <h1>Sign in a terminal</h1>
        {isPerson ? <Confirmation /> : <NeedsPerson />}
      </div>
    </main>
  );
}

function NeedsPerson() {
  return (
    <Loaded query={useSignInOptions()}>
      {({ url }) => (
        <>
          <p>This browser is signed in with an API key. Only a person can sign a terminal in.</p>
          {url && <SingleSignOn url={url} />}
        </>
      )}
    </Loaded>
  );
}

function Confirmation() {
  const { displayName, role, tenant } = useProfile();
  const [code, setCode] = useState(() => new URLSearchParams(location.search).get("user_code") ?? "");
  const answer = useMutation({ mutationFn: (approved: boolean) => callAuth("device", { code, approved }) });
  if (answer.isSuccess) {
    return (
      <div role="status">
        <Notice tone={answer.variables ? "good" : "plain"}>
          {answer.variables ? "Approved. You can go back to your terminal." : "Refused. The terminal gets no access."}
        </Notice>
      </div>
    );
  }
  const isBlocked = answer.isPending || code.trim() === "";
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        answer.mutate(true);
      }}
    >
      <p>
        The terminal will act as <strong>{displayName}</strong>, with the role {role} in the tenant {tenant}.
      </p>
      <label className="field">
        The code that your terminal shows
        <input
          autoComplete="off"
          autoCapitalize="characters"
          spellCheck={false}
          value={code}
          onChange={({ target }) => setCode(target.value)}
        />
      </label>
      <Notice tone="warn">
        Approve only if you have just started this yourself, and the codes match. Refuse a code that somebody sent you.
      </Notice>
      <Problem error={answer.error} />
      <div className="row">
        <button type="submit" className="button main" disabled={isBlocked}>
          Approve
        </button>
        <button type="button" className="button" disabled={isBlocked} onClick={() => answer.mutate(false)}>
          Refuse
        </button>
      </div>
    </form>
  );
}
