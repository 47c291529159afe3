// A long list of which only what can be seen is in the page.

import { useVirtualizer } from "@tanstack/react-virtual";
import { type RefObject, useEffect, useRef } from "react";
import type { Run } from "../api/types";

export interface PictureProps {
  run: Run;
  /** The current one. */
  row: number;
}

interface Window {
  scroller: RefObject<HTMLDivElement | null>;
  /** The places of the items to draw. */
  visible: number[];
}

/** It follows the `current` item. `margin` is covered by a heading that stays. */
export function useWindow(count: number, size: number, current: number, horizontal = false, margin = 0): Window {
  const scroller = useRef<HTMLDivElement>(null);
  // eslint-disable-next-line react-hooks/incompatible-library -- the page is not built with React's compiler
  const virtualizer = useVirtualizer({
    count,
    horizontal,
    overscan: 10,
    paddingStart: margin,
    scrollPaddingStart: margin + size,
    scrollPaddingEnd: size,
    estimateSize: () => size,
    getScrollElement: () => scroller.current,
  });
  useEffect(() => {
    virtualizer.scrollToIndex(current);
  }, [virtualizer, current, count]);
  return { scroller, visible: virtualizer.getVirtualIndexes() };
}
