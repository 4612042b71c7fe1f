// What a tenant has made, such as a plan, is stored under the full name "tenant:name". The operator's things have plain
// names. A name cannot hold a colon, so the two never meet.

const FULL_NAME = /^([\w-]+):([\w-]+)$/;

export function fullName(tenant: string, name: string): string {
  return `${tenant}:${name}`;
}

/** The tenant in a full name. It is undefined for any other text, such as "auto" or "ollama/llama3:8b". */
export function ownerOf(name: string): string | undefined {
  return name.includes(":") ? FULL_NAME.exec(name)?.[1] : undefined;
}

/** A full name without its tenant. Any other text is returned as it is. */
export function shortName(name: string): string {
  const owner = ownerOf(name);
  return owner ? name.slice(owner.length + 1) : name;
}
