import type { Span } from './document';
import { spliced } from './splice';

/** The ways that clients write a reference. Each client expands only some: see `Client.variables`. */
export type VariableSyntax =
  | 'editor' // ${workspaceFolder}, ${userHome}
  | 'env' // ${env:NAME}
  | 'input' // ${input:id}
  | 'config' // ${config:key}
  | 'command' // ${command:id}
  | 'file' // ${file:path}
  | 'plugin' // ${CLAUDE_PLUGIN_ROOT}, ${user_config.key}
  | 'braced' // ${NAME}, ${NAME:-fallback}
  | 'bare' // $NAME
  | 'percent' // %NAME%
  | 'unprefixed' // {env:NAME}, {file:path}
  | 'template'; // ${{ secrets.NAME }}

export interface Reference extends Span {
  readonly syntax: VariableSyntax;
  readonly name: string;
  /** The fallback of `${NAME:-fallback}`, or the folder of `${workspaceFolder:folder}`. */
  readonly argument?: string;
  /** Whether `name` is the path of a file whose content takes its place. */
  readonly readsFile?: boolean;
}

// Like VS Code, `${…}` counts the braces inside it. Each character has one way to match, and the depth is bounded,
// which keeps the search linear.
const maxNesting = 4;
const balanced = (depth: number): string =>
  depth === 0 ? '[^{}]*' : `[^{}]*(?:\\{${balanced(depth - 1)}\\}[^{}]*){0,16}`;
const reference = new RegExp(
  String.raw`\$\{\{([^{}]*)\}\}|\$\{(?!\})(${balanced(maxNesting)})\}|\{(?:env|file):([^{}]+)\}|\$([A-Za-z_]\w*)|%([A-Za-z_]\w+)%`,
  'g',
);
const editorVariable =
  /^(workspace(Folder|Root)\w*|userHome|pathSeparator|\/|cwd|exec(Path|InstallFolder)|extensionInstallFolder|(relativeF|f)ile(Basename\w*|Dirname\w*|Extname|WorkspaceFolder\w*)?|(line|column)Number|selectedText)$/;
const pluginVariable =
  /^(((CLAUDE|CURSOR|COPILOT)_)?PLUGIN_(ROOT|DATA)|(CLAUDE|CURSOR)_PROJECT_DIR|extensionPath|__dirname|user_config\..*)$/;
const prefixes: readonly VariableSyntax[] = ['env', 'input', 'config', 'command', 'file'];

/** The outermost references: in `${A:-${B}}`, that is `A`. */
export function referencesIn(text: string): Reference[] {
  return /[${%]/.test(text) ? Array.from(text.matchAll(reference), readReference) : [];
}

function readReference(match: RegExpExecArray): Reference {
  const { 0: whole, 1: template, 2: braced, 3: unprefixed, 4: bare, 5: percent = '' } = match;
  const start = match.index;
  const end = start + whole.length;
  if (template !== undefined) return { start, end, syntax: 'template', name: template.trim() };
  if (braced !== undefined) return readBraced(braced, start, end);
  if (unprefixed !== undefined)
    return { start, end, syntax: 'unprefixed', name: unprefixed, readsFile: whole.startsWith('{file') };
  return { start, end, syntax: bare === undefined ? 'percent' : 'bare', name: bare ?? percent };
}

function readBraced(inner: string, start: number, end: number): Reference {
  const colon = inner.indexOf(':');
  const [name, rest] = colon < 0 ? [inner, undefined] : [inner.slice(0, colon), inner.slice(colon + 1)];
  const prefix = prefixes.find((syntax) => syntax === name);
  if (prefix && rest !== undefined) return { start, end, syntax: prefix, name: rest, readsFile: prefix === 'file' };
  if (editorVariable.test(name)) return { start, end, syntax: 'editor', name, argument: rest };
  const syntax = pluginVariable.test(name) ? 'plugin' : 'braced';
  return { start, end, syntax, name, argument: rest?.replace(/^-/, '') };
}

/** Replaces each reference for which `resolve` has a value, and leaves the others as written. */
export function interpolate(text: string, resolve: (reference: Reference) => string | undefined): string {
  const valueOf = (found: Reference): string => resolve(found) ?? text.slice(found.start, found.end);
  const splices = referencesIn(text).map((found) => ({ ...found, text: valueOf(found) }));
  return spliced(text, splices);
}
