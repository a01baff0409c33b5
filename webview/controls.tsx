import type { ComponentChildren, JSX, RenderableProps, VNode } from 'preact';
import './toolkit';

/** A codicon. Without a label it is decoration. */
export function Icon({ name, label, tone = '' }: { name: string; label?: string; tone?: string }): VNode {
  const classes = `codicon codicon-${name} ${tone}`;
  return label ? (
    <span class={classes} role="img" aria-label={label} title={label} />
  ) : (
    <span class={classes} aria-hidden />
  );
}

interface ButtonProps {
  readonly onClick: () => void;
  readonly secondary?: boolean;
  readonly disabled?: boolean;
  readonly children: ComponentChildren;
}

export function Button({ onClick, secondary, disabled = false, children }: ButtonProps): VNode {
  // The second click of a double click would land on whatever has moved under the pointer.
  const press = ({ detail }: MouseEvent): void => {
    if (!disabled && detail < 2) onClick();
  };
  return (
    <vscode-button appearance={secondary ? 'secondary' : 'primary'} disabled={disabled} onClick={press}>
      {children}
    </vscode-button>
  );
}

type NativeButtonProps = JSX.IntrinsicElements['button'];

export function IconButton({ icon, label, ...rest }: { icon: string; label: string } & NativeButtonProps): VNode {
  return (
    <button type="button" class="icon-button" aria-label={label} title={label} {...rest}>
      <Icon name={icon} />
    </button>
  );
}

/** A lesser action, drawn as a link. */
export function LinkButton(props: NativeButtonProps): VNode {
  return <button type="button" class="link" {...props} />;
}

interface CheckboxProps {
  readonly checked: boolean;
  readonly onChange: (checked: boolean) => void;
  readonly disabled?: boolean;
  readonly children: ComponentChildren;
}

export function Checkbox({ checked, onChange, disabled = false, children }: CheckboxProps): VNode {
  // The element also reports a change that we made ourselves.
  const report = ({ target }: Event): void => {
    if ((target as HTMLInputElement).checked !== checked) onChange(!checked);
  };
  return (
    <vscode-checkbox checked={checked} disabled={disabled} onChange={report}>
      {children}
    </vscode-checkbox>
  );
}

/** A message in a box, with its icon. */
export function Notice({ tone = 'info', children }: RenderableProps<{ tone?: 'info' | 'warning' | 'error' }>): VNode {
  return (
    <div class={`notice notice-${tone}`}>
      <Icon name={tone} tone={tone} />
      <div class="stack">{children}</div>
    </div>
  );
}
