type Read<Page> = (pageToken: string) => Promise<Page>;

/** Yields every page of a list. Each page is fetched only when the caller asks for it. */
export async function* pagesOf<Page extends { nextPageToken: string }>(read: Read<Page>): AsyncGenerator<Page> {
  let pageToken = "";
  do {
    const page = await read(pageToken);
    yield page;
    pageToken = page.nextPageToken;
  } while (pageToken);
}

/** Reads the pages of a list until it has `limit` items. */
export async function collect<Page extends { nextPageToken: string }, Item>(
  limit: number,
  read: Read<Page>,
  itemsOf: (page: Page) => Item[],
): Promise<Item[]> {
  const items: Item[] = [];
  for await (const page of pagesOf(read)) {
    items.push(...itemsOf(page));
    if (items.length >= limit) break;
  }
  return items.slice(0, limit);
}
