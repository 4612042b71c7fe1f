const SECRET_FIELD = /secret|token|key$|passw|credential|authorization|cookie/i;
const READ_VARIABLE = /_API_KEY$|^(NATS|DATABASE)_URL$/;
const PATH_OR_ADDRESS = /^(\.{0,2}\/|[a-z][\w+.-]*:\/\/)[^?]*$/i;
/** A shorter value, such as the stand-in key "ollama", is a word that results hold for other reasons. */
const MIN_LENGTH = 8;

/** Fields with a secret's name, what came from `${VAR}`, and the variables that are read without being named. */
export function secretsIn(filled: unknown, variables: readonly string[], env: object): string[] {
  const secrets = variables.filter((value) => !PATH_OR_ADDRESS.test(value));
  const visit = (value: unknown, field: string): void => {
    if (typeof value === "object" && value !== null) {
      for (const [key, item] of Object.entries(value)) visit(item, Array.isArray(value) ? field : key);
    } else if (typeof value === "string") {
      if (SECRET_FIELD.test(field)) secrets.push(value.replace(/^(Bearer|Basic|Bot) /i, ""));
      secrets.push(URL.parse(value)?.password ?? "");
    }
  };
  visit(filled, "");
  for (const [name, value] of Object.entries(env)) if (READ_VARIABLE.test(name)) visit(value, name);
  return [...new Set(secrets)].filter(({ length }) => length >= MIN_LENGTH);
}
