import type { VNode } from 'preact';
import { counted } from '../../src/base/visible';
import type { ScriptHold } from '../../src/decisions/decisions';
import type { ServerPage, ServerSettings } from '../../src/editor/panel/views';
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
        {scripts && <Scripts scripts={scripts} version={version} />}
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

function Scripts({
  scripts: { names, hold },
  version,
}: {
  scripts: NonNullable<ServerSettings['scripts']>;
  version: string;
}): VNode {
  const [first, ...others] = names;
  const toggle = (changes: ScriptHold) => (on: boolean) =>
    send({ type: 'holdScripts', version, changes: on ? changes : 'pulled' });
  const effects: Record<ScriptHold, string> = {
    all: 'Any change to its code asks first, your own edits too.',
    pulled: 'A pull that changes its code asks first. Your own edits and commits do not.',
    none: 'Whatever a pull brings runs without asking.',
  };
  return (
    <>
      <p class="muted">{effects[hold]}</p>
      <Checkbox checked={hold === 'none'} onChange={toggle('none')}>
        Trust this repository's code
      </Checkbox>
      <Checkbox checked={hold === 'all'} onChange={toggle('all')}>
        Hold for review when {first}
        {others.length > 0 &&
          ` or ${others.length === 1 ? others.join() : `one of ${counted(others.length, 'other file')}`}`}{' '}
        changes
      </Checkbox>
    </>
  );
}
