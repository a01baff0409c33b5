import { clientsOf } from '../clients';
import { copilotCli } from '../clients/copilot-cli';
import { vscodeClient } from '../clients/vscode';
import type { Declaration } from '../config/model';
import type { VariableSyntax } from '../config/variables';

/** What a client does to an entry between reading it and starting it. */
export interface Dialect {
  /** The references that it expands. */
  readonly syntaxes: readonly VariableSyntax[];
  readonly expandsHome?: boolean;
  /** A declared `PATH` is added to the client's own, and does not replace it. */
  readonly appendsPath?: boolean;
  /** It takes neither `cwd` nor `envFile` from the entry. */
  readonly ignoresFolders?: boolean;
}

/** VS Code 1.139 expands nothing in another client's file, and 1.151 does. */
const lastLiteralMinor = 139;
const firstExpandingMinor = 151;

/** How VS Code of this version reads an entry. There are two ways where the version leaves it open. */
export function editorDialects({ clients, file }: Declaration, version: string): Dialect[] {
  const own = { syntaxes: vscodeClient.variables ?? [], expandsHome: true, appendsPath: true };
  const isShared = /[\\/]\.mcp\.json$/.test(file);
  if (clients.includes(vscodeClient.id) && !isShared) return [own];

  const [major = 0, minor = 0] = version.split('.').map(Number);
  const literal = { ...own, syntaxes: [], ignoresFolders: true };
  if ((major === 1 && minor <= lastLiteralMinor) || !(isShared || clients.includes(copilotCli.id))) return [literal];
  const expanding: Dialect = { ...literal, syntaxes: ['braced'] };
  return major === 1 && minor < firstExpandingMinor ? [expanding, literal] : [expanding];
}

/** For a start that no one client asked for: whatever any client of the entry would do. */
export function sharedDialect({ clients }: Declaration): Dialect {
  const syntaxes = clientsOf({ clients }).flatMap(
    ({ variables }) => variables ?? (['editor', 'env', 'braced'] as const),
  );
  return { syntaxes, expandsHome: syntaxes.includes('editor'), appendsPath: clients.join() === vscodeClient.id };
}
