import { parseDocument } from '../../config/formats';
import type { Declaration, Discovery } from '../../config/model';
import { spliced } from '../../config/splice';
import type { Finding } from '../finding';
import { AuditedServer } from '../server';
import { argumentArrayFixes } from './argument-array';
import type { Fix } from './members';
import { secretReferenceFixes } from './secret-reference';

const fixers = new Map<string, (server: AuditedServer, finding: Finding) => Fix[]>([
  ['literal-secret', secretReferenceFixes],
  ['credential-in-url', secretReferenceFixes],
  ['shell-command', argumentArrayFixes],
]);

/** The edits that resolve a finding, best first. None is offered that would leave the file broken. */
export function fixesFor(finding: Finding, declaration: Declaration, discovery: Discovery): Fix[] {
  const { file, document, fault } = declaration;
  if (fault !== undefined) return [];
  const fixes = fixers.get(finding.rule)?.(new AuditedServer(declaration, discovery), finding) ?? [];
  return fixes.filter(
    ({ edits }) => parseDocument(file, spliced(document.text, edits)).flaws.length <= document.flaws.length,
  );
}
