import type { VNode } from 'preact';
import type { LockMessage } from '../../src/editor/panel/messages';
import type { ServerPage } from '../../src/editor/panel/views';
import { Button, Checkbox, Icon } from '../controls';
import { send } from '../host';

export function Lock({ page: { card, settings } }: { page: ServerPage }): VNode | null {
  if (!settings.lock) return null;
  const { sentence, isLocked, update, previous, follows, usesLauncher } = settings.lock;
  const act = (message: LockMessage): void => send({ type: 'lock', version: card.version, id: settings.id, message });
  return (
    <section class="stack divided">
      <h2>Package</h2>
      <p class="with-icon">
        <Icon name={isLocked ? 'lock' : 'unlock'} />
        <span>{sentence}</span>
      </p>
      {update && (
        <div>
          <p>
            <b>{update.title}</b>
          </p>
          {update.notes.map((note) => (
            <p key={note}>{note}</p>
          ))}
        </div>
      )}
      {isLocked && (
        <div class="actions">
          {update && <Button onClick={() => act({ action: 'take', digest: update.release.digest })}>Update</Button>}
          {previous && (
            <Button secondary onClick={() => act({ action: 'take', digest: previous.digest })}>
              Go Back to {previous.version}
            </Button>
          )}
          <Button secondary onClick={() => act({ action: 'look' })}>
            Check for Updates
          </Button>
        </div>
      )}
      {follows !== undefined && (
        <Checkbox checked={follows} onChange={(on) => act({ action: 'follow', on })}>
          Follow new releases without asking
        </Checkbox>
      )}
      {usesLauncher !== undefined && (
        <Checkbox checked={usesLauncher} onChange={(on) => act({ action: 'launcher', on })}>
          Lock it in every client, by rewriting its entry
        </Checkbox>
      )}
    </section>
  );
}
