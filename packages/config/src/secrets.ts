const SECRET_FIELD = /secret|token|key$|passw|credential|authorization|cookie/i;
const PATH_OR_ADDRESS = /^(\.{0,2}\/|[a-z][\w+.-]*:\/\/)[^?]*$/i;
/** A shorter value, such as the stand-in key "ollama", is a word that results hold for other reasons. */
const MIN_LENGTH = 8;

/** The secrets in a config as it is written: fields with a secret's name, and what came from `${VAR}`. */
export function secretsIn(filled: unknown, variables: readonly string[]): string[] {
  const secrets = variables.filter((value) => !PATH_OR_ADDRESS.test(value));
  const visit = (value: unknown, field: string): void => {
    if (typeof value === "object" && value !== null) {
      for (const [key, item] of Object.entries(value)) visit(item, key);
    } else if (typeof value === "string") {
      if (SECRET_FIELD.test(field)) secrets.push(value.replace(/^(Bearer|Basic|Bot) /i, ""));
      secrets.push(URL.parse(value)?.password ?? "");
    }
  };
  visit(filled, "");
  return [...new Set(secrets)].filter(({ length }) => length >= MIN_LENGTH);
}
