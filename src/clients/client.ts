import type { JsonObject, JsonPath } from '../base/json';
import type { Layers } from '../config/layers';
import type { ClientId, Declaration, Scope } from '../config/model';
import type { Places } from '../config/places';
import type { Source } from '../config/source';
import type { VariableSyntax } from '../config/variables';
import type { DenyList } from './deny-list';
import type { Terminal } from './terminal';

/** One program that starts MCP servers: where it looks, how it reads what it finds, and how it can be stopped. */
export interface Client {
  readonly id: ClientId;
  readonly label: string;
  sources(places: Places): Source[];
  /** Set for a client that merges the entries of one name from several files. */
  readonly layers?: (places: Places) => Layers;

  /** The references that it expands. Undefined where that is not known. */
  readonly variables?: readonly VariableSyntax[];
  /** The entry key with which it turns a server off, `none` if it ignores both, undefined if not known. */
  readonly offSwitch?: 'disabled' | 'enabled' | 'none';
  /** The scopes whose files it rejects whole for a comment or a trailing comma. */
  readonly strictJson?: readonly Scope[];
  /** Whether it applies an entry's `sandboxEnabled`. */
  readonly sandboxes?: boolean;
  /** Set for a client that has no open project, so that a repository's files cannot reach its servers. */
  readonly ignoresProject?: boolean;
  /** The other ways in which it may have saved this entry, without changing what it launches. */
  readonly respellings?: (entry: JsonObject) => JsonObject[];
  readonly pins?: RepositoryInputs;

  readonly denyList?: DenyList;
  readonly terminal?: Terminal;
  readonly policy?: Policy;
  /** Where an entry of the user's takes the place of a repository's. The client rewrites that file all the time. */
  readonly overridePlace?: (declaration: Declaration, places: Places) => { file: string; path: JsonPath };
  /** For a client that is an extension and starts its servers in the extension host: the folder that it is in. */
  readonly extensionFolder?: RegExp;
  /** VS Code's names for it, where VS Code can be told to start its entries too. */
  readonly importedAs?: readonly string[];
  /** What it asks before a launch, if it does. */
  readonly asksItself?: string;
}

/** What the client feeds into a launch from the repository, outside the entry. */
interface RepositoryInputs {
  /** Settings files whose `env` every server gets. */
  readonly settingsEnv?: readonly string[];
  /** Env files that it loads unasked, and from which it fills in references. */
  readonly envFiles?: readonly string[];
  /** Whether `${config:…}` may stand for a setting of the workspace. */
  readonly editorSettings?: boolean;
}

/** An administrator's allowlist. */
export interface Policy {
  /** What `mcp-latch policy` calls it, the usual name first. */
  readonly names: readonly [string, ...string[]];
  readonly summary: string;
  /** Whether an entry of the list may hold the same `${NAME}` as the config. */
  readonly keepsVariables?: boolean;
  /** Whether it also binds VS Code's agent host. */
  readonly bindsAgentHost?: boolean;
  render(allowed: readonly JsonObject[]): JsonObject;
}
