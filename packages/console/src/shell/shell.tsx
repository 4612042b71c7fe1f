import { useMutation } from "@tanstack/react-query";
import { LogOut, Monitor, Moon, Sun } from "lucide-react";
import { Component, type ReactNode, useState } from "react";
import { Link, useLocation } from "wouter";
import { signOut } from "../api/credentials.ts";
import { useProfile } from "../api/profile.ts";
import { IconButton, Segmented } from "../ui/controls.tsx";
import { Page } from "../ui/page.tsx";
import { Problem } from "../ui/states.tsx";
import logo from "./logo.svg";
import { Navigation } from "./navigation.tsx";
import { applyTheme, savedTheme } from "./theme.ts";

const THEMES = [
  { value: "light", label: "Light", icon: Sun },
  { value: "system", label: "System", icon: Monitor },
  { value: "dark", label: "Dark", icon: Moon },
];

export function Shell({ children }: { children: ReactNode }) {
  const { displayName, tenant, role } = useProfile();
  const signingOut = useMutation({ mutationFn: signOut });
  const [path] = useLocation();
  const [theme, setTheme] = useState(savedTheme);
  return (
    <div className="shell">
      <header className="sidebar">
        <a className="skip button" href="#main">
          Skip to the content
        </a>
        <Link href="/" className="brand">
          <img src={logo} alt="" width={26} height={26} />
          Turnpike
        </Link>
        <Navigation />
        <div className="account">
          <Segmented
            label="Theme"
            options={THEMES}
            value={theme}
            onChange={(chosen) => {
              applyTheme(chosen);
              setTheme(chosen);
            }}
          />
          <div className="who">
            <strong className="clip">{displayName}</strong>
            <span className="muted small clip">
              {role} · {tenant}
            </span>
          </div>
          <IconButton
            icon={LogOut}
            label="Sign out"
            disabled={signingOut.isPending}
            onClick={() => signingOut.mutate()}
          />
        </div>
      </header>
      <main id="main" tabIndex={-1}>
        <Problem error={signingOut.error && { message: `You are still signed in. ${signingOut.error.message}` }} />
        <Contained path={path}>{children}</Contained>
      </main>
    </div>
  );
}

/** An error boundary, so that a page that fails to render leaves the rest of the console usable. */
class Contained extends Component<{ path: string; children: ReactNode }, { error: Error | null }> {
  override state = { error: null };

  static getDerivedStateFromError = (error: Error) => ({ error });

  override componentDidUpdate(previous: { path: string }) {
    if (previous.path !== this.props.path) this.setState({ error: null });
  }

  override render() {
    if (!this.state.error) return this.props.children;
    return (
      <Page title="This page could not be shown">
        <Problem error={this.state.error} />
      </Page>
    );
  }
}
