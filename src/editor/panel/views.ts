// What the extension sends to the webview. Text from a config has been through `visible`.
import type { Status } from '../../approval/decide';
import type { EventKind } from '../../approval/history';
import type { Severity } from '../../audit/finding';

export type Page = ListPage | ServerPage | ReviewPage | SetupPage | ImportPage;

export interface View {
  /** Counts the pages opened so far. The webview moves the focus when it changes. */
  readonly visit: number;
  readonly page: Page;
  readonly banners: readonly BannerView[];
}

export interface BannerView {
  readonly id: string;
  readonly text: string;
  readonly tone: 'info' | 'warning';
  readonly action?: string;
}

export interface Location {
  readonly label: string;
  /** Not for display: it is sent back to open the file. */
  readonly file: string;
  readonly line: number;
}

export interface EnforcementRow {
  /** The client's label. */
  readonly client: string;
  /** A few words, such as "at launch". */
  readonly how: string;
  /** False where a server that is not approved would start all the same. */
  readonly blocks: boolean;
  readonly detail?: string;
}

/** One file's entry. Identical entries share a row and a card. */
export interface Source {
  readonly id: string;
  readonly clients: readonly string[];
  readonly scope: string;
  /** Absent for a launch that no file declares. */
  readonly location?: Location;
}

export interface FindingView {
  readonly rule: string;
  readonly severity: Severity;
  readonly message: string;
  readonly remedy: string;
  readonly location: Location;
}

export type Shelf = 'pending' | 'invalid' | 'approved' | 'denied' | 'inactive';

export interface Heading {
  readonly id: string;
  readonly name: string;
  readonly status: Status;
  readonly shelf: Shelf;
  readonly sources: readonly Source[];
  readonly tags: readonly string[];
}

export interface Row extends Heading {
  /** The command or URL without its secrets, for the filter. */
  readonly launch: string;
  readonly worst?: Pick<FindingView, 'severity' | 'message'>;
  readonly enforcement: readonly Pick<EnforcementRow, 'how' | 'blocks'>[];
}

export interface ListPage {
  readonly kind: 'list';
  readonly rows: readonly Row[];
  readonly problems: readonly { readonly location: Location; readonly message: string }[];
  readonly findings: readonly FindingView[];
  readonly machine: string;
  readonly searched: readonly string[];
  readonly needsSetup: boolean;
}

export interface FieldView {
  readonly label: string;
  readonly value: string;
}

export interface Segment {
  readonly text: string;
  /** An `omitted` one stands for a long stretch that is the same on both sides. */
  readonly kind: 'same' | 'changed' | 'omitted';
}

export interface Change {
  readonly label: string;
  readonly before?: readonly Segment[];
  readonly after?: readonly Segment[];
  readonly note?: string;
}

/** All that the user must see before approving. */
export interface Card extends Heading {
  /** Names exactly what this card shows. Every decision sends it back. */
  readonly version: string;
  readonly command?: readonly string[];
  readonly fields: readonly FieldView[];
  readonly secrets?: 'masked' | 'revealed';
  /** Names the approval that `changes` start from. */
  readonly baseline?: string;
  readonly formerlyApprovedOn?: string;
  readonly changes: readonly Change[];
  readonly findings: readonly FindingView[];
  /** The links among its files, and a decision on the same entry in another folder. */
  readonly remarks: readonly string[];
  readonly consequence: string;
  readonly warning?: string;
  readonly can: { readonly approve: boolean; readonly keepBoth: boolean; readonly deny: readonly DenialScope[] };
}

export type DenialScope = 'change' | 'server';

export interface EventView {
  readonly time: string;
  readonly kind: EventKind;
  readonly by: string;
  readonly detail?: string;
}

export interface ServerPage {
  readonly kind: 'server';
  readonly card: Card;
  /** Why it does not start, or what the approval means. */
  readonly summary: string;
  readonly fingerprint: string;
  readonly commit?: string;
  readonly dismissed: readonly (FindingView & { readonly reason: string })[];
  readonly enforcement: readonly EnforcementRow[];
  readonly history: readonly EventView[];
  readonly canReset: boolean;
  readonly othersPending: number;
  readonly settings: ServerSettings;
  readonly opensAtSettings: boolean;
}

/** Those of one source, except for `scripts`. */
export interface ServerSettings {
  readonly id: string;
  readonly scripts?: { readonly names: readonly string[]; readonly held: boolean };
  readonly actions: readonly string[];
  readonly protection?: unknown;
}

export interface ReviewPage {
  readonly kind: 'review';
  /** Each of these needs a click of its own. */
  readonly notable: readonly Card[];
  readonly plain: readonly Card[];
  /** How many more come once these are decided. */
  readonly later: number;
  readonly reuse?: { readonly versions: readonly string[]; readonly text: string };
}

export interface SetupChoice {
  readonly id: string;
  readonly label: string;
  readonly detail?: string;
  /** The files that it edits. */
  readonly files: readonly string[];
  readonly checked: boolean;
}

export interface SetupPage {
  readonly kind: 'setup';
  readonly choices: readonly SetupChoice[];
}

export interface ImportPage {
  readonly kind: 'import';
  readonly targets: readonly { readonly file: string; readonly label: string }[];
  readonly target: string;
  readonly candidates: readonly {
    readonly id: string;
    readonly name: string;
    readonly origin: string;
    readonly chosen: boolean;
    readonly obstacle?: string;
  }[];
  /** Absent while nothing is chosen. */
  readonly preview?: {
    readonly version: string;
    readonly text: string;
    readonly questions: readonly {
      readonly id: string;
      readonly what: string;
      readonly mayCopy: boolean;
      readonly isCopied: boolean;
    }[];
    readonly notes: readonly string[];
  };
}
