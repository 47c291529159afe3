import type { JSX } from "react";

/** The tip of each arrow on the page. Not every browser can give a marker the colour of its line. */
export function Arrowheads(): JSX.Element {
  return (
    <svg className="definitions" aria-hidden>
      {["faint", "accent", "holds", "violated", "unknown"].map((colour) => (
        <marker
          key={colour}
          id={`tip-${colour}`}
          viewBox="0 0 10 10"
          refX="9"
          refY="5"
          markerWidth="9"
          markerHeight="9"
          markerUnits="userSpaceOnUse"
          orient="auto"
        >
          <path d="M0,0.5 L10,5 L0,9.5 Z" style={{ fill: `var(--${colour})` }} />
        </marker>
      ))}
    </svg>
  );
}
