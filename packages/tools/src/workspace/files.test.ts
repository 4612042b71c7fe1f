import { execFileSync } from "node:child_process";
import { chmodSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { agentDefaults, parseConfig } from "@turnpike/config";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { newSession } from "../call.fixture.ts";
import { editFile, readFile, sendFile, writeFile } from "./files.ts";
import { listFiles, searchFiles } from "./find.ts";
import { namesOf } from "./workspace.ts";

test("a file is written, replaced, listed and searched", async () => {
  const { call } = newSession();
  await call(writeFile, { path: "notes/a.txt", content: "a much longer first draft" });
  expect(await call(writeFile, { path: "/workspace/notes/a.txt", content: "one\nTwö\n" })).toMatch(/^Wrote 9 bytes/);
  await call(writeFile, { path: "b.bin", content: "twö\0" });
  expect(await call(readFile, { path: "./notes/../notes/a.txt", limit: null })).toBe("one\nTwö\n");
  expect(await call(listFiles, {})).toBe("b.bin\nnotes/");
  expect(await call(listFiles, { recursive: true })).toBe("b.bin\nnotes/\nnotes/a.txt");
  expect(await call(searchFiles, { text: "twÖ" })).toMatch(/^notes\/a.txt:2: Twö\n\[Not searched.*: 1.\]$/);
  expect(await call(readFile, { path: "b.bin" })).toBe("Error: The file is not UTF-8 text. It has 5 bytes.");
  expect(await call(readFile, { path: "notes" })).toBe('Error: "notes" is a folder.');
});

test("a file is read in pages of whole lines", async () => {
  const { call } = newSession({ agent: { ...agentDefaults, tools: { ...agentDefaults.tools, maxResultChars: 1000 } } });
  const line = (index) => `${index}`.padEnd(299, ".");
  await call(writeFile, { path: "a", content: [1, 2, 3].map(line).join("\n") });
  expect(await call(readFile, { path: "a" })).toBe(`${line(1)}\n${line(2)}\n[The file goes on at offset 3.]`);
  expect(await call(readFile, { path: "a", offset: 2, limit: 1 })).toBe(`${line(2)}\n[The file goes on at offset 3.]`);
  expect(await call(readFile, { path: "a", offset: 3 })).toBe(line(3));
  expect(await call(readFile, { path: "a", offset: 9 })).toBe("Error: The file ends at line 3.");
});

test("an edit needs one match, and keeps the file's mark, line ends and permissions", async () => {
  const { call, workspace } = newSession();
  const edit = (old_text, new_text, more) => call(editFile, { path: "a", old_text, new_text, ...more });
  await call(writeFile, { path: "a", content: "\uFEFFx\r\ny\r\ny\r\n" });
  chmodSync(join(workspace, "a"), 0o755);
  expect(await edit("z", "")).toMatch(/^Error: The old text is not in the file/);
  expect(await edit("y", "")).toMatch(/^Error: The old text occurs 2 times/);
  await edit("x\ny", "$&\nyy");
  expect(await edit("y", "", { replace_all: true })).toBe("Replaced 3 occurrences in a.");
  expect(readFileSync(join(workspace, "a"), "utf8")).toBe("\uFEFF$&\r\n\r\n\r\n");
  expect(statSync(join(workspace, "a")).mode & 0o777).toBe(0o755);
});

test("no path leads out of the workspace", async () => {
  const piece = fc.constantFrom("..", ".", "", "a", "workspace", "workspace2", "...", "..a", "\0");
  const inside = (pieces) => {
    let names = [];
    try {
      names = namesOf(pieces.join("/"));
    } catch (error) {
      return error.message.includes("outside the workspace");
    }
    return resolve("/root", ...names) === ["/root", ...names].join("/");
  };
  await fc.assert(fc.property(fc.array(piece, { maxLength: 6 }), inside), { seed: 1, numRuns: 500 });
  expect(() => namesOf("../workspace2/a")).toThrow("outside");
});

test("no link is followed, and no error names a path of the host", async () => {
  const { call, root, workspace } = newSession();
  const outside = join(root, "outside");
  for (const folder of [workspace, outside]) mkdirSync(folder, { recursive: true });
  writeFileSync(join(outside, "secret"), "plum");
  symlinkSync(outside, join(workspace, "folder"));
  symlinkSync(join(outside, "secret"), join(workspace, "file"));
  symlinkSync(join(outside, "new"), join(workspace, "dangling"));

  for (const path of ["file", "folder/secret", "dangling", "folder/deep/new"]) {
    const refusal = `Error: "${path.split("/")[0]}" is a link, and links are not followed.`;
    expect(await call(readFile, { path })).toBe(refusal);
    expect(await call(sendFile, { path })).toBe(refusal);
    expect(await call(writeFile, { path, content: "x" })).toBe(refusal);
    expect(await call(editFile, { path, old_text: "plum", new_text: "x" })).toBe(refusal);
    expect(await call(listFiles, { path })).toBe(refusal);
  }
  expect(await call(listFiles, { recursive: true })).toBe("dangling@\nfile@\nfolder@");
  expect(await call(searchFiles, { text: "plum" })).toBe("No line matches.");
  expect([readdirSync(outside), readFileSync(join(outside, "secret"), "utf8")]).toEqual([["secret"], "plum"]);
});

test("a pipe is refused, and not waited for", async () => {
  const { call, workspace } = newSession();
  await call(listFiles, {});
  execFileSync("mkfifo", [join(workspace, "pipe")]);
  expect(await call(readFile, { path: "pipe" })).toBe('Error: "pipe" is not a regular file.');
  expect(await call(writeFile, { path: "pipe", content: "" })).toBe('Error: "pipe" is not a regular file.');
});

test("without a folder for workspaces, the tools name the setting", async () => {
  expect(await newSession({ config: parseConfig({}) }).call(listFiles, {})).toContain('"tools.workspaces"');
});
