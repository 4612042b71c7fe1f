import { type Config, unknownName } from "@turnpike/config";

/**
 * Notes on the names in lists of agents and plans that the config does not have. They are no fault, since an agent or a
 * plan may also be published through the API.
 */
export function* unknownInLists(config: Config): Iterable<string> {
  const { agents, workers, plans, embeddings } = config;
  const choices = Object.values(agents).flatMap(({ models }) => models);
  const known = {
    agents: [...Object.keys(agents), ...Object.keys(workers).filter((name) => workers[name]?.acp)],
    plans: [...Object.keys(plans), ...Object.keys(embeddings), ...choices],
  };
  const { keys, serviceAccounts, tenants, signIn, limits } = config;
  const sections = { keys, serviceAccounts, tenants, "signIn.groups": signIn?.groups ?? [] };
  const holders = Object.entries(sections).flatMap(([section, entries]) =>
    Object.entries<Lists>(entries).map(([name, lists]) => [`${section}.${name}`, lists] as const),
  );
  for (const [path, lists] of [["limits", limits] as const, ...holders]) {
    for (const list of ["agents", "plans"] as const) {
      for (const name of lists[list]?.filter((one) => !known[list].includes(one)) ?? []) {
        const problem = unknownName(list === "agents" ? "agent" : "plan", name, known[list]);
        yield `${path}.${list}: unless it is published through the API, ${problem}`;
      }
    }
  }
}

type Lists = Pick<Config["limits"], "agents" | "plans">;
