import { type ListPairsRequest, ListPairsResponse } from "@turnpike/contracts/pair_service";
import { Pair, Review, Sample } from "@turnpike/contracts/shadow";
import { isInReach, type Reach } from "../owner.ts";
import { fitPage, pageToken, readPageToken } from "../pages.ts";
import { columnText, type Sql } from "../store/index.ts";

const PAGE_PAIRS = 20;

export interface StoredPair {
  readonly sample: Sample;
  readonly pair: Pair;
  readonly reviews: Review[];
}

const withText = (sql: Sql) =>
  sql`samples as s join pairs as p on (p.tenant, p.session_id, p.sample_id) = (s.tenant, s.session_id, s.id)`;

export async function listPairs(sql: Sql, reach: Reach, request: ListPairsRequest): Promise<ListPairsResponse> {
  const { tenant } = reach;
  const [from = Number.MAX_SAFE_INTEGER] = readPageToken(request.pageToken);
  const rows = await sql<{ id: string; sequence: number; bytes: number }[]>`
    select id, sequence::float8, octet_length(p.body) + octet_length(s.body) as bytes from ${withText(sql)}
    where s.tenant = ${tenant} and s.plan = ${columnText(request.plan)} and sequence <= ${from}::int8
      and ${request.winner} in ('', winner) and ${isInReach(sql, reach, "s.session_id")}
    order by s.sequence desc limit ${PAGE_PAIRS + 1}`;
  const page = fitPage(rows.slice(0, PAGE_PAIRS), ({ bytes }) => bytes);
  const next = rows[page.length];
  const pairs = await readPairs(
    sql,
    tenant,
    page.map(({ id }) => id),
  );
  const missing = request.pageToken ? {} : await readMissing(sql, reach, request.plan);
  return { ...ListPairsResponse.create(missing), pairs, nextPageToken: next ? pageToken(next.sequence) : "" };
}

async function readMissing(sql: Sql, reach: Reach, plan: string) {
  const missing = () => sql`
    samples where tenant = ${reach.tenant} and plan = ${columnText(plan)} and winner = ''
      and ${isInReach(sql, reach, "samples.session_id")}`;
  const [latest] = await sql<{ count: number; body: Uint8Array }[]>`
    select (select count(*)::float8 from ${missing()}) as count, body from ${missing()} order by sequence desc limit 1`;
  return latest ? { withoutVerdict: latest.count, latestCause: Sample.decode(latest.body).missing } : {};
}

/** Undefined if the tenant has no such pair, or it has been erased. */
export async function readPair(sql: Sql, tenant: string, id: string): Promise<StoredPair | undefined> {
  return (await readPairs(sql, tenant, [columnText(id)]))[0];
}

/**
 * The next of the pairs that the judge has compared and this person has not. They come in the order of a hash, so that
 * those who stop early have still judged a random sample.
 */
export async function readUnreviewed(
  sql: Sql,
  reach: Reach,
  { plan, author }: { plan: string; author: string },
): Promise<{ next: StoredPair | undefined; remaining: number }> {
  const { tenant } = reach;
  // These are set operations and not joins, because Postgres may plan a join of growing tables as a nested loop.
  const [first] = await sql<{ id: string; remaining: number }[]>`
    select id, count(*) over ()::float8 as remaining from (
      select id from samples where tenant = ${tenant} and plan = ${columnText(plan)} and judge <> ''
        and ${isInReach(sql, reach, "samples.session_id")}
      intersect select sample_id from pairs where tenant = ${tenant} and plan = ${columnText(plan)}
      except select sample_id from reviews where tenant = ${tenant} and author = ${columnText(author)}) as waiting
    order by sha256(convert_to(id, 'UTF8')) limit 1`;
  const [next] = first ? await readPairs(sql, tenant, [first.id]) : [];
  return { next, remaining: first?.remaining ?? 0 };
}

async function readPairs(sql: Sql, tenant: string, ids: string[]): Promise<StoredPair[]> {
  const [rows, reviews] = await Promise.all([
    sql<{ id: string; sample: Uint8Array; pair: Uint8Array }[]>`
      select id, s.body as sample, p.body as pair from ${withText(sql)}
      where s.tenant = ${tenant} and id = any(${ids}::text[]) order by sequence desc`,
    sql<{ sample_id: string; body: Uint8Array }[]>`
      select sample_id, body from reviews where tenant = ${tenant} and sample_id = any(${ids}::text[]) order by author`,
  ]);
  return rows.map(({ id, sample, pair }) => ({
    sample: Sample.decode(sample),
    pair: Pair.decode(pair),
    reviews: reviews.filter(({ sample_id }) => sample_id === id).map(({ body }) => Review.decode(body)),
  }));
}
