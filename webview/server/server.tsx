import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { ServerPage } from '../../src/editor/panel/views';
import { Decision } from '../card/decision';
import { Findings } from '../card/findings';
import { Changes, Launch, Sources } from '../card/launch';
import { Button, Icon, IconButton, LinkButton } from '../controls';
import { go, send } from '../host';
import { Dated, FindingLine, focusHeading, PageHeader, Tags, Text } from '../parts';
import { History } from './history';
import { Lock } from './lock';
import { Settings } from './settings';

export function Server({ page }: { page: ServerPage }): VNode {
  const { card, summary, commit, othersPending } = page;
  const { version, command, changes } = card;
  const [wasPending] = useState(card.shelf === 'pending');
  const location = card.sources[0]?.location;
  const reset = (): void => {
    send({ type: 'reset', version });
    focusHeading();
  };
  const origin = commit && (
    <p class="with-icon muted">
      <Icon name="git-commit" />
      <Dated text={commit} />
    </p>
  );
  return (
    <>
      <PageHeader>
        <Text text={card.name} />
      </PageHeader>
      <div class="stack">
        <p role="status" class="verdict">
          <Tags card={card} /> <Dated text={summary} />
        </p>
        {wasPending && card.shelf !== 'pending' && othersPending > 0 && (
          <Button onClick={() => go({ page: 'next' })}>Review Next ({othersPending} left)</Button>
        )}
      </div>

      {changes.length > 0 && (
        <section class="stack">
          <h2>What changed</h2>
          <Changes card={card} />
          {origin}
        </section>
      )}

      <section class="stack">
        <div class="section-header">
          <h2>{command ? 'Command' : 'Connection'}</h2>
          <IconButton
            icon="copy"
            label={command ? 'Copy command' : 'Copy URL'}
            onClick={() => send({ type: 'copy', version })}
          />
          {location && (
            <IconButton
              icon="go-to-file"
              label="Open config"
              onClick={() => send({ type: 'open', file: location.file, line: location.line })}
            />
          )}
        </div>
        <Launch card={card} />
        <Sources card={card} />
        {changes.length === 0 && origin}
      </section>

      <AllFindings page={page} />

      <div class="stack decision">
        {card.can.approve && <p>{card.consequence}</p>}
        {card.can.approve && !page.settings.lock && card.locking && <p>{card.locking}</p>}
        <Decision card={card}>
          {page.canReset && (
            <LinkButton title="Forget your decisions on this server" onClick={reset}>
              Reset…
            </LinkButton>
          )}
        </Decision>
      </div>

      <Lock page={page} />
      <Enforcement page={page} />
      <Settings page={page} />
      <History page={page} />
    </>
  );
}

function AllFindings({ page: { card, dismissed } }: { page: ServerPage }): VNode | null {
  if (card.findings.length + dismissed.length === 0) return null;
  return (
    <section class="stack">
      <h2>Findings</h2>
      <Findings findings={card.findings} version={card.version} />
      {dismissed.length > 0 && (
        <details>
          <summary class="muted">{dismissed.length} dismissed</summary>
          <ul class="stack">
            {dismissed.map((finding) => (
              <li>
                <FindingLine {...finding} />
                <p class="remedy muted">Your reason: {finding.reason}</p>
              </li>
            ))}
          </ul>
        </details>
      )}
    </section>
  );
}

function Enforcement({ page: { enforcement } }: { page: ServerPage }): VNode | null {
  if (enforcement.length === 0) return null;
  return (
    <section class="stack divided">
      <h2>How a block is enforced</h2>
      <ul class="stack">
        {enforcement.map(({ client, how, blocks, detail }) => (
          <li class="with-icon">
            <Icon name={blocks ? 'shield' : 'eye'} tone={blocks ? 'good' : 'warning'} />
            <div>
              <p>
                <b>{client}:</b> {how}
              </p>
              {detail && <p class="muted small">{detail}</p>}
            </div>
          </li>
        ))}
      </ul>
    </section>
  );
}
