const patterns = new WeakMap<readonly string[], RegExp>();

/** Replaces each secret in the text, including its JSON-escaped and URL-encoded forms. */
export function mask(text: string, secrets: readonly string[]): string {
  if (secrets.length === 0) return text;
  const pattern = patterns.get(secrets) ?? patternOf(secrets);
  patterns.set(secrets, pattern);
  return text.replace(pattern, "[secret]");
}

function patternOf(secrets: readonly string[]): RegExp {
  const spellings = secrets.flatMap((secret) => [
    secret,
    JSON.stringify(secret).slice(1, -1),
    encodeURIComponent(secret.toWellFormed()),
  ]);
  // Longest first, so that a secret which starts with another is hidden whole.
  const ordered = [...new Set(spellings)].sort((a, b) => b.length - a.length);
  return new RegExp(ordered.map(RegExp.escape).join("|"), "g");
}
