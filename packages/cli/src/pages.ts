/** Reads the pages of a list until it has `limit` items. */
export async function collect<Page extends { nextPageToken: string }, Item>(
  limit: number,
  read: (pageToken: string) => Promise<Page>,
  itemsOf: (page: Page) => Item[],
): Promise<Item[]> {
  const items: Item[] = [];
  let pageToken = "";
  do {
    const page = await read(pageToken);
    items.push(...itemsOf(page));
    pageToken = page.nextPageToken;
  } while (pageToken && items.length < limit);
  return items.slice(0, limit);
}
