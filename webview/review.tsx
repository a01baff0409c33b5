import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { counted } from '../src/base/visible';
import type { Card, ReviewPage } from '../src/editor/panel/views';
import { Decision } from './card/decision';
import { Findings } from './card/findings';
import { Changes, Launch, Sources } from './card/launch';
import { Button, Checkbox, IconButton, LinkButton, Notice } from './controls';
import { go, send } from './host';
import { focusHeading, PageHeader, Tags, Text } from './parts';

export function Review({ page: { notable, plain, later, reuse } }: { page: ReviewPage }): VNode {
  // A server that arrives or changes while the page is open must not be swept along by a click meant for others.
  const [atFirst] = useState<ReadonlySet<string>>(new Set([...notable, ...plain].map(({ version }) => version)));
  return (
    <>
      <PageHeader>Review {counted(notable.length + plain.length + later, 'server')}</PageHeader>
      <p>
        A server with a command runs code on this machine with your rights. A remote one receives what the agent sends
        to it.
      </p>
      {reuse && (
        <Notice>
          <p>{reuse.text}</p>
          <Button onClick={() => send({ type: 'reuse', versions: [...reuse.versions] })}>Reuse Decisions</Button>
        </Notice>
      )}
      {notable.length > 0 && (
        <section class="stack notable">
          <h2>
            Decide one by one <span class="count">{notable.length}</span>
          </h2>
          {notable.map((card) => (
            <NotableCard key={card.id} card={card} isLate={!atFirst.has(card.version)} />
          ))}
        </section>
      )}
      {plain.length > 0 && <Together cards={plain} atFirst={atFirst} />}
      {later > 0 && <p class="muted">{later} more follow once these are decided.</p>}
    </>
  );
}

function NotableCard({ card, isLate }: { card: Card; isLate: boolean }): VNode {
  return (
    <article class="stack card">
      <div class="section-header">
        <h3>
          <Text text={card.name} /> <Tags card={card} />
        </h3>
        <Details card={card} />
      </div>
      <Changes card={card} />
      <Launch card={card} />
      <Findings findings={card.findings} version={card.version} />
      <Sources card={card} />
      <Decision card={card} isLate={isLate} />
    </article>
  );
}

function Together({ cards, atFirst }: { cards: readonly Card[]; atFirst: ReadonlySet<string> }): VNode {
  const [ticked, setTicked] = useState(atFirst);
  const all = cards.map(({ version }) => version);
  const versions = all.filter((version) => ticked.has(version));
  const tick = (version: string, on: boolean): void =>
    setTicked(new Set(on ? [...versions, version] : versions.filter((other) => other !== version)));
  const approve = (): void => {
    send({ type: 'approveTogether', versions });
    focusHeading();
  };
  return (
    <section class="stack together">
      <div class="section-header">
        <h2>
          No serious finding <span class="count">{cards.length}</span>
        </h2>
        <LinkButton onClick={() => setTicked(new Set(versions.length > 0 ? [] : all))}>
          {versions.length > 0 ? 'Clear' : 'Select All'}
        </LinkButton>
      </div>
      {cards.map((card) => (
        <article key={card.id} class="stack plain-card">
          <div class="section-header">
            <Checkbox checked={ticked.has(card.version)} onChange={(on) => tick(card.version, on)}>
              <b>
                <Text text={card.name} />
              </b>
            </Checkbox>
            <Details card={card} />
          </div>
          <Launch card={card} />
          <Findings findings={card.findings} />
          <Sources card={card} />
        </article>
      ))}
      <Button disabled={versions.length === 0} onClick={approve}>
        Approve {counted(versions.length, 'Server')}
      </Button>
    </section>
  );
}

function Details({ card: { id, name } }: { card: Card }): VNode {
  return <IconButton icon="chevron-right" label={`Open ${name}`} onClick={() => go({ page: 'server', id })} />;
}
