const patterns = new WeakMap<readonly string[], RegExp>();

/** Replaces each secret in the text, including its JSON-escaped and URL-encoded forms. */
export function mask(text: string, secrets: readonly string[], replace = (_spelling: string) => "[secret]"): string {
  if (secrets.length === 0) return text;
  const pattern = patterns.get(secrets) ?? patternOf(secrets);
  patterns.set(secrets, pattern);
  return text.replace(pattern, (spelling) => replace(spelling));
}

function patternOf(secrets: readonly string[]): RegExp {
  const spellings = secrets.flatMap(spellingsOf);
  // Longest first, so that a secret which starts with another is hidden whole.
  const ordered = [...new Set(spellings)].sort((a, b) => b.length - a.length);
  return new RegExp(ordered.map(RegExp.escape).join("|"), "g");
}

/** The forms in which `mask` recognises a secret. */
export function spellingsOf(secret: string): string[] {
  return [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret.toWellFormed())];
}
