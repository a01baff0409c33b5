import type { VNode } from 'preact';
import type { Card } from '../../src/editor/panel/views';
import type { Change } from '../../src/presentation/review';
import type { DiffLine } from '../../src/presentation/script-diff';
import { Icon, LinkButton } from '../controls';
import { send } from '../host';
import { clientsOf, Dated, FileLink, Text } from '../parts';
import './card.css';
import { highlight, type Segment } from './highlight';

/** The whole command and every other field. Nothing here is ever cut or scrolled out of sight. */
export function Launch({ card: { command, fields, secrets, version } }: { card: Card }): VNode {
  return (
    <>
      <div class="code launch">
        {command && (
          <p class="command">
            {command.map((word, index) => (
              <>
                {index > 0 && ' '}
                <span class="word">
                  <Text text={word} />
                </span>
              </>
            ))}
          </p>
        )}
        <dl>
          {fields.map(({ label, value }) => (
            <div>
              <dt>
                <Text text={label} />
              </dt>{' '}
              <dd>
                <Text text={value} />
              </dd>
            </div>
          ))}
        </dl>
      </div>
      {secrets && (
        <LinkButton onClick={() => send({ type: 'reveal', version, on: secrets === 'masked' })}>
          {secrets === 'masked' ? 'Reveal Secrets' : 'Hide Secrets'}
        </LinkButton>
      )}
    </>
  );
}

export function Changes({ card: { changes, since } }: { card: Card }): VNode | null {
  if (changes.length === 0) return null;
  return (
    <>
      <p class="muted">
        <Dated text={since} />
      </p>
      <ul class="stack">
        {changes.map((change) => (
          <ChangedField change={change} />
        ))}
      </ul>
    </>
  );
}

function ChangedField({ change: { label, before, after, note, commits, diff } }: { change: Change }): VNode {
  const sides = before && after ? highlight(before, after) : undefined;
  return (
    <li class="change">
      <p class="change-label">
        <Text text={label} />
      </p>
      {before && <Side segments={sides?.before ?? [{ text: before, kind: 'same' }]} side="before" />}
      {after && <Side segments={sides?.after ?? [{ text: after, kind: 'same' }]} side="after" />}
      {note && <p class="change-note">{note}</p>}
      {commits?.map((commit) => (
        <p class="change-note with-icon muted">
          <Icon name="git-commit" />
          <Dated text={commit} />
        </p>
      ))}
      {diff?.map((line) => (
        <CodeLine line={line} />
      ))}
    </li>
  );
}

function CodeLine({ line: { sign, text } }: { line: DiffLine }): VNode {
  if (sign === '@') return <p class="change-label muted">{text}</p>;
  if (sign !== ' ') return <Side segments={[{ text, kind: 'same' }]} side={sign === '+' ? 'after' : 'before'} />;
  return (
    <p class="side side-context">
      <span>{'\u00a0'}</span>
      <span class="side-text">
        <Text text={text} />
      </span>
    </p>
  );
}

function Side({ segments, side }: { segments: readonly Segment[]; side: 'before' | 'after' }): VNode {
  const Changed = side === 'before' ? 'del' : 'ins';
  return (
    <p class={`side side-${side}`}>
      <span role="img" aria-label={side === 'before' ? 'Was' : 'Now'}>
        {side === 'before' ? '−' : '+'}
      </span>
      <span class="side-text">
        {segments.map(({ text, kind }) => {
          if (kind === 'omitted') return <span class="omitted">{text}</span>;
          const content = <Text text={text} />;
          return kind === 'changed' ? <Changed>{content}</Changed> : content;
        })}
      </span>
    </p>
  );
}

/** Every file that a decision on the card covers. */
export function Sources({ card: { sources, remarks } }: { card: Card }): VNode {
  return (
    <ul class="sources">
      {sources.map((source) => (
        <li key={source.id} class="links">
          <span class="muted">
            {clientsOf([source])} · {source.scope}
          </span>
          {source.location && <FileLink location={source.location} />}
        </li>
      ))}
      {remarks.map((remark) => (
        <li key={remark}>{remark}</li>
      ))}
    </ul>
  );
}
