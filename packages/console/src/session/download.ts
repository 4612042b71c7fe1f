/** Saves a file. Its type is one that no browser would show or run. */
export function download(name: string, content: BlobPart[]): void {
  const href = URL.createObjectURL(new Blob(content, { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}
