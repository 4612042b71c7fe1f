/** Saves content as a file. It is typed application/octet-stream, so that no browser displays or runs it. */
export function download(name: string, content: BlobPart[]): void {
  const href = URL.createObjectURL(new Blob(content, { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}
