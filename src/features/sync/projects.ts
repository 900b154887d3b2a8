import { basename } from 'node:path';
import { z } from 'zod';
import { hash } from '../../base/hash.ts';
import { type Aliases, type Identity, recognise } from '../../store/identity.ts';
import { parseBody, requireFormat, SHARED_FORMAT } from './format.ts';
import type { SharedStore } from './shared-store.ts';
import type { SharedTable } from './shared-table.ts';

/** The table from which each repository's own table follows. A row gives the aliases of one checkout. */
const PROJECTS = 'waymark_projects';

const alias = z.string().min(1).optional();
const checkoutSchema = z.object({ origin: alias, rootCommit: alias, name: alias });
type Checkout = z.infer<typeof checkoutSchema>;
type Project = Aliases & { table: string };

/** A folder with no origin and no commit has only its name to go by. */
function checkoutOf({ origin, rootCommit, path }: Identity): Checkout {
  return origin || rootCommit ? { origin, rootCommit } : { name: basename(path) };
}

function idOf({ origin, rootCommit, name }: Checkout): string {
  return hash(origin, rootCommit, name);
}

async function readCheckouts(table: SharedTable | undefined): Promise<Checkout[]> {
  const checkouts: Checkout[] = [];
  await table?.refresh();
  for await (const { rows } of table?.pages(0) ?? []) {
    for (const { format } of rows) requireFormat(format);
    checkouts.push(...rows.flatMap(({ body }) => checkoutSchema.safeParse(parseBody(body ?? '')).data ?? []));
  }
  return checkouts;
}

/**
 * Groups checkouts into projects in the order of their rows, by the rules that local workspaces go by. A checkout's
 * table depends only on the rows before its own, so members who join at once agree.
 */
function tableOf(wanted: Checkout, checkouts: Checkout[]): string {
  const projects: Project[] = [];
  const place = (checkout: Checkout): string => {
    const { origin, rootCommit, name } = checkout;
    const known = recognise({ root: '', path: name ?? '', origin, rootCommit }, projects);
    const project = known ?? {
      table: `waymark_${idOf(checkout)}`,
      origins: [],
      rootCommits: [],
      paths: [],
      inodes: [],
    };
    if (!known) projects.push(project);
    if (origin) project.origins.push(origin);
    if (rootCommit) project.rootCommits.push(rootCommit);
    if (name) project.paths.push(name);
    return project.table;
  };
  for (const checkout of checkouts) {
    if (idOf(checkout) === idOf(wanted)) break;
    place(checkout);
  }
  return place(wanted);
}

/** The name that a repository's table has or would have. */
export async function findProject(store: SharedStore, identity: Identity): Promise<string> {
  return tableOf(checkoutOf(identity), await readCheckouts(await store.find(PROJECTS)));
}

/** The name of a repository's table, once the store knows this checkout's aliases. */
export async function enrolProject(store: SharedStore, identity: Identity): Promise<string> {
  const checkout = checkoutOf(identity);
  const key = idOf(checkout);
  const table = await store.findOrCreate(PROJECTS);
  const checkouts = await readCheckouts(table);
  if (checkouts.some((known) => idOf(known) === key)) return tableOf(checkout, checkouts);
  const body = JSON.stringify(checkout);
  await table.append([{ format: `${SHARED_FORMAT}`, op: 'put', key, member: '', author: '', body }]);
  return tableOf(checkout, await readCheckouts(table));
}
