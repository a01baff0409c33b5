import type { VNode } from 'preact';
import type { ServerPage } from '../../src/editor/panel/views';
import { Button, Checkbox } from '../controls';
import { go, send } from '../host';
import { ProtectionSection } from '../protection';

export function Settings({ page: { card, settings, opensAtSettings } }: { page: ServerPage }): VNode | null {
  const { id, scripts, actions, protection } = settings;
  const { version, sources } = card;
  if (!scripts && actions.length === 0 && protection === undefined) return null;
  return (
    <details class="divided settings" open={opensAtSettings || card.status === 'approved'}>
      <summary data-start={opensAtSettings ? '' : undefined}>
        <h2>Settings</h2>
      </summary>
      <div class="stack">
        {scripts && (
          <Checkbox checked={scripts.held} onChange={(on) => send({ type: 'holdScripts', version, on })}>
            Hold for review when {scripts.names.join(' or ')} changes
          </Checkbox>
        )}
        {sources.length > 1 && (
          <label class="field">
            For the entry in
            <select
              value={id}
              onChange={({ currentTarget }) => go({ page: 'server', id: currentTarget.value, atSettings: true })}
            >
              {sources.map((source) => (
                <option key={source.id} value={source.id}>
                  {source.location?.label}
                </option>
              ))}
            </select>
          </label>
        )}
        {protection !== undefined && (
          <ProtectionSection
            key={id}
            data={protection}
            send={(message) => send({ type: 'protection', version, id, message })}
          />
        )}
        {actions.length > 0 && (
          <div class="actions">
            {actions.map(({ id: action, label }) => (
              <Button key={action} secondary onClick={() => send({ type: 'serverAction', version, id, action })}>
                {label}
              </Button>
            ))}
          </div>
        )}
      </div>
    </details>
  );
}
