import { Event, Status } from "@turnpike/contracts/event";
import { Role } from "@turnpike/contracts/message";
import { textPart } from "@turnpike/contracts/parts";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { UpdateBuilder } from "./update-builder.ts";

const event = ($case, value) => Event.create({ kind: { $case, value } });
const pieces = fc.array(fc.string({ minLength: 1, maxLength: 4 }), { minLength: 1, maxLength: 6 });

/** What happens to each piece of live text: it arrives, is lost, arrives twice, or comes a commit early or late. */
const fates = fc.array(fc.constantFrom("on time", "on time", "on time", "lost", "twice", "early", "late"), {
  minLength: 18,
  maxLength: 18,
});

test("whatever happens to live text, and however often the step restarts, a watcher ends with the answer", async () => {
  const property = fc.property(fc.array(pieces, { minLength: 1, maxLength: 3 }), fates, (tries, fate) => {
    const answer = tries.at(-1).join("");
    const commits = [
      [
        event("messageAdmitted", { messageId: "m" }),
        event("nodeAdded", { messageId: "m" }),
        event("stepStarted", { epoch: 1 }),
      ],
      ...tries.slice(1).map((_, index) => [event("stepStarted", { epoch: index + 2 })]),
      [
        event("nodeAdded", { id: "n2", message: { role: Role.ASSISTANT, parts: [textPart(answer)] } }),
        event("messageEnded", { messageId: "m", status: Status.COMPLETED, nodeId: "n2" }),
      ],
    ];
    const before = commits.map(() => []);
    for (const [index, texts] of tries.entries()) {
      let offset = 0;
      for (const text of texts) {
        const places = { "on time": [1], lost: [], twice: [1, 1], early: [0], late: [2] }[
          fate[(6 * index + offset) % fate.length]
        ];
        for (const place of places) before[index + place]?.push({ epoch: index + 1, offset, text });
        offset += text.length;
      }
    }

    const builder = new UpdateBuilder("s", { id: "m" });
    const lines = commits.flatMap((events, index) => [
      ...before[index].flatMap((delta) => builder.readDelta(delta)),
      ...builder.read(events),
    ]);
    let shown = "";
    for (const { $case, value } of lines) {
      if ($case === "text") shown += value;
      if ($case === "discard") shown = shown.slice(0, -value.length);
    }
    expect([shown, lines.at(-1).value.text]).toEqual([answer, answer]);
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});
