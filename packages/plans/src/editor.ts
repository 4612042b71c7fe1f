import { allowanceOf, OPEN_PLAN_FIELDS, refuseClosedFields, unknownName } from "@turnpike/config";
import { TurnpikeError } from "@turnpike/contracts/error";
import { ownerOf, shortName } from "@turnpike/contracts/owned-name";
import type { PlanVersion } from "@turnpike/contracts/plan";
import {
  type Change,
  type ChangePlanRequest,
  type DiffRequest,
  Draft,
  type PlanInfo,
  type Publication,
  type RollbackRequest,
  type SaveDraftRequest,
} from "@turnpike/contracts/plan_service";
import { Editor, ownName, type Rules, type Seen } from "@turnpike/versions";
import { planRefusals } from "./allowed.ts";
import { withoutTrial, withoutWeights } from "./bulk.ts";
import { type ConfigSource, type Configs, readConfigs, runningConfigs } from "./configs.ts";
import { draftOf } from "./draft.ts";
import { missingModels } from "./needs.ts";
import { refuseSecrets } from "./secrets.ts";
import type { PlanStore } from "./store.ts";
import { changesOf, restored } from "./tuning.ts";

/** Shows and changes the operator's plans or, if a tenant is given, that tenant's own. */
export class PlanEditor {
  readonly #source: ConfigSource;
  readonly #store: PlanStore;
  readonly #tenant: string | undefined;

  constructor(source: ConfigSource, store: PlanStore, tenant?: string) {
    this.#source = source;
    this.#store = store;
    this.#tenant = tenant;
  }

  async list(): Promise<PlanInfo[]> {
    const configs = await this.#refresh();
    const editor = new Editor(this.#store, this.#rules(configs));
    return Promise.all(this.#names(configs).map(async (name) => infoOf(await editor.see(name))));
  }

  async get(name: string): Promise<PlanInfo> {
    return infoOf(await (await this.#editor()).open(this.#fullName(name)));
  }

  async versions(name: string): Promise<PlanVersion[]> {
    return (await (await this.#editor()).open(this.#fullName(name))).history.versions.map(shown);
  }

  async diff(request: DiffRequest): Promise<Change[]> {
    return (await this.#editor()).diff(this.#named(request));
  }

  async saveDraft(request: SaveDraftRequest, author: string): Promise<PlanInfo> {
    return infoOf(await (await this.#editor()).saveDraft(this.#named(request), author));
  }

  async discardDraft(request: ChangePlanRequest): Promise<PlanInfo> {
    return infoOf(await (await this.#editor()).discardDraft(this.#named(request)));
  }

  async publish(request: ChangePlanRequest, author: string): Promise<Publication> {
    const { version, changes } = await (await this.#editor()).publish(this.#named(request), author);
    return { version: version && shown(version), changes };
  }

  async rollback(request: RollbackRequest, author: string): Promise<Publication> {
    const { version, changes } = await (await this.#editor()).rollback(this.#named(request), author);
    return { version: version && shown(version), changes };
  }

  async retire(request: ChangePlanRequest): Promise<PlanInfo> {
    return infoOf(await (await this.#editor()).retire(this.#named(request)));
  }

  #fullName(name: string): string {
    return ownName("plan", this.#tenant, name);
  }

  #named<Request extends { name: string }>(request: Request): Request {
    return { ...request, name: this.#fullName(request.name) };
  }

  async #editor() {
    return new Editor(this.#store, this.#rules(await this.#refresh()));
  }

  /** A tenant's plans have no drafts in the config file, and a tenant must not be told why that file cannot be read. */
  async #refresh(): Promise<Configs> {
    const reading = this.#tenant ? runningConfigs(this.#source) : readConfigs(this.#source);
    const [configs] = await Promise.all([reading, this.#store.catchUp()]);
    return configs;
  }

  #names({ written }: Configs): string[] {
    const inFile = this.#tenant ? [] : Object.keys(written.plans);
    return [...new Set([...this.#store.names(this.#tenant), ...inFile])].sort();
  }

  #rules(configs: Configs): Rules<PlanVersion> {
    const { running, written, fault } = configs;
    const tenant = this.#tenant;
    return {
      maxOwned: tenant ? allowanceOf(running, tenant).maxPlans : Infinity,
      draftOf: (name, history) => draftOf(name, configs, history),
      changesOf,
      restored: (target, { versions }) => ({
        version: restored(target, versions),
        problems: [
          ...(tenant ? planRefusals(running, tenant, target.plan) : []),
          ...missingModels(running, target.plan),
        ],
      }),
      isTaken: (name) => this.#store.isOperators(name),
      checkDraft(settings): undefined {
        if (tenant) refuseClosedFields("plan", settings, OPEN_PLAN_FIELDS);
        refuseSecrets(settings);
      },
      checkRetirement(name) {
        if (!running.plans[name] && !written.plans[name]) return;
        throw new TurnpikeError("invalid", "plan_in_config", `Remove plan "${name}" from the config file first.`);
      },
      describeUnknown: (name) => fault ?? unknownName("plan", shortName(name), this.#names(configs).map(shortName)),
    };
  }
}

function shown(version: PlanVersion): PlanVersion {
  return withoutTrial(withoutWeights(version));
}

function infoOf({ name, revision, history: { active }, draft }: Seen<PlanVersion>): PlanInfo {
  const tenant = ownerOf(name);
  const shownDraft = draft && Draft.fromPartial(draft);
  return {
    name: shortName(name),
    revision,
    active: active && shown(active),
    draft: shownDraft,
    ...(tenant && { tenant }),
  };
}
