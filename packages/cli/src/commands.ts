import type { Command } from "commander";

/** Gives a command its arguments, options, subcommands and action. */
type Definition = { define(command: Command): Command };

/** The top-level commands, in the order of `turnpike --help`. That list needs none of them to be loaded. */
export const COMMANDS: readonly [name: string, description: string, load: () => Promise<Definition>][] = [
  ["up", "run every service in one process, on loopback", () => import("./commands/up.ts")],
  ["serve", "run one service against NATS_URL and DATABASE_URL", () => import("./commands/serve.ts")],
  ["login", "sign in through your browser, in place of an API key", () => import("./commands/login.ts")],
  ["logout", "end the sign-in of `turnpike login`", () => import("./commands/logout.ts")],
  [
    "token",
    "print a token of your sign-in, for other tools to send in place of an API key",
    () => import("./commands/token.ts"),
  ],
  ["chat", "send one message, or chat line by line", () => import("./commands/chat.ts")],
  ["connect", "print the settings that point a coding agent at a plan", () => import("./commands/connect.ts")],
  ["session", "read, branch, stop, export, import and erase sessions", () => import("./commands/session.ts")],
  ["user", "export or erase what is held about an end user", () => import("./commands/user.ts")],
  ["approval", "list and answer the calls that wait for a person", () => import("./commands/approval.ts")],
  ["task", "delegate work to workers", () => import("./commands/task.ts")],
  ["events", "follow the events of all sessions, one commit a line", () => import("./commands/events.ts")],
  ["channel", "look after the chat accounts", () => import("./commands/channel.ts")],
  ["delivery", "see whether replies reached their chats", () => import("./commands/delivery.ts")],
  ["pairing", "let strangers talk to a chat account", () => import("./commands/pairing.ts")],
  ["knowledge", "upload, list and search the documents of a knowledge base", () => import("./commands/knowledge.ts")],
  ["route", "see where messages go", () => import("./commands/route.ts")],
  ["agent", "create, compare, publish and roll back agents", () => import("./commands/agent.ts")],
  ["plan", "compare, publish and roll back plans, and read their evidence", () => import("./commands/plan.ts")],
  ["eval", "keep regression sets, and test an agent's changes on them", () => import("./commands/eval.ts")],
  [
    "evidence",
    "show a session's stages: what was selected, what ran, and how it was rated",
    () => import("./commands/evidence.ts"),
  ],
  ["key", "create, list, limit, rotate and revoke API keys", () => import("./commands/key.ts")],
  [
    "person",
    "list, limit, sign out, block and erase the people who have signed in",
    () => import("./commands/person.ts"),
  ],
  ["usage", "sum up model calls, their tokens and their cost", () => import("./commands/usage.ts")],
  ["budget", "show what you and your tenant have spent of your budgets", () => import("./commands/budget.ts")],
  ["audit", "list administrative actions, the newest first", () => import("./commands/audit.ts")],
  [
    "backup",
    "write the log, blobs, memory, plans and keys to a file, while Turnpike serves",
    () => import("./commands/backup.ts"),
  ],
  [
    "restore",
    "load a backup into NATS_URL, or else into up's data folder, while nothing runs",
    () => import("./commands/restore.ts"),
  ],
  ["projections", "look after the tables in Postgres", () => import("./commands/projections.ts")],
  [
    "doctor",
    "check a config, the servers in NATS_URL and DATABASE_URL, and a running Turnpike",
    () => import("./commands/doctor.ts"),
  ],
  ["decider", "train and try the local decider", () => import("./commands/decider.ts")],
  ["config", "check and convert config files", () => import("./commands/config.ts")],
];
