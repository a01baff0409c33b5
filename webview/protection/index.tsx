import type { VNode } from 'preact';
import { counted } from '../../src/base/visible';
import type { SettingsEdit, ProtectionMessage } from '../../src/editor/protection/messages';
import type { ProtectionView } from '../../src/editor/protection/view';
import type { Grant } from '../../src/protection/refusals';
import { Button, Checkbox, LinkButton, Notice } from '../controls';
import './protection.css';
import { LimitSettings, SandboxSettings } from './settings';

interface Props {
  readonly data: ProtectionView;
  readonly send: (message: ProtectionMessage) => void;
}

export function ProtectionSection({ data, send }: Props): VNode {
  const { state, settings, isRemote, noSandbox, cannotGuard } = data;
  if (cannotGuard !== undefined && state === 'off') {
    return (
      <Notice>
        <span>
          <strong>Cannot guard:</strong> {cannotGuard}.
        </span>
      </Notice>
    );
  }
  const change = (settingsChange: SettingsEdit): void => send({ type: 'change', change: settingsChange });
  const mode = state === 'on' ? settings.mode : isRemote || noSandbox !== undefined ? 'limits' : 'confine';
  return (
    <div class="stack protection">
      <Checkbox
        checked={state !== 'off'}
        disabled={state === 'starting' || (state === 'off' && !data.isApproved)}
        onChange={(isOn) => send(isOn ? { type: 'turnOn', mode } : { type: 'turnOff' })}
      >
        {mode === 'confine' ? 'Protection' : 'Protection (limits and tool pins only)'}
      </Checkbox>
      <span class="muted" role="status">
        {statusOf(data)}
      </span>
      <Alerts data={data} send={send} />
      {state !== 'starting' && <Proposal data={data} send={send} />}
      {mode === 'confine' && <SandboxSettings settings={settings} change={change} />}
      <LimitSettings settings={settings} change={change} isRemote={isRemote} />
      {state === 'on' && <Pins data={data} />}
    </div>
  );
}

function statusOf({ state, isApproved, covered, edits }: ProtectionView): string {
  if (state === 'starting') return 'Making a trial start. A first download can take a minute.';
  if (state === 'on')
    return `Applies in ${[...covered, '"mcp-latch run"'].join(', ')}, to each start since it was turned on.`;
  return isApproved
    ? `Starts the server once, to try these settings and pin its tools. ${edits ?? ''}`
    : 'Approve the server first.';
}

function Proposal({ data: { state, proposal, leftOut }, send }: Props): VNode {
  return (
    <>
      {proposal !== undefined && (
        <Notice>
          <span>
            <strong>Proposed:</strong> {proposal}
          </span>
          {state === 'on' ? (
            <LinkButton onClick={() => send({ type: 'accept', accepted: proposal })}>Accept</LinkButton>
          ) : (
            <div class="actions">
              <Button onClick={() => send({ type: 'turnOn', mode: 'confine', accepted: proposal })}>
                Accept and Turn On
              </Button>
            </div>
          )}
        </Notice>
      )}
      {leftOut.map((sentence) => (
        <span class="muted" key={sentence}>
          {sentence}
        </span>
      ))}
    </>
  );
}

function labelOf({ list, item }: Grant): string {
  if (list !== 'allowedHosts') return list === 'readPaths' ? 'Allow reading it' : 'Allow writing it';
  return item === 'localhost'
    ? 'Allow localhost'
    : item.startsWith('localhost:')
      ? 'Allow this port'
      : 'Allow this host';
}

function Alerts({ data, send }: Props): VNode {
  const { state, settings, noSandbox, failure, uncovered, isRemote } = data;
  const allow = (change: SettingsEdit) => () => send({ type: 'change', change });
  return (
    <>
      {failure !== undefined && (
        <Notice tone="error">
          <span class="protection-lines" role="alert">
            {failure}
          </span>
        </Notice>
      )}
      {noSandbox !== undefined && (
        <Notice tone="warning">
          <span>
            {state === 'on' && settings.mode === 'confine'
              ? 'It will not start'
              : 'Its files and network cannot be confined'}
            : {noSandbox}
          </span>
        </Notice>
      )}
      {state === 'on' && settings.mode === 'limits' && !isRemote && noSandbox === undefined && (
        <Notice tone="warning">
          <span>It can reach all your files and the network.</span>
          <LinkButton onClick={() => send({ type: 'turnOn', mode: 'confine' })}>Confine it</LinkButton>
        </Notice>
      )}
      {state === 'on' && uncovered.length > 0 && (
        <Notice tone="warning">
          <span>{data.gap}</span>
          {(data.edits !== undefined || data.isRewritable) && (
            <LinkButton title={data.edits} onClick={() => send({ type: 'wrap' })}>
              Start it through the launcher
            </LinkButton>
          )}
        </Notice>
      )}
      {data.needsRestart && (
        <Notice tone="warning">
          <span>It still runs as it was started. The change applies when it restarts.</span>
          <LinkButton onClick={() => send({ type: 'restart' })}>Restart server</LinkButton>
        </Notice>
      )}
      {data.warnings.map((warning) => (
        <Notice tone="warning" key={warning}>
          <span>{warning}</span>
        </Notice>
      ))}
      {data.refusals.map(({ message, grant }) => (
        <Notice tone="warning" key={message}>
          <span>{message}</span>
          {grant && <LinkButton onClick={allow({ add: { [grant.list]: [grant.item] } })}>{labelOf(grant)}</LinkButton>}
        </Notice>
      ))}
      {data.withheld.map(({ digest, title, diff }) => (
        <div class="stack" key={digest}>
          <Notice tone="warning">Withheld: {title}</Notice>
          <pre class="code protection-diff">
            {diff.map((line) => (
              <div class={line.startsWith('+') ? 'protection-added' : line.startsWith('-') ? 'protection-removed' : ''}>
                {line}
              </div>
            ))}
          </pre>
          <div class="actions">
            <Button secondary onClick={() => send({ type: 'approveTool', digest })}>
              Approve This Version
            </Button>
          </div>
        </div>
      ))}
    </>
  );
}

function Pins({ data: { tools, instructions } }: Pick<Props, 'data'>): VNode {
  return (
    <details>
      <summary>
        {counted(tools.length, 'pinned tool')}
        {instructions.length > 0 && ' and instructions'}
      </summary>
      <div class="stack protection-nested">
        {tools.map(({ name, description }) => (
          <div key={name}>
            <code>{name}</code>
            <div class="muted">{description}</div>
          </div>
        ))}
        {instructions.length > 0 && <pre class="code">{instructions.join('\n')}</pre>}
      </div>
    </details>
  );
}
