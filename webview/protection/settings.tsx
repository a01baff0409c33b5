import type { VNode } from 'preact';
import type { SettingsEdit } from '../../src/editor/protection/messages';
import type { ProtectionView } from '../../src/editor/protection/view';
import { Checkbox } from '../controls';
import { ListField, NumberField } from './fields';

interface Props {
  readonly settings: ProtectionView['settings'];
  readonly change: (change: SettingsEdit) => void;
}

export function SandboxSettings({ settings, change }: Props): VNode {
  const list = (name: 'allowedHosts' | 'readPaths' | 'writePaths', label: string, placeholder: string): VNode => (
    <ListField
      label={label}
      placeholder={placeholder}
      items={settings[name]}
      onAdd={(item) => change({ add: { [name]: [item] } })}
      onRemove={(item) => change({ remove: [item], removeFrom: name })}
    />
  );
  return (
    <>
      {list('allowedHosts', 'Allowed hosts', '*.example.com or localhost:5432')}
      <Checkbox checked={settings.allowLocalhost} onChange={(allowLocalhost) => change({ allowLocalhost })}>
        Allow every port of localhost
      </Checkbox>
      {list('readPaths', 'Read paths', '~/Documents or ./docs')}
      <Checkbox checked={settings.readProject} onChange={(readProject) => change({ readProject })}>
        Read whichever project is open
      </Checkbox>
      {list('writePaths', 'Write paths', './notes')}
      <Checkbox checked={settings.writeProject} onChange={(writeProject) => change({ writeProject })}>
        Write whichever project is open
      </Checkbox>
    </>
  );
}

export function LimitSettings({ settings, change, isRemote }: Props & { readonly isRemote: boolean }): VNode {
  const { code } = settings;
  const limit = (name: 'memoryMb' | 'maxCallsPerMinute' | 'timeoutSeconds', label: string): VNode => (
    <NumberField label={label} value={settings[name]} onChange={(value) => change({ [name]: value })} />
  );
  const programLimit = (name: 'memoryMb' | 'maxCalls' | 'timeoutSeconds', label: string): VNode => (
    <NumberField label={label} value={code[name]} onChange={(value) => change({ code: { [name]: value } })} />
  );
  return (
    <>
      {!isRemote && limit('memoryMb', 'Memory (MB)')}
      {limit('maxCallsPerMinute', 'Calls a minute')}
      {limit('timeoutSeconds', 'Seconds a call')}
      <Checkbox checked={settings.allowProgress} onChange={(allowProgress) => change({ allowProgress })}>
        Progress extends a call
      </Checkbox>
      <Checkbox checked={settings.offer} onChange={(offer) => change({ offer })}>
        Offer to agents' programs
      </Checkbox>
      {settings.offer && (
        <div class="stack protection-nested">
          <span class="muted">
            Needs the setting mcpLatch.serve.enabled. One confirmation in the client then covers every call that a
            program makes.
          </span>
          {programLimit('memoryMb', 'Program memory (MB)')}
          {programLimit('maxCalls', 'Calls a program')}
          {programLimit('timeoutSeconds', 'Seconds a program')}
          <Checkbox checked={code.fetch} onChange={(fetch) => change({ code: { fetch } })}>
            May fetch the allowed hosts
          </Checkbox>
        </div>
      )}
    </>
  );
}
