/** One revision of a capsule's text. Rows are only ever added, and count while the log's entry has their stamp. */
export interface Stamp {
  id: string;
  textHash: string;
}

export type IsCurrent = (stamp: Stamp) => boolean;

export interface Scored extends Stamp {
  score: number;
}
