// Small pieces that all views use. Text reaches the page only as React's children, never as markup.

import { CircleCheck, CircleDashed, CircleHelp, CircleX, LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps, JSX, ReactNode } from "react";

/** A message, with what stands between backticks as code. */
export function Prose({ text }: { text: string }): JSX.Element {
  return <>{text.split("`").map((piece, at) => (at % 2 ? <code key={at}>{piece}</code> : piece))}</>;
}

export type Tone = "holds" | "violated" | "unknown" | "checking" | "unchecked";

/** Of a verdict, or of the standing of a condition. */
export function toneOf(status: string): Tone {
  if (["holds", "sat", "met", "cached"].includes(status)) return "holds";
  if (["violated", "unsat", "broken"].includes(status)) return "violated";
  if (["unknown", "undecided"].includes(status)) return "unknown";
  return status === "checking" ? status : "unchecked";
}

const ICONS: Record<Tone, LucideIcon> = {
  holds: CircleCheck,
  violated: CircleX,
  unknown: CircleHelp,
  checking: LoaderCircle,
  unchecked: CircleDashed,
};

export function StatusIcon({ status }: { status: string }): JSX.Element {
  const Icon = ICONS[toneOf(status)];
  return <Icon className={toneOf(status)} role="img" aria-label={status} />;
}

export function Badge({ status, children }: { status: string; children?: ReactNode }): JSX.Element {
  const Icon = ICONS[toneOf(status)];
  return (
    <span className={`badge ${toneOf(status)}`}>
      <Icon />
      {children ?? status}
    </span>
  );
}

export function IconButton({
  icon: Icon,
  label,
  ...rest
}: { icon: LucideIcon; label: string } & ComponentProps<"button">): JSX.Element {
  return (
    <button type="button" className="button quiet square" aria-label={label} title={label} {...rest}>
      <Icon />
    </button>
  );
}

export function Switch({
  label,
  isOn,
  ...rest
}: { label: string; isOn: boolean } & ComponentProps<"button">): JSX.Element {
  return <button className="switch" role="switch" aria-checked={isOn} aria-label={label} title={label} {...rest} />;
}

export function Banner({ tone, children }: { tone: Tone; children: ReactNode }): JSX.Element {
  return (
    <div className={`banner ${tone}`} role="status">
      {children}
    </div>
  );
}

export function Empty({
  icon: Icon,
  title,
  children,
}: {
  icon?: LucideIcon;
  title: string;
  children?: ReactNode;
}): JSX.Element {
  return (
    <div className="empty">
      {Icon && <Icon />}
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function count(number: number, noun: string): string {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}
