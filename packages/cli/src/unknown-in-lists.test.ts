import { parseConfig } from "@turnpike/config";
import { expect, test } from "vitest";
import { unknownInLists } from "./unknown-in-lists.ts";

test("a name in a list that the config does not have gets a note", () => {
  const config = parseConfig({
    providers: { local: { protocol: "openai-chat", baseUrl: "https://models.example/v1" } },
    agents: { support: { model: "local/large", models: ["local/small"] } },
    keys: { dev: { secret: "secret", agents: ["support", "suport"], plans: ["local/small"] } },
    limits: { plans: ["later"] },
  });
  expect([...unknownInLists(config)]).toEqual([
    expect.stringMatching(/^limits.plans: .* unknown plan "later"/),
    expect.stringMatching(/^keys.dev.agents: .* did you mean "support"/),
  ]);
});
