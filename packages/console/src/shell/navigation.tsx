import { ChevronDown } from "lucide-react";
import { useId, useState } from "react";
import { Link, useLocation } from "wouter";
import { useProfile } from "../api/profile.ts";
import { Badge } from "../ui/marks.tsx";
import { useApprovals } from "../work/approvals.tsx";
import { GROUPS, SECTIONS } from "./sections.ts";
import { useShortcuts } from "./shortcuts.ts";

/** The sections that the caller can use, in groups. On a narrow screen they fold into a menu. */
export function Navigation() {
  const profile = useProfile();
  const [path] = useLocation();
  const [isOpen, setOpen] = useState(false);
  const id = useId();
  const sections = SECTIONS.filter(({ isFor }) => isFor?.(profile) ?? true);
  useShortcuts(sections);
  const start = `/${path.split("/")[1]}`;
  const current = sections.find(({ href, also }) => href === start || also?.includes(start));
  return (
    <nav aria-label="Sections">
      <button
        type="button"
        className="button menu"
        aria-expanded={isOpen}
        aria-controls={id}
        onClick={() => setOpen(!isOpen)}
      >
        Menu
        {!isOpen && <Waiting />}
        <ChevronDown />
      </button>
      <div id={id} className="sections">
        {GROUPS.filter((name) => sections.some(({ group }) => group === name)).map((name) => (
          <div key={name}>
            <p id={id + name}>{name}</p>
            <ul aria-labelledby={id + name}>
              {sections
                .filter(({ group }) => group === name)
                .map(({ href, label, icon: Icon, key }) => (
                  <li key={href}>
                    <Link
                      href={href}
                      aria-current={href === current?.href ? "page" : undefined}
                      onClick={() => setOpen(false)}
                    >
                      <Icon />
                      <span className="nowrap">{label}</span>
                      {href === "/approvals" && <Waiting />}
                      <kbd aria-hidden>g {key}</kbd>
                    </Link>
                  </li>
                ))}
            </ul>
          </div>
        ))}
      </div>
    </nav>
  );
}

function Waiting() {
  const { approvals = [], nextPageToken } = useApprovals().data?.pages[0] ?? {};
  return approvals.length > 0 && <Badge tone="warn">{`${approvals.length}${nextPageToken ? "+" : ""}`}</Badge>;
}
