import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect, useState } from "react";
import { api, clientsOf } from "../api/clients.ts";
import { callAuth, keepKey, saveOpener, useSignInChanges } from "../api/credentials.ts";
import { ProfileContext } from "../api/profile.ts";
import { hasCode, isSignedOut, queries } from "../api/queries.ts";
import { Loaded, Loading, Problem } from "../ui/states.tsx";
import logo from "./logo.svg";

/** Shows the sign-in form until the caller is known, then the children. The URL is kept, so deep links still work. */
export function SignedIn({ children }: { children: ReactNode }) {
  const signIn = useSignInChanges();
  const [cachedFor, setCachedFor] = useState(signIn);
  useEffect(() => {
    if (cachedFor === signIn) return;
    // Clear the cache, so that data fetched for one caller is never shown to another.
    queries.clear();
    setCachedFor(signIn);
  }, [signIn, cachedFor]);
  return cachedFor === signIn && <WithProfile>{children}</WithProfile>;
}

function WithProfile({ children }: { children: ReactNode }) {
  const profile = useQuery({ queryKey: ["profile"], queryFn: () => api().console.getProfile({}) });
  // A query without data forgets its error while it is fetched again, which would empty the form on each return to the tab.
  const [lastError, setLastError] = useState(profile.error);
  if (!profile.isPending && lastError !== profile.error) setLastError(profile.error);
  // While the identity provider is down, the form is the way in with a key.
  const needsForm = isSignedOut(lastError) || (!profile.data && hasCode(lastError, "identity_provider_unavailable"));
  if (needsForm) return <SignIn refusal={hasCode(lastError, "missing_api_key") ? null : lastError} />;
  if (profile.data) return <ProfileContext value={profile.data}>{children}</ProfileContext>;
  return (
    <main className="gate">
      <Loaded query={profile}>{() => null}</Loaded>
    </main>
  );
}

/** `url` is there if the config has single sign-on, and `refusal` if this browser's last attempt at it failed. */
export function useSignInOptions() {
  return useQuery({ queryKey: ["sign-in"], queryFn: () => callAuth<{ url?: string; refusal?: string }>("options") });
}

export function SingleSignOn({ url }: { url: string }) {
  const next = new URLSearchParams({ next: location.pathname + location.search });
  return (
    <a className="button main" href={`${url}/auth/login?${next}`} onClick={() => saveOpener("")}>
      Continue with single sign-on
    </a>
  );
}

function SignIn({ refusal }: { refusal: Error | null }) {
  const options = useSignInOptions();
  const { url, refusal: failure } = options.data ?? {};
  const [key, setKey] = useState("");
  const signIn = useMutation({
    async mutationFn() {
      const opener = await keepKey(key.trim());
      await clientsOf(opener).console.getProfile({});
      saveOpener(opener);
    },
  });
  // Somebody else may sign in next, in another tab.
  useEffect(() => queries.removeQueries({ type: "inactive" }), []);
  if (!options.isFetched) {
    return (
      <main className="gate">
        <Loading />
      </main>
    );
  }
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
          {!url && (
            <p className="muted">
              Use a key from your config, or the one that <code>turnpike up</code> prints.
            </p>
          )}
        </div>
        <Problem error={signIn.error ?? (failure ? { message: failure } : (refusal ?? options.error))} />
        {url && <SingleSignOn url={url} />}
        <label className="field">
          {url ? "Or use an API key" : "API key"}
          <input
            type="password"
            autoComplete="current-password"
            required
            value={key}
            onChange={({ target }) => setKey(target.value)}
          />
        </label>
        <button type="submit" className={url ? "button" : "button main"} disabled={signIn.isPending}>
          Sign in
        </button>
        <p className="muted small">This browser keeps the key until you sign out.</p>
      </form>
    </main>
  );
}
