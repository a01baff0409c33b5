import { pathToFileURL } from 'node:url';
import { version } from '../../package.json';
import { isAtLeast, type Finding, type Severity } from '../audit/finding';
import { rules } from '../audit/rules';
import { kept } from '../base/collections';
import { digest } from '../base/digest';
import { visible } from '../base/visible';
import { shown } from '../launch/secrets';
import type { Snapshot } from '../scan/snapshot';
import { documentsByFile, pathBelow } from './summary';
import { asciiJson } from './text-safety';

/** SARIF's level, and the score from which code scanning services derive a severity. */
const ratings: Readonly<Record<Severity, readonly [level: string, score: string]>> = {
  critical: ['error', '9.5'],
  high: ['error', '8.0'],
  medium: ['warning', '5.5'],
  low: ['note', '2.5'],
  info: ['note', '0.0'],
};

/** SARIF 2.1.0. It holds no source text, and paths in the repository are relative to its root. */
export function sarifReport({ discovery, places, servers, findings, problems }: Snapshot): string {
  const [folder = '.'] = places.folders;
  const root = places.repository(folder)?.root ?? folder;
  const documents = documentsByFile(discovery);
  const worst = new Map<string, Severity>();
  const artifacts = new Map<string, { uri: string; uriBaseId?: string }>();

  const artifactAt = (file: string): { uri: string } =>
    kept(artifacts, file, () => {
      const relative = pathBelow(root, file, discovery)?.split('/').map(encodeURIComponent).join('/');
      return relative === undefined ? { uri: pathToFileURL(file).href } : { uri: relative, uriBaseId: 'SRCROOT' };
    });

  function result(
    { rule, severity, message, file, line, span, reason }: Finding & { reason?: string },
    server?: string,
  ): object {
    if (isAtLeast(severity, worst.get(rule) ?? 'info')) worst.set(rule, severity);
    const [start, end] = [span.start, span.end].map((offset) => documents.get(file)?.positionAt(offset));
    const region = { startLine: line, startColumn: start?.column, endLine: end?.line, endColumn: end?.column };
    const artifactLocation = artifactAt(file);
    const text = server === undefined ? visible(message) : `Server "${server}": ${visible(message)}`;
    return {
      ruleId: rule,
      level: ratings[severity][0],
      message: plainMessage(text),
      locations: [{ physicalLocation: { artifactLocation, region } }],
      partialFingerprints: { 'mcpLatch/v1': digest(`${artifactLocation.uri} ${rule} ${text}`) },
      suppressions: reason === undefined ? undefined : [{ kind: 'external', justification: visible(reason) }],
      properties: { severity },
    };
  }

  const results = [
    ...findings.map((finding) => result(finding)),
    ...servers.flatMap(({ declaration, findings, dismissed }) =>
      [...findings, ...dismissed].map((finding) => result(finding, shown(declaration.name))),
    ),
  ];
  const driver = {
    name: 'MCP Latch',
    version,
    rules: rules.map(({ id, title, remedy }) => {
      const severity = worst.get(id);
      const properties = { tags: ['security'], 'security-severity': severity && ratings[severity][1] };
      return { id, shortDescription: { text: title }, help: plainMessage(remedy), properties };
    }),
  };
  const toolExecutionNotifications = problems.map(({ file, line, message }) => ({
    level: 'error',
    message: plainMessage(shown(message)),
    locations: [{ physicalLocation: { artifactLocation: artifactAt(file), region: { startLine: line } } }],
  }));
  const run = {
    tool: { driver },
    originalUriBaseIds: { SRCROOT: { uri: pathToFileURL(`${root}/`).href } },
    columnKind: 'utf16CodeUnits',
    invocations: [{ executionSuccessful: problems.length === 0, toolExecutionNotifications }],
    results,
  };
  return asciiJson({ $schema: 'https://json.schemastore.org/sarif-2.1.0.json', version: '2.1.0', runs: [run] });
}

/** In a SARIF message, brackets make a link and braces a placeholder. */
function plainMessage(text: string): { text: string } {
  return { text: text.replace(/[[\]]/g, '\\$&').replace(/[{}]/g, '$&$&') };
}
