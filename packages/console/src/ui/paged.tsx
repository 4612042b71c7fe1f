import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";

/** Queries a paginated list of the API, one page at a time. */
export function usePages<Page extends { nextPageToken: string }>(
  queryKey: readonly unknown[],
  read: (pageToken: string, signal: AbortSignal) => Promise<Page>,
  refetchInterval: number | false = false,
) {
  return useInfiniteQuery({
    queryKey,
    queryFn: ({ pageParam, signal }) => read(pageParam, signal),
    initialPageParam: "",
    getNextPageParam: ({ nextPageToken }) => nextPageToken || undefined,
    placeholderData: keepPreviousData,
    refetchInterval,
  });
}

/** A button that loads the next page of a list, if there is one. */
export function More({ of, children }: { of: ReturnType<typeof usePages>; children: string }) {
  if (!of.hasNextPage) return null;
  return (
    <button
      type="button"
      className="button centred"
      disabled={of.isFetchingNextPage}
      onClick={() => of.fetchNextPage()}
    >
      {children}
    </button>
  );
}
