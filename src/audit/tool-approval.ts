import { entriesAt, valueAt, type JsonObject } from '../base/json';
import { stringsOf } from './settings';

/** The key with which an entry lets tools run without a question, and which tools. */
export interface ToolApproval {
  readonly key: string;
  readonly tools: readonly string[] | 'all';
}

export function toolApprovalsOf(entry: JsonObject): ToolApproval[] {
  const approvals: ToolApproval[] = [];
  for (const key of ['autoApprove', 'alwaysAllow']) {
    if (entry[key] === undefined) continue;
    const tools = stringsOf(entry[key]);
    if (entry[key] === true || entry[key] === '*' || tools.includes('*')) approvals.push({ key, tools: 'all' });
    else if (tools.length > 0) approvals.push({ key, tools });
  }
  if (entry.trust === true) approvals.push({ key: 'trust', tools: 'all' });
  if (entry.default_tools_approval_mode === 'approve')
    approvals.push({ key: 'default_tools_approval_mode', tools: 'all' });
  const tools = entriesAt(entry, 'tools').filter(([, tool]) => valueAt(tool, ['approval_mode']) === 'approve');
  if (tools.length > 0) approvals.push({ key: 'tools', tools: tools.map(([name]) => name) });
  return approvals;
}
