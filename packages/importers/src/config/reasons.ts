import type { Setting } from "./setting.ts";

/** Explanations of why a setting is not converted, by a pattern for its path. The first match is used. */
const REASONS: readonly (readonly [RegExp, string])[] = [
  [/^channels$|^channels\.(?!(telegram|slack|discord)\b)/, "only Telegram, Slack and Discord are supported"],
  [/^channels\b.*\.webhook\w+$/, 'the account is polled; for a webhook, set its "webhook" to Turnpike\'s address'],
  [/^channels\b.*\.replyToMode$/, "a reply goes to the chat or thread that its message came from"],
  [/^channels\b.*[hH]istoryLimit$/, 'history is limited by the agent\'s "history"'],
  [/^channels\b.*\.roles$/, "a group lists people and not roles, so only the people that it names are let in"],
  [/^mcp\.servers\b.*\.(toolFilter|requestTimeoutMs)$/, 'each agent has its own "tools.allow" and "tools.timeoutMs"'],
  [/^gateway\b/, 'ports are options of "turnpike up", and callers use the secrets under "keys"'],
  [/(^|\.)tools$/, 'OpenClaw\'s tools do not exist here; an agent has only those in its "tools.allow"'],
  [/\.workspace$/, 'each session has its own workspace; list the files in the agent\'s "persona" and "skills"'],
  [/\.(dmScope|groupScope|mainKey)$|^bindings.*\.session$/, "every conversation has its own session"],
  [/^session\.reset/, "sessions are not reset on a timer; they are compacted, and /new resets one"],
  [/\.keepRecentTokens$/, 'the kept part is counted in messages, by "compaction.preserveRecent"'],
  [/\.compaction\b|\.contextPruning$/, 'the context is kept in bounds by the agent\'s "history" and "compaction"'],
  [/^messages\.queue\b/, "an agent has one queue mode, and a full queue refuses the message"],
  [/\.alias$/, 'models have no aliases; they are written as "provider/model"'],
  [/\.apiKey$/, "a secret is either text or a ${VAR} reference"],
  [/\.name$/, "there are no display names"],
  [/\$include/, "included files are not read; merge them into the config first"],
];

export function reasonFor({ path }: Setting): string {
  return REASONS.find(([pattern]) => pattern.test(path))?.[1] ?? "Turnpike has no such setting";
}

/** Lists what will work differently in Turnpike, including defaults that the OpenClaw config does not mention. */
export function behaviourChanges(root: Setting): string[] {
  const session = root.at("session");
  const dmScope = session.at("dmScope").value ?? "main";
  const changes = [
    dmScope === "main" && "direct messages shared one session for each agent; now each person has their own",
    (dmScope === "per-peer" || dmScope === "per-channel-peer") &&
      "a person's direct messages now have a session for each channel and account, unless their ids are linked",
    dmScope !== "per-peer" &&
      session.at("identityLinks").children().length > 0 &&
      "linked ids now share their direct messages across channels",
    session.at("groupScope").value === "main" && "groups shared the main session; now each has its own",
    'agents start without a prompt, memory files, skills or tools; give each a "prompt" and "tools.allow"',
    root.at("mcp").value !== undefined && 'an agent reaches an MCP server only with "<server>__*" in its "tools.allow"',
    'earlier turns are summarised once they pass the agent\'s "history" limits, not only when the window is full',
    "a failing model gives way to the next candidate at once, without minutes of retries",
  ];
  return changes.filter((change) => change !== false).map((change) => `Behaviour: ${change}`);
}
