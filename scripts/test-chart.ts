// `npm run test:chart`: installs, upgrades and rolls back the chart on a real kube-apiserver.
import assert from "node:assert/strict";
import { mkdtempDisposableSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseConfig, SERVICE_NAMES } from "../packages/config/src/index.ts";
import { ServiceTokens } from "../packages/sign-in/src/service-tokens.ts";
import { startApiServer } from "./kube-apiserver.ts";
import { root } from "./pnpm.ts";

interface Workload {
  metadata: { name: string; generation: number };
  spec: { template: { spec: { containers: { name: string; env: Variable[] }[] } }; volumeClaimTemplates?: object };
}

interface Variable {
  name: string;
  value?: string;
  valueFrom?: { secretKeyRef?: object };
}

const CHART = join(root, "infra/helm/turnpike");
/** Custom resource kinds that the chart uses. The test defines stand-ins for their CRDs, which accept any content. */
const CUSTOM_KINDS = [
  "ScaledObject keda.sh v1alpha1",
  "PodMonitor monitoring.coreos.com v1",
  "PrometheusRule monitoring.coreos.com v1",
];

using running = new DisposableStack();
const run = await startApiServer(running);
const create = (items: object[], ...flags: string[]) =>
  run("kubectl", ["create", "-f", "-", ...flags], { apiVersion: "v1", kind: "List", items });
const get = (what: string) => JSON.parse(run("kubectl", ["get", what, "-o", "json"]));
const upgrade = (...flags: string[]) => run("helm", ["upgrade", "--install", "demo", CHART, ...flags]);
const workloads = (): Workload[] => get("deployments,statefulsets").items;

function step(name: string, check: () => void): void {
  check();
  console.log(`ok  ${name}`);
}

/** Checks with a dry run that every pod passes the restricted security profile, which the namespace enforces. */
function checkPods(): void {
  const pods = workloads().map(({ metadata: { name }, spec: { template, volumeClaimTemplates } }) => {
    const { volumes } = template.spec as { volumes?: object[] };
    const claimed = volumeClaimTemplates ? [{ name: "data", persistentVolumeClaim: { claimName: name } }] : [];
    const spec = { ...template.spec, volumes: [...(volumes ?? []), ...claimed] };
    return { apiVersion: "v1", kind: "Pod", metadata: { name }, spec };
  });
  create(pods, "--dry-run=server");
}

/** Loads the config as each service would, with only its own variables. Returns each service's secret variables. */
function secretsByService(): Record<string, string> {
  const written = JSON.parse(get("configmap/demo-turnpike-config").data["turnpike.json5"]);
  const containers = workloads().flatMap(({ spec }) => spec.template.spec.containers);
  const entries = SERVICE_NAMES.map((service) => {
    const env = containers.find(({ name }) => name === service)?.env ?? [];
    parseConfig(written, Object.fromEntries(env.map(({ name, value }) => [name, value ?? name])), service, service);
    return [service, env.flatMap(({ name, valueFrom }) => (valueFrom?.secretKeyRef ? name : [])).join(" ")];
  });
  return Object.fromEntries(entries);
}

function definitionOf(line: string): object {
  const [kind = "", group, name] = line.split(" ");
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  const versions = [{ name, served: true, storage: true, schema }];
  return {
    ...{ apiVersion: "apiextensions.k8s.io/v1", kind: "CustomResourceDefinition" },
    metadata: { name: `${plural}.${group}` },
    spec: { group, scope: "Namespaced", names: { kind, plural }, versions },
  };
}

run("kubectl", ["label", "namespace", "default", "pod-security.kubernetes.io/enforce=restricted"]);
create([
  { apiVersion: "v1", kind: "ServiceAccount", metadata: { name: "default" } },
  ...CUSTOM_KINDS.map(definitionOf),
]);

step("the defaults install, and every pod passes the restricted profile", () => {
  run("helm", ["lint", "--strict", CHART]);
  upgrade();
  assert.equal(workloads().length, 8);
  checkPods();
  assert.deepEqual(secretsByService(), {
    ingress: "NATS_PASSWORD POSTGRES_PASSWORD TURNPIKE_KEY",
    router: "NATS_PASSWORD POSTGRES_PASSWORD",
    "turn-runner": "NATS_PASSWORD",
    "tool-executor": "NATS_PASSWORD",
    compaction: "NATS_PASSWORD",
    projector: "NATS_PASSWORD POSTGRES_PASSWORD",
  });
});

