import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { FindingView } from '../../src/presentation/sources';
import { Button, LinkButton } from '../controls';
import { send } from '../host';
import { FileLink, FindingLine, focusHeading } from '../parts';

interface Props {
  readonly findings: readonly FindingView[];
  /** That of the server on which a finding can be dismissed. */
  readonly version?: string;
}

export function Findings({ findings, version }: Props): VNode | null {
  if (findings.length === 0) return null;
  return (
    <ul class="findings">
      {findings.map((finding) => (
        <li key={`${finding.rule} ${finding.message} ${finding.location.label}`}>
          <details class={`finding finding-${finding.severity}`}>
            <summary>
              <FindingLine {...finding} />
            </summary>
            <Remedy finding={finding} version={version} />
          </details>
        </li>
      ))}
    </ul>
  );
}

function Remedy({ finding, version }: { finding: FindingView; version?: string }): VNode {
  const { rule, place = '', remedy, location } = finding;
  const [reason, setReason] = useState<string | undefined>(undefined);
  const dismiss = (): void => {
    if (version === undefined || !reason?.trim()) return;
    send({ type: 'dismiss', version, rule, place, reason });
    focusHeading();
  };
  return (
    <div class="stack remedy">
      <p>{remedy}</p>
      <p class="links">
        <span class="muted">{rule}</span>
        <FileLink location={location} />
        {version !== undefined && reason === undefined && (
          <LinkButton onClick={() => setReason('')}>Dismiss…</LinkButton>
        )}
      </p>
      {reason !== undefined && (
        <>
          <label class="field">
            Why is this acceptable?
            <input
              type="text"
              maxLength={500}
              ref={focusOnArrival}
              value={reason}
              onInput={({ currentTarget }) => setReason(currentTarget.value)}
              onKeyDown={({ key }) => key === 'Enter' && dismiss()}
            />
          </label>
          <div class="actions">
            <Button disabled={reason.trim() === ''} onClick={dismiss}>
              Dismiss
            </Button>
            <Button secondary onClick={() => setReason(undefined)}>
              Cancel
            </Button>
          </div>
        </>
      )}
    </div>
  );
}

function focusOnArrival(input: HTMLInputElement | null): void {
  input?.focus();
}
