import { unknownName } from "@turnpike/config";
import { TurnpikeError } from "@turnpike/contracts/error";
import { fullName, ownerOf, shortName } from "@turnpike/contracts/owned-name";
import { PlanEvent, type PlanVersion } from "@turnpike/contracts/plan";
import type { NamedPlan } from "@turnpike/routing";
import type { ServiceContext } from "@turnpike/service-kit";
import { type History, type Kind, VersionStore } from "@turnpike/versions";
import { lacksWeights, withoutTrial, withoutWeights } from "./bulk.ts";

/** How many of a plan's newest versions keep their weights in memory, and how many older ones of all plans. */
const VERSIONS_WITH_WEIGHTS = 3;

const PLANS: Kind<PlanVersion, PlanEvent> = {
  noun: "plan",
  codec: PlanEvent,
  nameOf: ({ plan }) => plan,
  eventOf: (plan, stored) => ({ ...stored, plan }),
  lighten: (earlier, active) =>
    earlier.map((version, at) => {
      const lighter = at === earlier.length - VERSIONS_WITH_WEIGHTS ? withoutWeights(version) : version;
      // A trial is of no more use once the samples that it rests on no longer count.
      return (lighter.move?.sinceMs ?? 0) < (active.move?.sinceMs ?? 0) ? withoutTrial(lighter) : lighter;
    }),
  isLight: lacksWeights,
  maxReloaded: VERSIONS_WITH_WEIGHTS,
};

export type PlanHistory = History<PlanVersion>;

function namedPlan(name: string, version: PlanVersion | undefined): NamedPlan | undefined {
  return version?.plan && { name, version: version.number, plan: version.plan };
}

/** Every plan's history. A tenant's own plan goes by its full name, which `nameFor` finds. */
export class PlanStore extends VersionStore<PlanVersion, PlanEvent> {
  readonly #context: ServiceContext;

  private constructor(context: ServiceContext) {
    super(context.bus.control, PLANS);
    this.#context = context;
  }

  static async open(context: ServiceContext): Promise<PlanStore> {
    const store = new PlanStore(context);
    await store.follow((error) => context.logger.error({ err: error }, "Cannot read a change to a plan."));
    return store;
  }

  /**
   * The plan that a tenant means by a name. Every name that a caller gives must pass through here. The tenant's own
   * published plan comes first, then the operator's, and then its own draft or retired plan.
   */
  nameFor(tenant: string, name: string): string {
    const owner = ownerOf(name);
    if (owner && owner !== tenant) throw this.#unknown(name, tenant);
    if (owner || this.countUsed(tenant) === 0) return name;
    const own = fullName(tenant, name);
    const { active, saved, versions } = this.history(own);
    return active || ((saved || versions.length > 0) && !this.isOperators(name)) ? own : name;
  }

  /** The short names of the published plans that a tenant can use. */
  namesFor(tenant: string | undefined): string[] {
    return [...new Set([...this.published(tenant).map(shortName), ...this.published()])];
  }

  /** Whether the operator has a plan or an alias of this name. */
  isOperators(name: string): boolean {
    const { plans, gateway } = this.#context.config();
    return this.history(name).active !== undefined || name in plans || name in gateway.aliases;
  }

  /** Version zero is the active one. An old version whose weights have left memory is found only by `get`. */
  find(name: string, version: number): NamedPlan | undefined {
    return namedPlan(name, this.held(name, version));
  }

  /** Like `find`, but first catches up if this replica has not seen the version yet. Throws if it does not exist. */
  async get(name: string, version: number): Promise<NamedPlan> {
    if (!this.find(name, version)) await this.catchUp();
    const found = this.find(name, version) ?? namedPlan(name, await this.version(name, version));
    if (found) return found;
    const short = shortName(name);
    if (version > 0 && this.history(name).versions.length > 0) {
      throw new TurnpikeError("not_found", "unknown_version", `Plan "${short}" has no version ${version}.`);
    }
    if (!this.history(name).saved && !this.#context.config().plans[name]) throw this.#unknown(short, ownerOf(name));
    const message = `Plan "${short}" is only a draft. Run "turnpike plan publish ${short}".`;
    throw new TurnpikeError("not_found", "unknown_plan", message);
  }

  #unknown(name: string, tenant: string | undefined): TurnpikeError {
    return new TurnpikeError("not_found", "unknown_plan", unknownName("plan", name, this.namesFor(tenant)));
  }
}
