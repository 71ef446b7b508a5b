import { useEffect } from "react";
import { store } from "../ui/store";

/** The record on the screen, which a question may be about. */
export interface Subject {
  kind: string;
  id: number;
  noun: string;
  title: string;
}

export const subjectOnScreen = store<Subject | null>(null);

export function useSubject({ kind, id, noun, title }: Subject) {
  useEffect(() => {
    subjectOnScreen.set({ kind, id, noun, title });
    return () => subjectOnScreen.set(null);
  }, [kind, id, noun, title]);
}
