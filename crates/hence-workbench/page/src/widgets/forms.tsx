// Fields, menus and dialogs.

import { X } from "lucide-react";
import { type JSX, type KeyboardEvent, type ReactNode, useEffect, useId, useRef, useState } from "react";
import { IconButton } from "./basics";

interface FieldProps {
  label: string;
  value: string;
  /** On Enter, or when the focus leaves. */
  onCommit: (text: string) => unknown;
  placeholder?: string;
  suggestions?: string[];
  isLabelHidden?: boolean;
}

/** What is typed stays until the value changes, so that a text that is refused can be mended. */
export function Field({ label, value, onCommit, placeholder, suggestions, isLabelHidden }: FieldProps): JSX.Element {
  const [draft, setDraft] = useState({ of: value, text: value, sent: value });
  if (draft.of !== value) setDraft({ of: value, text: value, sent: value });
  const list = useId();
  const commit = (text: string): void => {
    if (text !== draft.sent) onCommit(text);
    setDraft({ of: value, text, sent: text });
  };
  const shared = {
    value: draft.text,
    placeholder,
    spellCheck: false,
    "aria-label": label,
    onBlur: () => commit(draft.text),
    onChange: ({ target }: { target: { value: string } }) => setDraft({ ...draft, text: target.value }),
    onKeyDown: (event: KeyboardEvent) => {
      if (event.key !== "Enter" || event.shiftKey) return;
      event.preventDefault();
      commit(draft.text);
    },
  };
  return (
    <label className="field">
      {!isLabelHidden && <span>{label}</span>}
      {suggestions ? <input {...shared} list={list} /> : <textarea {...shared} rows={1} />}
      {suggestions && (
        <datalist id={list}>
          {suggestions.map((it) => (
            <option key={it} value={it} />
          ))}
        </datalist>
      )}
    </label>
  );
}

interface PromptProps {
  label: string;
  action: string;
  placeholder: string;
  /** The text is cleared if this succeeds. */
  onSubmit: (text: string) => Promise<boolean>;
}

export function Prompt({ label, action, placeholder, onSubmit }: PromptProps): JSX.Element {
  const [text, setText] = useState("");
  const submit = async (): Promise<void> => {
    if (await onSubmit(text)) setText("");
  };
  return (
    <form
      className="prompt"
      onSubmit={(event) => {
        event.preventDefault();
        void submit();
      }}
    >
      <input
        aria-label={label}
        placeholder={placeholder}
        spellCheck={false}
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
      <button className="button" disabled={!text.trim()}>
        {action}
      </button>
    </form>
  );
}

interface MenuProps {
  label: string;
  value: string;
  /** Each is a value, or a value and what it is called. */
  options: (string | [string, string])[];
  onChange: (value: string) => unknown;
}

export function Menu({ label, value, options, onChange }: MenuProps): JSX.Element {
  const pairs = options.map((it) => (typeof it === "string" ? [it, it] : it));
  return (
    <select aria-label={label} title={label} value={value} onChange={(event) => onChange(event.target.value)}>
      {pairs.map(([own, name]) => (
        <option key={own} value={own}>
          {name}
        </option>
      ))}
    </select>
  );
}

export function Dialog({
  title,
  onClose,
  children,
}: {
  title: string;
  onClose: () => void;
  children: ReactNode;
}): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-label={title} onClose={onClose}>
      <h2>{title}</h2>
      {children}
      <IconButton icon={X} label="Close" onClick={onClose} />
    </dialog>
  );
}
