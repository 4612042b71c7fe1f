import type { Endpoint } from "./endpoint.ts";
import type { AttemptError } from "./errors.ts";

const maxDetail = 500;

export function withKeyName(detail: string, { keyName }: Endpoint): string {
  return keyName ? `with ${keyName}, ${detail}` : detail;
}

/** Providers quote the key that they refuse. */
export function detailOf(error: AttemptError, { apiKey, headers, url, address }: Endpoint): string {
  const secrets = [apiKey, ...Object.values(headers), ...url.searchParams.values()];
  let text = error.message;
  for (const secret of secrets) if (secret && secret.length > 5) text = text.replaceAll(secret, "[hidden]");
  return `${text
    .slice(0, maxDetail)
    .replace(/[\s\0]+/g, " ")
    .toWellFormed()} (at ${address})`;
}
