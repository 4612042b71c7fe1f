import {
  Bot,
  FlaskConical,
  KeyRound,
  LayoutDashboard,
  ListChecks,
  type LucideIcon,
  MailX,
  MessagesSquare,
  Route,
  ScrollText,
  ShieldCheck,
  UserCheck,
  Wallet,
} from "lucide-react";
import type { useProfile } from "../api/profile.ts";

type Profile = ReturnType<typeof useProfile>;

/** The navigation's headings, in their order. */
export const GROUPS = ["Activity", "Build", "Chats", "Manage"] as const;

export interface Section {
  readonly href: string;
  readonly label: string;
  readonly icon: LucideIcon;
  /** The keyboard shortcut: pressing "g" and then this key opens the section. */
  readonly key: string;
  readonly group: (typeof GROUPS)[number];
  /** Other first parts of an address that belong to the section. */
  readonly also?: readonly string[];
  /** Whether the caller has any use for the section. By default everybody has. */
  readonly isFor?: (profile: Profile) => boolean;
}

const admins = ({ isAdmin }: Profile) => isAdmin;
const wholeTenant = ({ ownSessionsOnly }: Profile) => !ownSessionsOnly;

export const SECTIONS: readonly Section[] = [
  { href: "/", label: "Overview", icon: LayoutDashboard, key: "o", group: "Activity" },
  { href: "/sessions", label: "Sessions", icon: MessagesSquare, key: "s", group: "Activity" },
  { href: "/approvals", label: "Approvals", icon: ShieldCheck, key: "a", group: "Activity" },
  { href: "/tasks", label: "Tasks", icon: ListChecks, key: "t", group: "Activity" },
  { href: "/agents", label: "Agents", icon: Bot, key: "n", group: "Build" },
  { href: "/plans", label: "Plans", icon: Route, key: "p", group: "Build", also: ["/trial"] },
  { href: "/evals", label: "Evals", icon: FlaskConical, key: "v", group: "Build", isFor: wholeTenant },
  { href: "/pairings", label: "Pairings", icon: UserCheck, key: "r", group: "Chats", isFor: admins },
  { href: "/deliveries", label: "Deliveries", icon: MailX, key: "d", group: "Chats", isFor: wholeTenant },
  { href: "/spend", label: "Spend", icon: Wallet, key: "m", group: "Manage" },
  {
    href: "/keys",
    label: "People and keys",
    icon: KeyRound,
    key: "k",
    group: "Manage",
    also: ["/people"],
    isFor: admins,
  },
  { href: "/audit", label: "Audit trail", icon: ScrollText, key: "l", group: "Manage", isFor: admins },
];
