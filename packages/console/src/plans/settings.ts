// A plan as it is written in the config file. A draft may be incomplete or wrong, so nothing here trusts its shape.

export type Settings = Readonly<Record<string, unknown>>;

export interface Choice {
  readonly model: string;
  readonly reasoning?: string | undefined;
}

/** The keys of each mode's groups. */
export const GROUPS: Readonly<Record<string, readonly string[]>> = {
  difficulty: ["regular", "primary"],
  categories: [],
  fixed: ["candidates"],
  "free-first": ["free", "primary"],
};

export const textAt = (settings: Settings, key: string) => (typeof settings[key] === "string" ? settings[key] : "");

export function settingsOf(value: unknown): Settings {
  return typeof value === "object" && value !== null && !Array.isArray(value) ? (value as Settings) : {};
}

export function choicesOf(group: unknown): Choice[] {
  if (!Array.isArray(group)) return [];
  return group.map((item) => {
    const settings = typeof item === "string" ? { model: item } : settingsOf(item);
    const reasoning = textAt(settings, "reasoning");
    return { model: textAt(settings, "model"), ...(reasoning && { reasoning }) };
  });
}

/** A value of undefined removes its key. */
export function changed(settings: Settings, changes: Settings): Settings {
  return Object.fromEntries(Object.entries({ ...settings, ...changes }).filter(([, value]) => value !== undefined));
}

/** Carries over the models and settings that the other mode has a place for. */
export function inMode(settings: Settings, mode: string): Settings {
  const groups = settingsOf(settingsOf(settings.categories)[textAt(settings, "default")] ?? settings);
  const regular = groups.regular ?? groups.free;
  const primary = groups.primary ?? groups.candidates;
  const { threshold, floor, decider, rubric, stuckAfter } = settings;
  const judged = { threshold, floor, decider, rubric, stuckAfter };
  const carried: Record<string, Settings> = {
    fixed: { candidates: primary ?? regular },
    "free-first": { free: regular, primary },
    difficulty: { regular, primary, ...judged },
    categories: {
      default: "general",
      categories: { general: changed({ when: "Any other work" }, { regular, primary }) },
      ...judged,
    },
  };
  return changed({ mode }, carried[mode] ?? {});
}

/** One threshold for the whole plan, as a replay has: no category keeps its own. */
export function withThreshold(settings: Settings, threshold: number): Settings {
  const categories = Object.entries(settingsOf(settings.categories)).map(([id, category]) => [
    id,
    changed(settingsOf(category), { threshold: undefined }),
  ]);
  return changed(settings, {
    threshold,
    categories: categories.length > 0 ? Object.fromEntries(categories) : undefined,
  });
}
