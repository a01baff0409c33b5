import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { visible } from '../../src/base/visible';
import { IconButton } from '../controls';

interface ListProps {
  readonly label: string;
  readonly placeholder: string;
  readonly items: readonly string[];
  readonly onAdd: (item: string) => void;
  readonly onRemove: (item: string) => void;
}

export function ListField({ label, placeholder, items, onAdd, onRemove }: ListProps): VNode {
  const [text, setText] = useState('');
  // What was refused stays in the box, to be corrected.
  useEffect(() => setText(''), [items.length]);
  const add = (): void => {
    if (text.trim() !== '') onAdd(text.trim());
  };
  return (
    <div class="field protection-list" role="group" aria-label={label}>
      <span>{label}</span>
      {items.map((item) => (
        <div class="protection-row" key={item}>
          <code>{item === '*' ? 'any host' : visible(item)}</code>
          <IconButton icon="close" label={`Remove ${visible(item)}`} onClick={() => onRemove(item)} />
        </div>
      ))}
      <div class="protection-row">
        <input
          aria-label={`Add to ${label.toLowerCase()}`}
          placeholder={placeholder}
          spellcheck={false}
          value={text}
          onInput={({ currentTarget }) => setText(currentTarget.value)}
          onKeyDown={({ key }) => key === 'Enter' && add()}
        />
        <IconButton icon="add" label="Add" onClick={add} />
      </div>
    </div>
  );
}

interface NumberProps {
  readonly label: string;
  readonly value: number;
  readonly onChange: (value: number) => void;
}

export function NumberField({ label, value, onChange }: NumberProps): VNode {
  const [typed, setTyped] = useState<string>();
  const commit = (): void => {
    if (typed !== undefined && Number(typed) !== value) onChange(Number(typed));
    setTyped(undefined);
  };
  return (
    <label class="protection-row protection-number">
      <span>{label}</span>
      <input
        type="number"
        min={1}
        value={typed ?? value}
        onInput={({ currentTarget }) => setTyped(currentTarget.value)}
        onKeyDown={({ key }) => key === 'Enter' && commit()}
        onBlur={commit}
      />
    </label>
  );
}
