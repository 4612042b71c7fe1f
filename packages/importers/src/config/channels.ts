import type { Conversion } from "./conversion.ts";
import { secretOf } from "./providers.ts";
import type { Setting } from "./setting.ts";

/** For each platform, the OpenClaw key that lists the groups that the bot listens to. */
const GROUP_LISTS = { telegram: "groups", slack: "channels", discord: "guilds" };

type Platform = keyof typeof GROUP_LISTS;
/** Reads a setting of an account, falling back to the setting of its platform. */
type Read = (key: string) => Setting;

/** Converts the chat accounts. Access to an account is kept as it is or narrowed, and never widened. */
export function convertChannels(root: Setting, conversion: Conversion): void {
  for (const platform of Object.keys(GROUP_LISTS) as Platform[]) {
    const shared = root.at("channels").at(platform);
    const named = shared.at("accounts").children();
    const hasOwnToken = ["botToken", "token"].some((key) => shared.at(key).value !== undefined);
    const hasDefault = shared.value !== undefined && (named.length === 0 || hasOwnToken);
    const sources = new Map(hasDefault ? [["default", shared]] : []);
    for (const source of named) sources.set(source.key, source);

    for (const [id, source] of sources) {
      const read: Read = (key) => (source.at(key).value === undefined ? shared : source).at(key);
      if ([shared, source].map((each) => each.at("enabled").take()).includes(false)) {
        conversion.refuse(source, "it is turned off");
        continue;
      }
      const { channels } = conversion.config;
      const account = { ...connectionOf(platform, read), ...accessOf(platform, read, conversion) };
      const accounts = { ...channels?.[platform]?.accounts, [id]: account };
      conversion.offer(source, { channels: { ...channels, [platform]: { accounts } } });
    }
  }
}

function connectionOf(platform: Platform, read: Read): object {
  if (platform === "discord") return { token: secretOf(read("token")) };
  const token = secretOf(read("botToken"));
  if (platform === "telegram") return { token, apiRoot: read("apiRoot").take() };
  const key = read("mode").take() === "http" ? "signingSecret" : "appToken";
  return { token, [key]: secretOf(read(key)) };
}

function accessOf(platform: Platform, read: Read, conversion: Conversion): object {
  const idsOf = (list: Setting) => {
    if (list.value === undefined) return undefined;
    return list.children().flatMap((entry) => {
      const id = String(entry.take()).replace(/^(telegram|tg|slack|discord|user):/i, "");
      if (/^(\*|-?\d+|[UW][A-Z\d]+)$/.test(id)) return id;
      conversion.refuse(entry, "people are listed by their id, and not by a name");
      return [];
    });
  };
  const dmPolicy = read("dmPolicy").take() ?? "pairing";
  const groupPolicy = read("groupPolicy").take() ?? "allowlist";
  const allowFrom = idsOf(read("allowFrom"));
  // On Telegram, the allow list for direct messages is also the default for who may speak in a listed group.
  const isLimited = platform === "telegram" && groupPolicy !== "open";
  const speakers = isLimited ? (idsOf(read("groupAllowFrom")) ?? allowFrom ?? []) : undefined;

  const groups: Record<string, object> = groupPolicy === "open" ? { "*": {} } : {};
  const addGroup = (source: Setting, outer: { requireMention?: unknown; allowFrom?: string[] | undefined }) => {
    const own = {
      requireMention: source.at("requireMention").take() ?? outer.requireMention,
      allowFrom: idsOf(source.at(platform === "telegram" ? "allowFrom" : "users")) ?? outer.allowFrom,
    };
    const isOff = ["enabled", "allow"].map((key) => source.at(key).take()).includes(false);
    // Roles are not converted, so a group that is limited by role admits only the people that it lists by id.
    if (source.at("roles").value !== undefined) own.allowFrom ??= [];
    const inner = source.at("channels").children();
    if (isOff) groups[source.key] = { allowFrom: [] };
    else if (inner.length === 0) groups[source.key] = own;
    else for (const channel of inner.filter(({ key }) => key !== "*")) addGroup(channel, own);
  };
  const listed = groupPolicy === "disabled" ? [] : read(GROUP_LISTS[platform]).children();
  for (const source of listed) addGroup(source, { allowFrom: speakers });

  return {
    allowFrom: dmPolicy === "disabled" ? undefined : allowFrom,
    pairing: dmPolicy === "pairing" ? undefined : false,
    groups: Object.keys(groups).length > 0 ? groups : undefined,
  };
}
