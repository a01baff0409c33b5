import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Card } from '../../src/editor/panel/views';
import type { DenialScope } from '../../src/presentation/review';
import { Button, Checkbox, LinkButton, Notice } from '../controls';
import { send } from '../host';
import { focusHeading } from '../parts';

interface Props {
  readonly card: Card;
  /** Whether the card came onto a page that was already open. */
  readonly isLate?: boolean;
  /** Further links, set beside the lesser choices. */
  readonly children?: ComponentChildren;
}

export function Decision({ card: { version, status, can, warning }, isLate, children }: Props): VNode {
  const [seen, setSeen] = useState(isLate ? undefined : version);
  const [keepBoth, setKeepBoth] = useState(false);

  // The card follows the file, so a click that was meant for one version could otherwise land on the next.
  const hasMoved = can.approve && seen !== version;
  const [denial, otherDenial] = can.deny;
  const deny = (scope: DenialScope): void => {
    send({ type: 'deny', version, scope });
    focusHeading();
  };
  const approve = (): void => {
    send({ type: 'approve', version, keepBoth: keepBoth && can.keepBoth });
    focusHeading();
  };
  return (
    <div class="stack">
      {warning && <Notice tone="warning">{warning}</Notice>}
      {can.keepBoth && (
        <Checkbox checked={keepBoth} onChange={setKeepBoth}>
          Keep both versions approved
        </Checkbox>
      )}
      <div class="actions">
        {can.approve && (
          <Button disabled={hasMoved} secondary={status === 'denied'} onClick={approve}>
            {status === 'approved' ? 'Accept Change' : 'Approve'}
          </Button>
        )}
        {denial && (
          <Button secondary onClick={() => deny(denial)}>
            {denial === 'change' ? 'Deny Change' : status === 'denied' ? 'Deny Server' : 'Deny'}
          </Button>
        )}
      </div>
      {hasMoved && (
        <div role="alert">
          <Notice tone="warning">
            <p>This version arrived while the page was open. Read it before you approve.</p>
            <LinkButton onClick={() => setSeen(version)}>I Have Read It</LinkButton>
          </Notice>
        </div>
      )}
      <div class="links">
        {otherDenial && (
          <LinkButton title="Later edits stay denied, and ask nothing" onClick={() => deny(otherDenial)}>
            Deny Every Version
          </LinkButton>
        )}
        {children}
      </div>
    </div>
  );
}
