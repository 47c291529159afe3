// Errors that belong to no place on the page.

import { create } from "zustand";
import { explain } from "../api/client";

export const useNotice = create<{ text: string | null }>(() => ({ text: null }));

export function complain(error: unknown): void {
  useNotice.setState({ text: explain(error) });
}

export function dismiss(): void {
  useNotice.setState({ text: null });
}
