// What the extension sends to the webview. Text from a config has been through `visible`.
import type { HistoryEvent } from '../../approval/history';
import type { Release } from '../../approval/locks';
import type { ScriptHold } from '../../decisions/decisions';
import type { UpdateView } from '../../presentation/locking';
import type { Review } from '../../presentation/review';
import type { FindingView, Location } from '../../presentation/sources';
import type { ProtectionView } from '../protection/view';

export type Page = ListPage | ServerPage | ReviewPage | SetupPage | ImportPage;

export interface View {
  /** Counts the pages opened so far. The webview moves the focus when it changes. */
  readonly visit: number;
  readonly page: Page;
  readonly banners: readonly (Banner & { readonly id: string })[];
}

/** A button. JSON leaves `run` out, so the webview can only ask for an action that it was offered. */
export interface Action {
  readonly id: string;
  readonly label: string;
  run(): unknown;
}

export interface Banner {
  readonly text: string;
  readonly tone?: 'info' | 'warning';
  readonly action?: Omit<Action, 'id'>;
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

export type Shelf = 'pending' | 'invalid' | 'approved' | 'denied' | 'inactive';

/** Where a group of identical entries stands in the list. */
export interface Listing {
  readonly id: string;
  readonly shelf: Shelf;
  readonly tags: readonly string[];
}

export interface Row extends Listing, Pick<Review, 'name' | 'status' | 'sources'> {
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

export interface Card extends Listing, Review {
  /** Names exactly what this card shows. Every decision sends it back. */
  readonly version: string;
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
  readonly history: readonly Pick<HistoryEvent, 'time' | 'kind' | 'by' | 'detail'>[];
  readonly canReset: boolean;
  readonly othersPending: number;
  readonly settings: ServerSettings;
  readonly opensAtSettings: boolean;
}

/** Those of one source, except for `scripts`. */
export interface ServerSettings {
  readonly id: string;
  readonly scripts?: { readonly names: readonly string[]; readonly hold: ScriptHold };
  readonly actions: readonly Action[];
  readonly lock?: LockView;
  readonly protection?: ProtectionView;
}

export interface LockView {
  readonly sentence: string;
  readonly isLocked: boolean;
  readonly update?: UpdateView;
  readonly previous?: Release;
  /** These two are unset where there is no such choice. */
  readonly follows?: boolean;
  readonly usesLauncher?: boolean;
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
    readonly questions: readonly { readonly id: string; readonly what: string; readonly mayCopy: boolean }[];
    readonly notes: readonly string[];
  };
}
