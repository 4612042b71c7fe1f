import type { IncomingMessage, ServerResponse } from "node:http";
import { parseCookie, stringifySetCookie } from "cookie";

/** A cookie that no script can read. */
export class Cookie {
  readonly #name: string;
  readonly #secure: boolean;
  readonly #sameSite: "strict" | "lax";

  /**
   * Browsers share cookies among a host's ports, so the name has the port in it. Over TLS it also has the prefix that
   * keeps other subdomains from setting it.
   */
  constructor(origin: string, name: string, sameSite: "strict" | "lax" = "strict") {
    const url = URL.parse(origin);
    this.#secure = url?.protocol === "https:";
    this.#name = `${this.#secure ? "__Host-" : ""}turnpike${url?.port ?? ""}_${name}`;
    this.#sameSite = sameSite;
  }

  read(request: IncomingMessage): string | undefined {
    return parseCookie(request.headers.cookie ?? "")[this.#name];
  }

  set(response: ServerResponse, value: string, lifeMs: number): void {
    const attributes = { path: "/", httpOnly: true, secure: this.#secure, sameSite: this.#sameSite };
    const cookie = { name: this.#name, value, maxAge: Math.ceil(lifeMs / 1000), ...attributes };
    response.appendHeader("set-cookie", stringifySetCookie(cookie));
  }

  clear(response: ServerResponse): void {
    this.set(response, "", 0);
  }
}
