import type { UserRequest, UserServiceDefinition } from "@turnpike/contracts/user_service";
import { userDigest } from "@turnpike/event-store";
import { checkedLabels } from "@turnpike/hosted-sessions";
import { type Handlers, invalid } from "@turnpike/service-kit";
import type { Caller } from "@turnpike/tenancy";
import { existingTenant } from "../administered-tenant.ts";
import { administer } from "../audit.ts";
import type { ApiContext } from "../context.ts";

/** The two methods are loaded on first use, because they need the tools' and the chats' code. */
export function userHandlers(api: ApiContext): Handlers<typeof UserServiceDefinition> {
  async function identify({ user, tenant: named }: UserRequest, caller: Caller) {
    const tenant = await existingTenant(api, caller, named);
    if (!checkedLabels(user, {})) throw invalid("Give the user's name.");
    // The name of an identity is not taken for its accounts, because an application may have a user of the same name.
    const linked = Object.values(api.context.config().identities).find((accounts) => accounts.includes(user));
    return { tenant, names: linked ?? [user], digest: userDigest(tenant, user) };
  }

  return {
    async *export(request, { caller }) {
      const user = await identify(request, caller);
      const entry = { action: "user export", tenant: user.tenant, target: `#${user.digest}` };
      const { exportUser } = await administer(api.context, caller, entry, () => import("./export.ts"));
      yield* exportUser(api, user);
    },

    async erase(request, call) {
      const user = await identify(request, call.caller);
      return (await import("./erase.ts")).eraseUser(api, user, request.sharedSessions, call);
    },
  };
}
