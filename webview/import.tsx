import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { counted } from '../src/base/visible';
import type { ImportPage } from '../src/editor/panel/views';
import { Button, Checkbox, Notice } from './controls';
import { go, send } from './host';
import { PageHeader, Text } from './parts';

export function Import({ page: { targets, target, candidates, preview } }: { page: ImportPage }): VNode {
  // Kept here too, so that two quick clicks do not race the extension's answer to the first.
  const [chosen, setChosen] = useState(candidates.filter((candidate) => candidate.chosen).map(({ id }) => id));
  const [copied, setCopied] = useState<string[]>([]);
  // What may be copied is asked anew for another file, which may have other readers.
  const choose = (ids: string[], file = target, copies = file === target ? copied : []): void => {
    setChosen(ids);
    setCopied(copies);
    go({ page: 'import', target: file, chosen: ids, copied: copies });
  };
  const count = candidates.filter((candidate) => candidate.chosen).length;
  return (
    <>
      <PageHeader>Import into VS Code</PageHeader>
      {candidates.length === 0 ? (
        <p>No other client declares an MCP server on this machine.</p>
      ) : (
        <>
          <label class="field">
            Add to
            <select value={target} onChange={({ currentTarget }) => choose(chosen, currentTarget.value)}>
              {targets.map(({ file, label }) => (
                <option key={file} value={file}>
                  {label}
                </option>
              ))}
            </select>
          </label>
          <section class="stack">
            <h2>Servers of other clients</h2>
            {candidates.map(({ id, name, origin, obstacle }) => (
              <div key={id} class="choice">
                <Checkbox
                  checked={!obstacle && chosen.includes(id)}
                  disabled={obstacle !== undefined}
                  onChange={(on) => choose(on ? [...chosen, id] : chosen.filter((other) => other !== id))}
                >
                  <Text text={name} />
                </Checkbox>
                <p class="muted small">{origin}</p>
                {obstacle && <p class="small">{obstacle}</p>}
              </div>
            ))}
          </section>
          {preview && preview.questions.length > 0 && (
            <section class="stack">
              <h2>Values that may be secrets</h2>
              <p class="muted">
                These are not copied: VS Code asks for each at the first start, and keeps it. Tick those that are no
                secret.
              </p>
              {preview.questions.map(({ id, what, mayCopy }) => (
                <div key={id} class="choice">
                  <Checkbox
                    checked={mayCopy && copied.includes(id)}
                    disabled={!mayCopy}
                    onChange={(on) =>
                      choose(chosen, target, on ? [...copied, id] : copied.filter((other) => other !== id))
                    }
                  >
                    <Text text={`Copy ${what}`} />
                  </Checkbox>
                  {!mayCopy && <p class="muted small">This is a secret, so it is never copied.</p>}
                </div>
              ))}
            </section>
          )}
          {preview && (
            <section class="stack">
              <h2>What is added</h2>
              <div class="code">
                {preview.text.split('\n').map((line) => (
                  <div class="preview-line">
                    <span>{/^ */.exec(line)?.[0]}</span>
                    <span>
                      <Text text={line.trimStart()} />
                    </span>
                  </div>
                ))}
              </div>
              {preview.notes.map((note) => (
                <Notice key={note}>
                  <p>{note}</p>
                </Notice>
              ))}
              <p class="muted">An imported server needs your review like any other.</p>
              <Button onClick={() => send({ type: 'import', version: preview.version })}>
                Import {counted(count, 'Server')}
              </Button>
            </section>
          )}
        </>
      )}
    </>
  );
}
