/** As much of a browser as signing in needs: it keeps cookies, follows redirects and posts the provider's form. */
export class Visitor {
  readonly cookies = new Map<string, string>();
  readonly #url: string;

  /** `url` is the config's `signIn.url`. */
  constructor(url: string) {
    this.#url = url;
  }

  async fetch(address: string, init: RequestInit = {}): Promise<Response> {
    const cookie = [...this.cookies].map((pair) => pair.join("=")).join("; ");
    const headers = { cookie, ...(init.headers as object) };
    const response = await fetch(new URL(address, this.#url), { ...init, headers, redirect: "manual" });
    for (const line of response.headers.getSetCookie()) {
      const [, name = "", value] = /^([^=]*)=([^;]*)/.exec(line) ?? [];
      if (value) this.cookies.set(name, value);
      else this.cookies.delete(name);
    }
    return response;
  }

  /** Logs in at the provider, and returns the address of Turnpike's callback without visiting it. */
  async authorize(user: string): Promise<string> {
    let address = `${this.#url}/auth/login`;
    while (!address.includes("/auth/callback?")) {
      const form = address.includes("/interaction/") ? { method: "POST", body: `user=${user}` } : {};
      const response = await this.fetch(address, form);
      const next = response.headers.get("location");
      if (!next || next === `${this.#url}/`)
        throw new Error(`The sign-in stopped at ${address}: ${await this.refusal()}`);
      address = new URL(next, address).href;
    }
    return address;
  }

  /** Returns why the sign-in was refused, if it was. */
  async signIn(user: string): Promise<string | undefined> {
    await this.fetch(await this.authorize(user));
    return this.refusal();
  }

  async refusal(): Promise<string | undefined> {
    return ((await (await this.fetch("/auth/options")).json()) as { refusal?: string }).refusal;
  }

  /** Posts as the console's page does, and returns the answer, or the error's code. */
  async post(address: string, body: object = {}, origin = this.#url): Promise<unknown> {
    const headers = { origin, "content-type": "application/json" };
    const response = await this.fetch(address, { method: "POST", headers, body: JSON.stringify(body) });
    const answer = (await response.json()) as { error?: { code: string } };
    return answer.error?.code ?? answer;
  }
}
