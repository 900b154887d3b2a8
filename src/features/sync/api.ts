import { z } from 'zod';
import { method, scopeSchema } from '../../protocol/method.ts';

/** Session tokens run to a few kilobytes. */
const secret = z.string().min(1).max(16_384);
const credentialsSchema = z.object({ accessKeyId: secret, secretAccessKey: secret, sessionToken: secret.optional() });
export type Credentials = z.infer<typeof credentialsSchema>;

export type SharedKind = 'decision' | 'rule' | 'fix' | 'note' | 'checkpoint';

/** One record that would leave this machine. */
export interface Leaving {
  kind: SharedKind;
  text: string;
  /** All of it, as it would be stored. */
  record: object;
}

/** Counts of records. Under `dryRun`, what would happen. */
export interface SyncReport {
  uri: string;
  author: string;
  dryRun: boolean;
  pushed: number;
  pulled: number;
  /** Forgotten or withdrawn here, and so taken from the store. */
  removalsPushed: number;
  removalsPulled: number;
  /** Rows of the store that are invalid or past a limit. */
  rejected: number;
  /** Under `dryRun`: the first 1,000 of `pushed`. */
  leaving?: Leaving[];
}

export type SyncStatus =
  | { joined: false; error?: string }
  | {
      joined: true;
      uri: string;
      endpoint?: string;
      /** Records that the store holds, as of the last sync. */
      shared: number;
      /** Changes made here that have not reached the store. */
      pending: number;
      /** Whether something forgotten here may still be in the store's files. */
      erasurePending: boolean;
      lastSyncTsMs?: number;
      /** Why the last sync failed. */
      error?: string;
    };

const oneWorkspace = scopeSchema.omit({ all: true });

export const syncMethods = {
  /** With `uri`, joins that store first. The caller has the user's consent, which `dryRun` helps to ask for. */
  sync: method(
    oneWorkspace.extend({
      uri: z.string().min(1).max(4096).optional(),
      endpoint: z.string().min(1).max(2048).optional(),
      region: z
        .string()
        .regex(/^[\w-]{1,64}$/)
        .optional(),
      /** Kept in memory for the workspace's background syncs. */
      credentials: credentialsSchema.optional(),
      dryRun: z.boolean().default(false),
    }),
  ).returns<SyncReport>(),
  /** Does not reach the store. */
  syncStatus: method(oneWorkspace).returns<SyncStatus>(),
  /** Stops syncing. Returns the status from just before. */
  syncLeave: method(oneWorkspace).returns<SyncStatus>(),
};
