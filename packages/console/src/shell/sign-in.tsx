import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect, useState } from "react";
import { api, clientsOf } from "../api/clients.ts";
import { saveKey, useKey } from "../api/key.ts";
import { ProfileContext } from "../api/profile.ts";
import { isKind, queries } from "../api/queries.ts";
import { Loaded, Problem } from "../ui/states.tsx";
import logo from "./logo.svg";

/** Shows the sign-in form until there is a valid key, then the children. The URL is kept, so deep links still work. */
export function SignedIn({ children }: { children: ReactNode }) {
  const key = useKey();
  const [cachedFor, setCachedFor] = useState(key);
  useEffect(() => {
    if (cachedFor === key) return;
    // Clear the cache, so that data fetched with one key is never shown to another.
    queries.clear();
    setCachedFor(key);
  }, [key, cachedFor]);
  if (cachedFor !== key) return null;
  return key ? <WithProfile>{children}</WithProfile> : <SignIn refusal={null} />;
}

function WithProfile({ children }: { children: ReactNode }) {
  const profile = useQuery({ queryKey: ["profile"], queryFn: () => api().console.getProfile({}) });
  if (isKind(profile.error, "unauthenticated")) return <SignIn refusal={profile.error} />;
  if (profile.data) return <ProfileContext value={profile.data}>{children}</ProfileContext>;
  return (
    <main className="gate">
      <Loaded query={profile}>{() => null}</Loaded>
    </main>
  );
}

function SignIn({ refusal }: { refusal: Error | null }) {
  const [key, setKey] = useState("");
  const signIn = useMutation({
    mutationFn: () => clientsOf(key.trim()).console.getProfile({}),
    onSuccess: () => saveKey(key.trim()),
  });
  return (
    <main className="gate">
      <title>Sign in · Turnpike</title>
      <form
        className="card stack"
        onSubmit={(event) => {
          event.preventDefault();
          signIn.mutate();
        }}
      >
        <img src={logo} alt="" width={40} height={40} />
        <div>
          <h1>Sign in to Turnpike</h1>
          <p className="muted">
            Use a key from your config, or the one that <code>turnpike up</code> prints.
          </p>
        </div>
        <label className="field">
          API key
          <input
            type="password"
            autoComplete="current-password"
            required
            value={key}
            onChange={({ target }) => setKey(target.value)}
          />
        </label>
        <Problem error={signIn.error ?? refusal} />
        <button type="submit" className="button main" disabled={signIn.isPending}>
          Sign in
        </button>
        <p className="muted small">This browser keeps the key until you sign out.</p>
      </form>
    </main>
  );
}
