import { LayoutDashboard, type LucideIcon, MessagesSquare, Route } from "lucide-react";

export interface Section {
  readonly href: string;
  readonly label: string;
  readonly icon: LucideIcon;
  /** "g" and then this key goes there. */
  readonly key: string;
}

export const SECTIONS: readonly Section[] = [
  { href: "/", label: "Overview", icon: LayoutDashboard, key: "o" },
  { href: "/sessions", label: "Sessions", icon: MessagesSquare, key: "s" },
  { href: "/plans", label: "Plans", icon: Route, key: "p" },
];
