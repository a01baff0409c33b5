export interface Commit {
  readonly hash: string;
  /** As the commit claims it. */
  readonly author: string;
  readonly time: string;
  readonly subject: string;
}

/** Where the change to a script came from. */
export interface Provenance {
  /** `unknown` where git could not say, which holds a server as `elsewhere` does. */
  readonly from: 'here' | 'elsewhere' | 'unknown';
  /** Those that brought it from elsewhere, where they are known. */
  readonly commits: readonly Commit[];
  /** The commit that was checked out at the approval. */
  readonly base?: string;
  /** Reads both versions, for a review. Undefined where one of them cannot be had. */
  readonly texts?: () => Texts | undefined;
}

export interface Texts {
  readonly before: string;
  readonly after: string;
  /** False if the approved text was never committed, so that `before` is only that of `base`. */
  readonly isFromApproved: boolean;
}

/** By the time of the approval that the script is compared with, then by file. */
export type Provenances = ReadonlyMap<string, ReadonlyMap<string, Provenance>>;