step("an edit of the config keeps the passwords and restarts no pod", () => {
  const lasting = () => [
    get("secret/demo-turnpike-credentials").data,
    workloads().map(({ metadata }) => metadata.generation),
  ];
  const before = lasting();
  upgrade("--set", "config.agents.support.model=scripted/large");
  assert.match(get("configmap/demo-turnpike-config").data["turnpike.json5"], /support/);
  assert.deepEqual(lasting(), before);
});

step("an upgrade to every option gives each secret only to its readers", () => {
  upgrade("--values", join(CHART, "../everything.yaml"));
  checkPods();
  assert.deepEqual(secretsByService(), {
    ingress: "NATS_URL DATABASE_URL ACME_KEY BILLING_KEY OIDC_CLIENT_SECRET OPENAI_API_KEY TELEGRAM_TOKEN",
    router: "NATS_URL DATABASE_URL ACME_KEY JUDGE_KEY OPENAI_API_KEY",
    "turn-runner": "NATS_URL ACME_KEY OPENAI_API_KEY",
    "tool-executor": "NATS_URL CRM_TOKEN",
    compaction: "NATS_URL ACME_KEY OPENAI_API_KEY",
    projector: "NATS_URL DATABASE_URL",
  });
  assert.equal(get("hpa,scaledobjects,podmonitors,prometheusrules,pvc").items.length, 6);
  assert.match(JSON.stringify(get("scaledobjects").items), /"natsServerMonitoringEndpoint":"nats:8222"/);
});

step("the sandbox takes only tool-executor out of the restricted profile", () => {
  upgrade("--set", "sandbox.enabled=true");
  assert.throws(checkPods, ({ stderr }: { stderr: string }) => {
    assert.deepEqual(stderr.match(/(?<=pods ")[\w-]+(?=" is forbidden)/g), ["demo-turnpike-tool-executor"]);
    return true;
  });
});

step("a rollback brings the first release back", () => {
  run("helm", ["rollback", "demo", "1"]);
  assert.equal(workloads().length, 8);
});

step("bad values are refused, with their cause", () => {
  for (const [setting, cause] of [
    ["services.turn-runer.replicas=3", /turn-runer/],
    ["defaults.replicas=0", /replicas/],
    ["nats.bundled=false", /set nats.urlSecret/],
    ["services.router.autoscaling.mode=queue", /router has no queue/],
    ["config.providers.acme.apiKey=${ACME_KEY}", /neither `secrets` nor `env`/],
    ["secrets.STRAY.name=stray", /does not use secrets.STRAY/],
  ] as const) {
    assert.throws(() => run("helm", ["template", CHART, "--set", setting]), cause);
  }
});

/** Ingress's code fetches the keys as its pod would: with the cluster's CA, and the token of a plain service account. */
async function checkServiceAccountToken(): Promise<void> {
  const dir = running.use(mkdtempDisposableSync(join(tmpdir(), "turnpike-account-"))).path;
  const [caFile, tokenFile] = [join(dir, "ca.crt"), join(dir, "token")];
  const tokenFor = (...flags: string[]) => run("kubectl", ["create", "token", "default", ...flags]).trim();
  const [{ cluster }] = JSON.parse(run("kubectl", ["config", "view", "--flatten", "-o", "json"])).clusters;
  writeFileSync(caFile, Buffer.from(cluster["certificate-authority-data"], "base64"));
  writeFileSync(tokenFile, tokenFor());
  const account = { issuer: cluster.server, subject: "system:serviceaccount:default:default", audience: "turnpike" };
  const config = parseConfig({ serviceAccounts: { web: { ...account, caFile, tokenFile } } });
  const tokens = new ServiceTokens({ config: () => config, logger: console });
  assert.equal((await tokens.callerOf(tokenFor("--audience", "turnpike"))).key, "service:web");
  await assert.rejects(tokens.callerOf(tokenFor()), /another audience/);
  console.log("ok  a service account's token is accepted, but not one that is meant for the API server");
}

await checkServiceAccountToken();
