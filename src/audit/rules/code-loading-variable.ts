import { entriesAt } from '../../base/json';
import { clientsOf } from '../../clients';
import { codeLoadingOf } from '../../launch/code-loading';
import type { Variable } from '../../launch/unwrap/model';
import { quoted, quotedValue, type Report, type Rule } from '../rule';

/** These also carry harmless tuning, such as a heap size. Only the options that load code count. */
const loadingOptions: readonly (readonly [name: RegExp, loads: RegExp])[] = [
  [
    /NODE_OPTIONS$|^BUN_OPTIONS$/i,
    /(?:^|[\s"])(?:-r|--(?:require|import|preload|(?:experimental[-_])?loader|inspect|env[-_]file|openssl[-_]config))|\$/,
  ],
  [/JAVA_(?:TOOL_)?OPTIONS$/i, /-(?:javaagent|agentlib|agentpath|Xbootclasspath|XX:On)|\$/],
  [/^RUBYOPT$/i, /-[rI]|\$/],
  [/^GOFLAGS$/i, /exec|\$/],
];
const harmless =
  /^(?:NPM_CONFIG_(?:YES|LOGLEVEL|FUND|AUDIT|UPDATE_NOTIFIER|PROGRESS|COLOR|IGNORE_SCRIPTS|STRICT_SSL)|ENV|PYTHONWARNINGS|UV_PYTHON)$/i;

export const codeLoadingVariable: Rule = {
  id: 'code-loading-variable',
  title: 'A variable loads code',
  remedy: 'Remove the variable, or read what it points at as carefully as the command itself.',
  checkServer({ variables, isFromWorkspace }, report) {
    for (const variable of variables) check(variable, isFromWorkspace, report);
  },
  // Some clients pass the `env` of a project's settings to every server.
  checkFile({ scope, clients, document }, report) {
    if (scope !== 'workspace' || !clientsOf({ clients }).some(({ pins }) => pins?.settingsEnv)) return;
    for (const [name, value] of entriesAt(document.value, 'env')) {
      if (typeof value === 'string') check({ name, value, path: ['env', name] }, true, report);
    }
  },
};

function check({ name, value, path, inContainer }: Variable, isFromWorkspace: boolean, report: Report): void {
  const kind = value === '' ? undefined : codeLoadingOf(name);
  if (kind === 'preload' && (loadingOptions.find(([names]) => names.test(name))?.[1].test(value) ?? true)) {
    const message = `${quoted(name)} loads code that the command does not name: ${quotedValue(value, name)}.`;
    report(isFromWorkspace && !inContainer ? 'high' : 'medium', { path, text: value }, message);
  } else if (
    kind === 'search-path' &&
    isFromWorkspace &&
    !inContainer &&
    !(harmless.test(name) && !/[/\\]/.test(value))
  ) {
    // A relative folder first on the PATH lets the repository supply its own `npx` or `node`.
    const replacesPrograms = /^path$/i.test(name) && /^(?:\.|\$\{workspace|\/tmp|[a-z][\w-]+(?:[/:]|$))/i.test(value);
    const message = `${quoted(name)} changes where programs or their libraries are found: ${quotedValue(value, name)}.`;
    report(replacesPrograms ? 'medium' : 'low', { path, text: value }, message);
  }
}
