import {
  LayoutDashboard,
  ListChecks,
  type LucideIcon,
  MailX,
  MessagesSquare,
  Route,
  ShieldCheck,
  UserCheck,
} from "lucide-react";

export interface Section {
  readonly href: string;
  readonly label: string;
  readonly icon: LucideIcon;
  /** The keyboard shortcut: pressing "g" and then this key opens the section. */
  readonly key: string;
}

export const SECTIONS: readonly Section[] = [
  { href: "/", label: "Overview", icon: LayoutDashboard, key: "o" },
  { href: "/sessions", label: "Sessions", icon: MessagesSquare, key: "s" },
  { href: "/plans", label: "Plans", icon: Route, key: "p" },
  { href: "/approvals", label: "Approvals", icon: ShieldCheck, key: "a" },
  { href: "/tasks", label: "Tasks", icon: ListChecks, key: "t" },
  { href: "/pairings", label: "Pairings", icon: UserCheck, key: "r" },
  { href: "/deliveries", label: "Deliveries", icon: MailX, key: "d" },
];
